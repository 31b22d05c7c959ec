"""What a tagger sees of a word type, as hashes, and the numbering of pairs."""

import numpy as np

from cython.operator cimport dereference
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from smt._ext.widths cimport i32, i64, mix, u32, u64

cdef u64 SEED = 0x2545F4914F6CDD1DULL


cdef class Spellings:
    """The code points of some words. The hashes depend on nothing but those, so stored weights can rely on them."""

    cdef vector[u32] letters
    cdef vector[i64] offsets

    def __init__(self, words):
        cdef str word
        cdef Py_UCS4 letter
        self.offsets.push_back(0)
        for word in words:
            for letter in word:
                self.letters.push_back(letter)
            self.offsets.push_back(self.letters.size())

    def slices(self, str before="", i64 start=0, stop=None, str after=""):
        """The hash of `before + word[start:stop] + after` for each word."""
        cdef u32[::1] hashes = np.empty(self.offsets.size() - 1, np.uint32)
        cdef i64 end = 1 << 62 if stop is None else stop
        cdef i64 word, at, length
        cdef u64 head = _continued(SEED, before), value
        for word in range(hashes.shape[0]):
            length = self.offsets[word + 1] - self.offsets[word]
            value = head
            for at in range(_clipped(start, length), _clipped(end, length)):
                value = mix(value, self.letters[self.offsets[word] + at])
            hashes[word] = <u32>_continued(value, after)
        return np.asarray(hashes)

    def shapes(self):
        """The hash of each word's runs of capitals, small letters, digits, uncased letters and each other sign."""
        cdef u32[::1] hashes = np.empty(self.offsets.size() - 1, np.uint32)
        cdef i64 word, at
        cdef u64 value
        cdef u32 kind, previous
        for word in range(hashes.shape[0]):
            value, previous = SEED, 0
            for at in range(self.offsets[word], self.offsets[word + 1]):
                kind = _kind_of(<Py_UCS4>self.letters[at])
                if kind != previous:
                    value, previous = mix(value, kind), kind
            hashes[word] = <u32>value
        return np.asarray(hashes)


cdef inline u64 _continued(u64 value, str text):
    cdef Py_UCS4 letter
    for letter in text:
        value = mix(value, letter)
    return value


cdef inline i64 _clipped(i64 index, i64 length) noexcept:
    return max(length + index, 0) if index < 0 else min(index, length)


cdef inline u32 _kind_of(Py_UCS4 letter):
    if letter.isupper():
        return 1
    if letter.islower():
        return 2
    if letter.isdigit():
        return 3
    return 4 if letter.isalpha() else <u32>letter


def number_pairs(const i32[::1] left, const i32[::1] right):
    """A number for each (left[i], right[i]), from 0 in order of appearance, and the first i of each number."""
    if left.shape[0] != right.shape[0]:
        raise ValueError("the two sides differ in length")
    cdef i32[::1] numbers = np.empty(left.shape[0], np.int32)
    cdef i64[::1] firsts = np.empty(left.shape[0], np.int64)
    cdef unordered_map[u64, i32] known
    cdef unordered_map[u64, i32].iterator found
    cdef i64 i
    cdef u64 pair
    with nogil:
        for i in range(left.shape[0]):
            pair = mix(0, <u64><u32>left[i] << 32 | <u32>right[i])  # one to one
            found = known.find(pair)
            if found == known.end():
                numbers[i] = known.size()
                known[pair] = numbers[i]
                firsts[numbers[i]] = i
            else:
                numbers[i] = dereference(found).second
    return np.asarray(numbers), np.array(firsts[:known.size()])


def find_sorted(const u32[::1] keys, const u32[::1] wanted):
    """Where each of `wanted` is in the sorted `keys`, or -1. Unlike np.searchsorted, it has no branch to mispredict."""
    cdef i64[::1] places = np.full(wanted.shape[0], -1, np.int64)
    cdef i64 i, step, size = keys.shape[0]
    cdef i64[::1] firsts = np.zeros(wanted.shape[0], np.int64)
    with nogil:
        while size > 1:
            step = size // 2
            size -= step
            for i in range(wanted.shape[0]):
                firsts[i] += step * (keys[firsts[i] + step] <= wanted[i])
        for i in range(wanted.shape[0] if size else 0):
            places[i] = firsts[i] if keys[firsts[i]] == wanted[i] else -1
    return np.asarray(places)
