"""Translation and generation steps (Koehn and Hoang 2007)."""

from libc.string cimport memcpy

from smt._ext.decode_chart cimport sort_options
from smt._ext.decode_table cimport Entries, score_of
from smt._ext.widths cimport prefetch


cdef int keep_best(Drafts& drafts, size_t limit, Scorer scorer) except -1 nogil:
    if 0 < limit < drafts.size():
        for draft in drafts:
            scorer.appraise(draft)
        sort_options(drafts.data(), drafts.size())
        drafts.resize(limit)
    return 0


cdef bint agrees(Table table, i64 entry, const Option* draft, u32 filled, i32 place) noexcept nogil:
    """Whether an entry's words, put at `place`, match the draft in the factors that are `filled` already."""
    cdef const i32* words
    cdef i32 i, factor
    cdef size_t k
    for k in range(table.outputs.size()):
        words, factor = table.target(entry, k), table.outputs[k]
        if words == NULL:
            return False
        if filled >> factor & 1:
            for i in range(table.target_length[entry]):
                if words[i] != draft.words[factor * draft.length + place + i]:
                    return False
    return True


cdef void write(MappingStep step, i64 entry, Option* draft, i32 place) noexcept nogil:
    """Put an entry's words into the draft at `place`, and add its scores."""
    cdef size_t k, size = step.table.target_length[entry] * sizeof(i32)
    cdef i32 score
    for k in range(step.table.outputs.size()):
        memcpy(draft.words + step.table.outputs[k] * draft.length + place, step.table.target(entry, k), size)
    for score in range(step.table.score_count):
        draft.values[step.column + score] += score_of(step.table, entry, score)
    draft.filled |= step.fills


cdef class MappingStep:
    def __init__(self, Scorer scorer not None, i32 column, Table table not None, size_t limit):
        if column + table.score_count > <i64>scorer.weights.size():
            raise ValueError("a table has more scores than weights")
        self.scorer, self.column, self.table, self.limit = scorer, column, table, limit
        for factor in table.outputs:
            self.fills |= 1 << factor

    cdef int apply(self, Drafts& drafts, Arena arena) except -1 nogil:
        return 0


cdef class Translation(MappingStep):
    """Maps source factors to target factors, phrase by phrase. It uses the `limit` best entries of a phrase."""

    cdef int start(self, Drafts& drafts, Arena arena) except -1 nogil:
        cdef Entries entries = self.table.entries(self.node)
        cdef Option* draft
        cdef i64 entry
        drafts.clear()
        for entry in range(entries.first, entries.end):
            if self.table.outputs.size():
                prefetch(self.table.target(entry, 0))
        for entry in range(entries.first, entries.end):
            draft = self.scorer.new_option(self.table.target_length[entry], arena)
            if agrees(self.table, entry, draft, 0, 0):
                write(self, entry, draft, 0)
                draft.table, draft.entry = <void*>self.table, entry
                drafts.push_back(draft)
        keep_best(drafts, self.limit, self.scorer)
        for draft in drafts:
            draft.links = self.table.links_of(draft.entry, &draft.link_count)
        return 0

    cdef int apply(self, Drafts& drafts, Arena arena) except -1 nogil:
        cdef Option* joined
        self.start(self.own, arena)
        self.spare.clear()
        for draft in drafts:
            if draft.length == 0:
                self.spare.push_back(draft)
                continue
            for other in self.own:
                if other.length == draft.length and agrees(self.table, other.entry, draft, draft.filled, 0):
                    joined = self.scorer.copy_option(draft, arena)
                    write(self, other.entry, joined, 0)
                    self.spare.push_back(joined)
        drafts.swap(self.spare)
        return 0


cdef class Generation(MappingStep):
    """Maps target factors to other target factors, word by word.

    The combinations multiply along a phrase, so only the `limit` best of each draft go on from word to word.
    """

    cdef Drafts finished

    cdef int apply(self, Drafts& drafts, Arena arena) except -1 nogil:
        cdef i32 place
        self.finished.clear()
        for draft in drafts:
            self.own.assign(1, draft)
            for place in range(draft.length):
                self.generate_word(draft, place, arena)
            self.finished.insert(self.finished.end(), self.own.begin(), self.own.end())
        drafts.swap(self.finished)
        return 0

    cdef int generate_word(self, const Option* draft, i32 place, Arena arena) except -1 nogil:
        cdef Entries entries = self.table.entries(self.table.child(0, draft.words + place, draft.length))
        cdef Option* grown
        cdef i64 entry
        self.spare.clear()
        for entry in range(entries.first, entries.end):
            if self.table.target_length[entry] == 1 and agrees(self.table, entry, draft, draft.filled, place):
                for partial in self.own:
                    grown = self.scorer.copy_option(partial, arena)
                    write(self, entry, grown, place)
                    self.spare.push_back(grown)
        self.own.swap(self.spare)
        return keep_best(self.own, self.limit, self.scorer)
