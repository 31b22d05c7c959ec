"""A word-aligned corpus, laid out so that what one phrase pair needs lies in a few cache lines."""

import numpy as np

from smt._ext.widths cimport i32, i64, u8, u64


cdef Token* _lay_out(list owner, const i32[::1] keys, const i64[::1] offsets, const float[::1] lexical) except NULL:
    cdef u8[::1] memory = np.empty((keys.shape[0] + 1) * sizeof(Token), np.uint8)
    cdef Token* tokens = <Token*>&memory[0]
    cdef Span none = Span(NOWHERE, -1)
    cdef i64 sentence, at
    owner.append(memory)
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            for at in range(offsets[sentence], offsets[sentence + 1]):
                tokens[at] = Token(keys[at], sentence, none, 0, lexical[at])
        tokens[keys.shape[0]] = Token(0, -1, none, 0, 0)
    return tokens


cdef void _connect(Token* source, Token* target, const Sentence* sentence) noexcept nogil:
    cdef i32 position, n = 0, partner
    for position in range(sentence.source_length):
        source[position].first_link = n
        while n < sentence.link_count and sentence.links[n].source == position:
            partner = sentence.links[n].target
            widen(&source[position].partners, Span(partner, partner))
            widen(&target[partner].partners, Span(position, position))
            n += 1


cdef const u64* _first_mark(const u64[::1] marks) noexcept:
    return &marks[0] if marks.shape[0] else NULL


cdef class AlignedCorpus:
    """Each side is (keys, offsets, lexical). The caller has checked that the links are sorted and in range."""

    def __init__(self, source, target, const i32[:, ::1] links, const i64[::1] link_offsets, marks):
        cdef const i64[::1] source_offsets = source[1], target_offsets = target[1]
        cdef const Link* first_link = <const Link*>&links[0, 0] if links.shape[0] else NULL
        cdef i64 n
        self.arrays = [links, marks]
        self.source = _lay_out(self.arrays, source[0], source_offsets, source[2])
        self.target = _lay_out(self.arrays, target[0], target_offsets, target[2])
        if marks is not None:
            self.source_marks, self.target_marks = _first_mark(marks[0]), _first_mark(marks[1])
        self.sentences.resize(link_offsets.shape[0] - 1)
        with nogil:
            for n in range(link_offsets.shape[0] - 1):
                self.sentences[n] = Sentence(
                    self.source + source_offsets[n],
                    self.target + target_offsets[n],
                    first_link + link_offsets[n],
                    source_offsets[n + 1] - source_offsets[n],
                    target_offsets[n + 1] - target_offsets[n],
                    link_offsets[n + 1] - link_offsets[n],
                )
                _connect(self.source + source_offsets[n], self.target + target_offsets[n], &self.sentences[n])
