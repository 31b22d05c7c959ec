# The counted phrase pairs of one shard: the source phrases whose first words lie in some range.

from libcpp.vector cimport vector

from smt._ext.phrase_tally cimport Pair
from smt._ext.widths cimport i32

cdef struct Node:
    i32 key
    i32 children
    i32 pairs


cdef class Level:
    # A shard's trie nodes of one depth, in the order of their phrases, and their pairs in the same order.
    cdef vector[Node] node_list
    cdef vector[Pair] pairs
