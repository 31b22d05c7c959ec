"""Recombination and pruning within one stack, and the strategy that tries everything."""

from libc.math cimport INFINITY
from libc.string cimport memcmp
from libcpp cimport bool
from libcpp.algorithm cimport nth_element, sort

from smt._ext.decode_arena cimport take
from smt._ext.decode_types cimport same_group
from smt._ext.widths cimport mix, u32

cdef size_t FIRST_CAPACITY = 512


cdef inline u64 group_of(const Hypothesis* hypothesis) noexcept nogil:
    return mix(mix(1, hypothesis.coverage.ahead), <u64>hypothesis.coverage.gap << 32 | <u32>hypothesis.best.end)


cdef inline bint interchangeable(const Hypothesis* first, const Hypothesis* second, i32 state_count) noexcept nogil:
    return same_group(first, second) and memcmp(first.states, second.states, state_count * sizeof(i32)) == 0


cdef inline bool looks_better(const Rank& first, const Rank& second) noexcept nogil:
    return first.outlook > second.outlook or (first.outlook == second.outlook and first.member < second.member)


cdef inline bool lies_before(const Rank& first, const Rank& second) noexcept nogil:
    return first.group < second.group if first.group != second.group else looks_better(first, second)


cdef inline bool scores_higher(const Arc& first, const Arc& second) noexcept nogil:
    return first.score > second.score


cdef class Beam:
    def __init__(self, Scorer scorer not None, size_t size, float threshold):
        self.size, self.threshold, self.state_count = size, threshold, scorer.state_count

    cdef int clear(self) except -1 nogil:
        self.members.clear()
        self.rivals.clear()
        self.best = self.floor = -INFINITY
        return self.reindex(FIRST_CAPACITY)

    cdef int reindex(self, size_t capacity) except -1 nogil:
        cdef size_t member, place
        self.places.assign(capacity, -1)
        for member in range(self.members.size()):
            place = self.members[member].digest & (capacity - 1)
            while self.places[place] >= 0:
                place = (place + 1) & (capacity - 1)
            self.places[place] = member
        return 0

    cdef int add(self, const Hypothesis* hypothesis) except -1 nogil:
        cdef u64 digest
        cdef i32* place
        if hypothesis.best.outlook < self.floor:
            return 0
        if hypothesis.best.outlook > self.best:
            self.best = hypothesis.best.outlook
            self.floor = max(self.floor, self.best - self.threshold)
        place = place_of(self, hypothesis, &digest)
        if place[0] >= 0:
            return recombine(self, &self.members[place[0]], hypothesis.best)
        place[0] = self.members.size()
        self.members.push_back(Member(hypothesis[0], digest, -1))
        if self.members.size() > 2 * self.size:
            self.prune()
            self.reindex(self.places.size())
        if 2 * self.members.size() > self.places.size():
            self.reindex(4 * self.places.size())
        return 1

    cdef int add_rival(self, const Hypothesis* hypothesis) except -1 nogil:
        cdef u64 digest
        cdef i32 member = place_of(self, hypothesis, &digest)[0]
        if member >= 0 and hypothesis.best.score <= self.members[member].hypothesis.best.score:
            recombine(self, &self.members[member], hypothesis.best)
        return 0

    cdef int prune(self) except -1 nogil:
        """Drop the members beyond the beam's size or below its floor. The hash table is stale afterwards."""
        cdef size_t member, kept = 0
        cdef Rank last = Rank(0, self.floor, self.members.size())
        if self.members.size() > self.size:
            self.ranks.clear()
            for member in range(self.members.size()):
                self.ranks.push_back(Rank(0, self.members[member].hypothesis.best.outlook, member))
            nth_element(self.ranks.begin(), self.ranks.begin() + self.size - 1, self.ranks.end(), looks_better)
            if looks_better(self.ranks[self.size - 1], last):
                last = self.ranks[self.size - 1]
                self.floor = last.outlook
        for member in range(self.members.size()):
            if not looks_better(last, Rank(0, self.members[member].hypothesis.best.outlook, member)):
                if kept != member:
                    self.members[kept] = self.members[member]
                kept += 1
        self.members.resize(kept)
        return 0

    cdef int finish(self, Arena arena, Stack* stack) except -1 nogil:
        cdef Member* member
        cdef i32 i
        self.prune()
        stack.count = self.members.size()
        stack.hypotheses = <Hypothesis*>take(arena, stack.count * sizeof(Hypothesis))
        self.ranks.resize(stack.count)
        for i in range(stack.count):
            self.ranks[i] = Rank(group_of(&self.members[i].hypothesis), self.members[i].hypothesis.best.score, i)
        sort(self.ranks.begin(), self.ranks.end(), lies_before)
        for i in range(stack.count):
            member = &self.members[self.ranks[i].member]
            stack.hypotheses[i] = member.hypothesis
            stack.hypotheses[i].rival_count = 0
            if member.last_rival >= 0:
                attach_rivals(self, member.last_rival, stack.hypotheses + i, arena)
        return 0


cdef inline i32* place_of(Beam beam, const Hypothesis* hypothesis, u64* digest) noexcept nogil:
    """The place of the member that it would recombine with, or a free one."""
    cdef const Member* member
    cdef size_t place, mask = beam.places.size() - 1
    cdef i32 slot
    digest[0] = group_of(hypothesis)
    for slot in range(beam.state_count):
        digest[0] = mix(digest[0], <u32>hypothesis.states[slot])
    place = digest[0] & mask
    while beam.places[place] >= 0:
        member = &beam.members[beam.places[place]]
        if member.digest == digest[0] and interchangeable(&member.hypothesis, hypothesis, beam.state_count):
            break
        place = (place + 1) & mask
    return &beam.places[place]


cdef inline int recombine(Beam beam, Member* member, Arc arc) except -1 nogil:
    if arc.score > member.hypothesis.best.score:
        arc, member.hypothesis.best = member.hypothesis.best, arc
    if beam.keeps_rivals:
        beam.rivals.push_back(Rival(arc, member.last_rival))
        member.last_rival = beam.rivals.size() - 1
    return 0


cdef int attach_rivals(Beam beam, i32 last, Hypothesis* hypothesis, Arena arena) except -1 nogil:
    cdef i32 i, rival = last
    while rival >= 0:
        hypothesis.rival_count += 1
        rival = beam.rivals[rival].earlier
    hypothesis.rivals = <Arc*>take(arena, hypothesis.rival_count * sizeof(Arc))
    for i in range(hypothesis.rival_count):
        hypothesis.rivals[i] = beam.rivals[last].arc
        last = beam.rivals[last].earlier
    sort(hypothesis.rivals, hypothesis.rivals + hypothesis.rival_count, scores_higher)
    return 0


cdef class Strategy:
    """Combines every hypothesis with every option: the classic stack search."""

    def __init__(self, Scorer scorer not None, Beam beam not None):
        self.scorer, self.beam = scorer, beam

    cdef int survey_chart(self, Chart chart) except -1 nogil:
        return 0

    cdef void survey_stack(self, Stack stack) noexcept nogil:
        pass

    cdef int fill(self, vector[Edge]& edges) except -1 nogil:
        cdef Hypothesis result
        cdef const Edge* edge
        cdef size_t e
        cdef i32 h, o
        for e in range(edges.size()):
            edge = &edges[e]
            for h in range(edge.count):
                for o in range(edge.span.options.count):
                    combine(self, edge, edge.hypotheses + h, edge.span.options.items[o], &result)
                    self.beam.add(&result)
        return 0
