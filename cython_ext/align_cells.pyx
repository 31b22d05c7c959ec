"""Finds the word pairs that occur together, and where each sentence pair's are in the table of them."""

import numpy as np

from libcpp.vector cimport vector

from smt._ext.widths cimport i32, i64, prefetch

cdef enum:
    AHEAD = 4


def distinct_words(const i32[::1] ids, const i64[::1] offsets, Py_ssize_t vocabulary_size):
    """Each sentence's words without repeats, their offsets, and for each token its word's place among them."""
    words_array, places_array = np.empty(len(ids), np.int32), np.empty(len(ids), np.int32)
    starts_array = np.zeros(len(offsets), np.int64)
    cdef i32[::1] words = words_array, places = places_array
    cdef i64[::1] starts = starts_array, last_at = np.full(vocabulary_size, -1, np.int64)
    cdef i64 sentence, token, count = 0
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            for token in range(offsets[sentence], offsets[sentence + 1]):
                if last_at[ids[token]] < starts[sentence]:
                    last_at[ids[token]], words[count] = count, ids[token]
                    count += 1
                places[token] = last_at[ids[token]] - starts[sentence]
            starts[sentence + 1] = count
    return words_array[:count], starts_array, places_array


def index_rows(
    const i64[::1] occurrences, const i32[::1] sentences, const i64[::1] cell_starts,
    const i32[::1] target_words, const i64[::1] target_starts, Py_ssize_t vocabulary_size, i32[::1] cells,
):
    """Number the pairs of a source word and a partner, and write those numbers into the words' rows of `cells`.

    Word w occurs in sentences[occurrences[w]:occurrences[w + 1]], where its rows begin at those cell_starts. Going word
    by word needs no hashing. Returns each word's number of partners, the partners, and how many sentences each shares.
    """
    sizes_array = np.empty(len(occurrences) - 1, np.int64)
    cdef i64[::1] sizes = sizes_array
    cdef i32[::1] number_of = np.full(vocabulary_size, -1, np.int32), shared = np.zeros(vocabulary_size, np.int32)
    cdef vector[i32] partners, counts
    cdef Py_ssize_t word, at, k, first
    cdef const i32* targets
    cdef i32* row
    with nogil:
        for word in range(sizes.shape[0]):
            first = partners.size()
            for at in range(occurrences[word], occurrences[word + 1]):
                if at + AHEAD < sentences.shape[0]:
                    prefetch(&target_words[target_starts[sentences[at + AHEAD]]])
                    prefetch(&cells[cell_starts[at + AHEAD]])
                targets, row = &target_words[target_starts[sentences[at]]], &cells[cell_starts[at]]
                for k in range(target_starts[sentences[at] + 1] - target_starts[sentences[at]]):
                    if number_of[targets[k]] < 0:
                        number_of[targets[k]] = partners.size()
                        partners.push_back(targets[k])
                    row[k] = number_of[targets[k]]
                    shared[targets[k]] += 1
            sizes[word] = partners.size() - first
            for k in range(first, <Py_ssize_t>partners.size()):
                counts.push_back(shared[partners[k]])
                number_of[partners[k]], shared[partners[k]] = -1, 0
    return sizes_array, as_array(partners), as_array(counts)


cdef as_array(vector[i32]& values):
    return np.array(<i32[:values.size()]>values.data()) if values.size() else np.empty(0, np.int32)
