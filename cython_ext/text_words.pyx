"""Splits lines into words and numbers them, making a string only for each new word."""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from libc.string cimport memcmp, memcpy
from libcpp.vector cimport vector

from smt._ext.number_map cimport NumberMap, clear_map, numbered
from smt._ext.widths cimport i32, u32, u64

import numpy as np


cdef inline bint is_space(Py_UCS4 letter, bint any_space) noexcept:
    if 32 < <u32>letter < 128:
        return False
    return letter.isspace() if any_space else letter in " \t\r"


cdef class Numbering:
    """ASCII blanks part the words, or `any_space`."""

    cdef bint any_space
    cdef readonly list words         # by id
    cdef NumberMap numbers           # from a word's hash, or the next free one, to its id + 1
    cdef vector[u32] letters, word   # those of all the words so far; those of the one being read
    cdef vector[size_t] starts

    def __init__(self, bint any_space):
        self.any_space, self.words = any_space, []
        clear_map(&self.numbers)
        self.starts.push_back(0)

    cdef inline i32 number(self, u64 digest) except -1:
        cdef size_t new = self.starts.size(), found = numbered(&self.numbers, digest, new)
        while found != new and not self.is_word(found - 1):
            digest += 1
            found = numbered(&self.numbers, digest, new)
        if found == new:
            self.letters.insert(self.letters.end(), self.word.begin(), self.word.end())
            self.starts.push_back(self.letters.size())
        return found - 1

    cdef inline bint is_word(self, size_t number) noexcept:
        cdef size_t start = self.starts[number], size = self.starts[number + 1] - start
        return size == self.word.size() and memcmp(&self.letters[start], self.word.data(), size * sizeof(u32)) == 0

    def read(self, lines):
        """Each token's id, and each line's number of tokens."""
        cdef vector[i32] ids
        cdef list lengths = []
        cdef str line
        cdef Py_ssize_t i, length, before
        cdef Py_UCS4 letter
        cdef u64 digest = 0
        for line in lines:
            length, kind, data, before = len(line), PyUnicode_KIND(line), PyUnicode_DATA(line), ids.size()
            for i in range(length + 1):
                letter = PyUnicode_READ(kind, data, i) if i < length else " "
                if not is_space(letter, self.any_space):
                    self.word.push_back(letter)
                    digest = (digest + <u32>letter + 1) * 0x9E3779B97F4A7C15ULL
                elif not self.word.empty():
                    ids.push_back(self.number(digest))
                    if ids.back() == len(self.words):
                        self.words.append(line[i - self.word.size() : i])
                    self.word.clear()
                    digest = 0
            lengths.append(ids.size() - before)
        result = np.empty(ids.size(), np.int32)
        cdef i32[::1] view = result
        if ids.size():
            memcpy(&view[0], ids.data(), ids.size() * sizeof(i32))
        return result, np.array(lengths, np.int64)
