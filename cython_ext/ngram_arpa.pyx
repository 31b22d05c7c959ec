"""The entry lines of an ARPA file, in and out. The file has decimal logarithms, and the arrays natural ones."""

import numpy as np

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.math cimport M_LN10, M_LOG10E, exp, fabs, isfinite, isnan
from libc.string cimport memchr, memcpy
from libcpp.vector cimport vector

from smt._ext.ngram_query cimport MAX_ORDER
from smt._ext.phrase_numbering cimport RunPool
from smt._ext.table_text_numbers cimport LOG_FLOOR, parse_log, put_count
from smt._ext.widths cimport i32, i64, u64

cdef enum:
    MOST_FIELDS = MAX_ORDER + 3
    NEVER = -99            # what ARPA files write for the logarithm of 0
    DECIMAL_SCALE = 10000000
    NUMBER_WIDTH = 20      # at most, with its separator

cdef struct Field:
    const char* start
    const char* stop


cdef inline bint is_blank(char character) noexcept nogil:
    return character == c" " or character == c"\t" or character == c"\r"


cdef int split_fields(const char* at, const char* stop, Field* fields) noexcept nogil:
    cdef int count = 0
    while count < MOST_FIELDS:
        while at < stop and is_blank(at[0]):
            at += 1
        if at == stop:
            break
        fields[count].start = at
        while at < stop and not is_blank(at[0]):
            at += 1
        fields[count].stop = at
        count += 1
    return count


cdef float parse_weight(Field field) except? 1:
    cdef Py_ssize_t length = field.stop - field.start
    cdef bint negative = length > 1 and field.start[0] == c"-"
    cdef double size = parse_log(field.start + negative, field.stop)
    cdef float weight = 0 if size == LOG_FLOOR else exp(size) * (-M_LN10 if negative else M_LN10)
    if isfinite(weight):
        return weight
    if negative and (not isnan(size) or field.start[:length].lower() in (b"-inf", b"-infinity")):
        return NEVER * M_LN10
    raise ValueError(f"found {field.start[:length].decode()!r} where a number should be")


cdef class ArpaParser:
    """Turns entries into arrays. Unigrams number their words, after the `reserved` spellings."""

    cdef readonly list words   # the spelling of each token
    cdef readonly i64 line     # how many lines the last call passed, also if it failed on the next
    cdef RunPool spellings
    cdef vector[i32] tokens    # by the spelling's number

    def __init__(self, reserved):
        """`reserved` maps spellings to the first tokens, several of them to one if need be."""
        self.words = [None] * (max(reserved.values()) + 1)
        self.spellings = RunPool()
        for word, token in reserved.items():
            spelling = word.encode()
            self.spellings.number(<const char*>spelling, len(spelling))
            self.tokens.push_back(token)
            self.words[token] = word

    def parse(self, bytes text, i64 start, int order):
        """Read whole lines from `start` up to the end, or up to one that begins with a backslash.

        Gives where it stopped, and each entry's line (from 0), tokens, and score and back-off. Raises ValueError.
        """
        cdef const char* base = text
        cdef const char* at = base + start
        cdef const char* end = base + len(text)
        cdef const char* stop
        cdef Field fields[MOST_FIELDS]
        cdef i64 count = 0, room = text.count(b"\n", start)
        cdef int field_count
        arrays = np.empty(room, np.int64), np.empty((room, order), np.int32), np.empty((room, 2), np.float32)
        cdef i64[::1] lines = arrays[0]
        cdef i32[:, ::1] tokens = arrays[1]
        cdef float[:, ::1] weights = arrays[2]
        self.line = 0
        while self.line < room:
            stop = <const char*>memchr(at, c"\n", end - at)
            field_count = split_fields(at, stop, fields)
            if field_count:
                if fields[0].start[0] == c"\\":
                    break
                self.parse_entry(fields, field_count, order, &tokens[count, 0], &weights[count, 0])
                lines[count] = self.line
                count += 1
            at = stop + 1
            self.line += 1
        return at - base, arrays[0][:count], arrays[1][:count], arrays[2][:count]

    cdef int parse_entry(self, const Field* fields, int count, int order, i32* tokens, float* weights) except -1:
        cdef int position
        if not order + 1 <= count <= order + 2:
            raise ValueError(f"a {order}-gram needs a log probability, {order} word(s) and at most a back-off weight")
        weights[0] = parse_weight(fields[0])
        weights[1] = parse_weight(fields[order + 1]) if count == order + 2 else 0
        if weights[0] > 0:
            raise ValueError("the log probability is above 0")
        for position in range(order):
            tokens[position] = self.token_at(fields[position + 1], order == 1)
        return 0

    cdef i32 token_at(self, Field field, bint may_be_new) except -1:
        cdef size_t number = self.spellings.number(field.start, field.stop - field.start)
        if number == self.tokens.size():
            word = field.start[: field.stop - field.start].decode()
            if not may_be_new:
                raise ValueError(f"the word {word!r} is not among the 1-grams")
            self.tokens.push_back(len(self.words))
            self.words.append(word)
        return self.tokens[number]


cdef inline char* put_weight(char* at, float weight) noexcept nogil:
    """Write a decimal logarithm to seven places, without trailing zeros."""
    cdef u64 scaled = <u64>(min(fabs(weight * M_LOG10E), 1e9) * DECIMAL_SCALE + 0.5)
    cdef char* point
    if weight < 0 and scaled:
        at[0] = c"-"
        at += 1
    point = put_count(at, scaled // DECIMAL_SCALE)
    if not scaled % DECIMAL_SCALE:
        return point
    at = put_count(point, DECIMAL_SCALE + scaled % DECIMAL_SCALE)  # its leading 1 keeps the zeros after the point
    point[0] = c"."
    while (at - 1)[0] == c"0":
        at -= 1
    return at


def format_entries(
    const i32[:, ::1] tokens, const float[:] scores, const float[:] backoffs, bytes spellings, const i64[::1] offsets
):
    """The lines of some n-grams. Token t is `spellings[offsets[t]:offsets[t + 1]]`; `backoffs` may be None."""
    cdef const char* letters = spellings
    cdef bint with_backoffs = backoffs is not None
    cdef vector[char] text
    cdef char* at
    cdef i64 row, position, length, size = 0
    with nogil:
        for row in range(tokens.shape[0]):
            size += 2 * NUMBER_WIDTH
            for position in range(tokens.shape[1]):
                size += 1 + offsets[tokens[row, position] + 1] - offsets[tokens[row, position]]
        text.resize(size)
        at = text.data()
        for row in range(tokens.shape[0]):
            at = put_weight(at, scores[row])
            for position in range(tokens.shape[1]):
                length = offsets[tokens[row, position] + 1] - offsets[tokens[row, position]]
                at[0] = c" " if position else c"\t"
                memcpy(at + 1, letters + offsets[tokens[row, position]], length)
                at += 1 + length
            if with_backoffs:
                at[0] = c"\t"
                at = put_weight(at + 1, backoffs[row])
            at[0] = c"\n"
            at += 1
    return PyBytes_FromStringAndSize(text.data(), at - text.data())
