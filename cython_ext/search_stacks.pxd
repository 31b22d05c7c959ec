from libcpp.vector cimport vector

from smt._ext.decode_arena cimport Arena
from smt._ext.decode_chart cimport Chart
from smt._ext.decode_types cimport Edge, Hypothesis
from smt._ext.search_beam cimport Stack, Strategy
from smt._ext.widths cimport i32


cdef class Search:
    cdef Strategy strategy
    cdef i32 distortion_limit        # at most WINDOW
    cdef Arena arena                 # holds the lattice
    cdef vector[vector[Edge]] edges  # those that lead to the stack of n words, at n % size
    cdef vector[float] priorities    # likewise, the best of each list

    # Replace the stack of the empty hypothesis by that of the complete ones, which last until the next run.
    cdef int run(self, Chart chart, Stack* stack) except -1 nogil
    cdef int branch(self, Chart chart, const Hypothesis* group, i32 count, i32 covered) except -1 nogil
