# The paths of a lattice, best first.

from libcpp.vector cimport vector

from smt._ext.decode_types cimport Arc, Hypothesis
from smt._ext.search_beam cimport Stack
from smt._ext.search_queue cimport Queue
from smt._ext.widths cimport i32

ctypedef const Arc* ArcPointer

cdef struct Detour:
    # A path: that of `parent` back to `node`, then one of the node's rivals, then only best arcs.
    const Hypothesis* node   # for a path without a parent, the complete hypothesis that it ends in
    i32 rival                # -1 for a path without a parent
    i32 parent
    float score


cdef class Paths:
    cdef vector[Detour] detours
    cdef Queue queue
    cdef vector[i32] chain
    cdef i32 current               # the detour that `arcs` spells out, or -1
    cdef vector[ArcPointer] arcs   # from the last phrase to the first
    cdef float score

    cdef int start(self, Stack complete) except -1 nogil
    # Move to the next path; False if there is none.
    cdef bint advance(self) except -1 nogil
    cdef int offer(self, const Hypothesis* node, i32 rival, i32 parent, float score) except -1 nogil
    cdef int branch(self) except -1 nogil
