# The stack that is being filled, and the interface of the strategies that fill it.

from libcpp.vector cimport vector

from smt._ext.decode_arena cimport Arena
from smt._ext.decode_chart cimport Chart
from smt._ext.decode_feature cimport Scorer, expand
from smt._ext.decode_types cimport Arc, Edge, Hypothesis, Option, Step
from smt._ext.widths cimport i32, u64

cdef struct Member:
    Hypothesis hypothesis
    u64 digest           # of all that recombination compares
    i32 last_rival       # in Beam.rivals, or -1

cdef struct Rival:
    Arc arc
    i32 earlier          # the member's rival before this one, or -1

cdef struct Rank:
    u64 group            # a hash of coverage and end
    float outlook
    i32 member

cdef struct Stack:
    Hypothesis* hypotheses   # those with one coverage and end lie together, best first
    i32 count


cdef class Beam:
    cdef size_t size           # how many hypotheses a stack keeps
    cdef float threshold       # and how far below the best they may lie
    cdef i32 state_count
    cdef bint keeps_rivals
    cdef i32 sentence_length
    cdef float best
    cdef float floor           # an outlook below this cannot stay
    cdef vector[Member] members
    cdef vector[Rival] rivals
    cdef vector[i32] places    # a hash table of members; -1 is free
    cdef vector[Rank] ranks

    cdef int clear(self) except -1 nogil
    # 1 if it becomes a member of its own.
    cdef int add(self, const Hypothesis* hypothesis) except -1 nogil
    # Keep its arc for the lattice if a member beats it. No member changes.
    cdef int add_rival(self, const Hypothesis* hypothesis) except -1 nogil
    cdef int prune(self) except -1 nogil
    cdef int reindex(self, size_t capacity) except -1 nogil
    # Move the survivors into `arena`.
    cdef int finish(self, Arena arena, Stack* stack) except -1 nogil


cdef class Strategy:
    # Chooses which hypotheses and options along `edges` are worth combining, and adds the results to the beam.
    cdef Scorer scorer
    cdef Beam beam

    # A sentence's options are complete, or a stack is. The strategy may take notes.
    cdef int survey_chart(self, Chart chart) except -1 nogil
    cdef void survey_stack(self, Stack stack) noexcept nogil
    cdef int fill(self, vector[Edge]& edges) except -1 nogil


cdef inline int combine(
    Strategy strategy, const Edge* edge, const Hypothesis* previous, const Option* option, Hypothesis* result
) except -1 nogil:
    cdef Step step = Step(
        previous, option, edge.span.start, edge.span.end, edge.coverage,
        edge.coverage.gap == strategy.beam.sentence_length,
    )
    return expand(strategy.scorer, &step, edge.future, result)
