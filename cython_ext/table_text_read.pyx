"""Parses whole lines of Moses's text tables into arrays."""

import numpy as np

from libc.math cimport isnan
from libc.string cimport memchr, memcmp
from libcpp.algorithm cimport sort, unique
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from smt._ext.phrase_numbering cimport RunPool, copied
from smt._ext.table_text_numbers cimport parse_count, parse_log
from smt._ext.widths cimport i32, i64, u8

cdef enum:
    LONGEST_PHRASE = 255

cdef enum Layout:
    PHRASES
    PAIR_ORIENTATIONS
    SOURCE_ORIENTATIONS
    GENERATION

# Some text that is yet to be read. `start` passes `stop` once the last field has been taken.
cdef struct Piece:
    const char* start
    const char* stop

_LAYOUTS = {"phrases": PHRASES, "fe": PAIR_ORIENTATIONS, "f": SOURCE_ORIENTATIONS, "generation": GENERATION}
# These properties hold no score, and serve only features that a configuration would have to name.
_IDLE_PROPERTIES = frozenset([b"Counts", b"NonTermContext", b"POS", b"SourceLabels", b"SpanLength", b"Tree"])


class Malformed(Exception):
    """Its arguments are the line, from 0, the kind of fault, and the bytes at fault."""


cdef inline bint _is_blank(char character) noexcept nogil:
    return character == c" " or character == c"\t" or character == c"\r"


cdef inline bint _next_token(Piece* rest, Piece* token) noexcept nogil:
    cdef const char* at = rest.start
    while at < rest.stop and _is_blank(at[0]):
        at += 1
    token.start = at
    while at < rest.stop and not _is_blank(at[0]):
        at += 1
    token.stop = rest.start = at
    return token.start < at


cdef inline Piece _next_field(Piece* rest) noexcept nogil:
    """The text up to the next "|||". Fields past the end of the line are empty."""
    cdef Piece field = Piece(min(rest.start, rest.stop), rest.stop)
    cdef const char* bar = field.start
    rest.start = rest.stop + 1
    while True:
        bar = <const char*>memchr(bar, c"|", field.stop - bar)
        if bar == NULL or field.stop - bar < 3:
            return field
        if bar[1] == c"|" and bar[2] == c"|":
            field.stop, rest.start = bar, bar + 3
            return field
        bar += 1


cdef inline bint _has_factors(Piece word, int factors) noexcept nogil:
    cdef int found = 1
    while word.start < word.stop:
        found += word.start[0] == c"|"
        word.start += 1
    return found == factors


cdef class Block:
    """The entries on some lines. Words, link sets and orientation rows are numbered in the block's own pools."""

    cdef Layout layout
    cdef int source_factors, target_factors, columns
    cdef readonly RunPool source_pool, target_pool, link_pool, orientation_pool
    cdef vector[i32] source_words, target_words, link_sets, orientation_sets
    cdef vector[u8] source_lengths, target_lengths
    cdef vector[u8] new_source  # by entry: whether its source phrase is spelt otherwise than the one before
    cdef vector[float] scores
    cdef vector[pair[u8, u8]] links
    cdef Piece line, source
    cdef i64 line_number

    def __init__(self, bytes text not None, str layout, int source_factors, int target_factors, int columns):
        cdef const char* at = text
        cdef const char* stop = at + len(text)
        cdef const char* end
        self.layout = _LAYOUTS[layout]
        self.source_factors, self.target_factors, self.columns = source_factors, target_factors, columns
        self.source_pool, self.target_pool = RunPool(), RunPool()
        self.link_pool, self.orientation_pool = RunPool(), RunPool()
        with nogil:
            while at < stop:
                end = <const char*>memchr(at, c"\n", stop - at)
                self.line.start = at
                self.line.stop = end if end != NULL else stop
                self.parse_line()
                self.line_number += 1
                at = self.line.stop + 1

    def arrays(self):
        return {
            "source_words": copied(self.source_words.data(), self.source_words.size() * sizeof(i32), np.int32),
            "source_lengths": copied(self.source_lengths.data(), self.source_lengths.size(), np.uint8),
            "new_source": copied(self.new_source.data(), self.new_source.size(), np.uint8),
            "target_words": copied(self.target_words.data(), self.target_words.size() * sizeof(i32), np.int32),
            "target_lengths": copied(self.target_lengths.data(), self.target_lengths.size(), np.uint8),
            "scores": copied(self.scores.data(), self.scores.size() * sizeof(float), np.float32),
            "link_sets": copied(self.link_sets.data(), self.link_sets.size() * sizeof(i32), np.int32),
            "orientation_sets": copied(
                self.orientation_sets.data(), self.orientation_sets.size() * sizeof(i32), np.int32
            ),
        }

    cdef int fail(self, const char* fault, Piece text) except -1 with gil:
        raise Malformed(self.line_number, fault.decode("ascii"), text.start[:text.stop - text.start])

    cdef int parse_line(self) except -1 nogil:
        cdef Piece rest = self.line, source, target = Piece(rest.start, rest.start)
        if not _next_token(&rest, &source):
            return 0
        if self.layout == GENERATION:
            if not _next_token(&rest, &target):
                self.fail("fields", self.line)
        else:
            rest = self.line
            source = _next_field(&rest)
            if self.layout != SOURCE_ORIENTATIONS:
                target = _next_field(&rest)
            if rest.start > rest.stop:
                self.fail("fields", self.line)
        self.parse_source(source)
        self.target_lengths.push_back(self.parse_words(target, self.target_factors, False))
        if self.layout == PHRASES:
            self.parse_scores(_next_field(&rest))
            self.parse_links(_next_field(&rest))
            self.refuse_extras(rest)
        elif self.layout == GENERATION:
            self.parse_scores(rest)
            self.links.assign(1, pair[u8, u8](0, 0))
        else:
            self.parse_scores(_next_field(&rest))
            self.orientation_sets.push_back(
                self.orientation_pool.number(self.scores.data(), self.columns * sizeof(float))
            )
            self.scores.clear()
        self.link_sets.push_back(self.link_pool.number(self.links.data(), 2 * self.links.size()))
        return 0

    cdef int parse_source(self, Piece source) except -1 nogil:
        cdef i64 size = source.stop - source.start
        cdef bint is_new = (
            not size or size != self.source.stop - self.source.start or memcmp(source.start, self.source.start, size)
        )
        self.new_source.push_back(is_new != 0)
        if is_new:
            self.source = source
            self.source_lengths.push_back(self.parse_words(source, self.source_factors, True))
            if not self.source_lengths.back():
                self.fail("source", self.line)
        return 0

    cdef int parse_words(self, Piece phrase, int factors, bint is_source) except -1 nogil:
        """Store the words of a phrase, and count them."""
        cdef Piece word
        cdef int length = 0
        while _next_token(&phrase, &word):
            if factors > 1 and not _has_factors(word, factors):
                self.fail("factors", word)
            if is_source:
                self.source_words.push_back(self.source_pool.number(word.start, word.stop - word.start))
            else:
                self.target_words.push_back(self.target_pool.number(word.start, word.stop - word.start))
            length += 1
            if length > LONGEST_PHRASE:
                self.fail("length", self.line)
        return length

    cdef int parse_scores(self, Piece field) except -1 nogil:
        """As in Moses, only a generation table may have more scores than are asked for."""
        cdef Piece rest = field, token
        cdef int _column
        for _column in range(self.columns):
            if not _next_token(&rest, &token):
                self.fail("scores", field)
            self.scores.push_back(parse_log(token.start, token.stop))
            if isnan(self.scores.back()):
                self.fail("probability", token)
        if self.layout != GENERATION and _next_token(&rest, &token):
            self.fail("scores", field)
        return 0

    cdef int parse_links(self, Piece field) except -1 nogil:
        cdef Piece token
        cdef const char* at
        cdef i64 source = 0, target = 0
        self.links.clear()
        while _next_token(&field, &token):
            at = parse_count(token.start, token.stop, &source)
            if at == NULL or at == token.stop or at[0] != c"-":
                self.fail("link", token)
            at = parse_count(at + 1, token.stop, &target)
            if at != token.stop or source >= self.source_lengths.back() or target >= self.target_lengths.back():
                self.fail("link", token)
            self.links.push_back(pair[u8, u8](source, target))
        sort(self.links.begin(), self.links.end())
        self.links.erase(unique(self.links.begin(), self.links.end()), self.links.end())
        return 0

    cdef int refuse_extras(self, Piece rest) except -1 nogil:
        """After the links come counts, sparse scores and properties."""
        cdef Piece field, token
        _next_field(&rest)
        field = _next_field(&rest)
        if _next_token(&field, &token):
            self.fail("sparse", token)
        field = _next_field(&rest)
        while _next_token(&field, &token):
            if token.stop - token.start > 2 and memcmp(token.start, b"{{", 2) == 0:
                token.start += 2
                with gil:
                    if token.start[:token.stop - token.start] not in _IDLE_PROPERTIES:
                        self.fail("property", token)
        return 0
