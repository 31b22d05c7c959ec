# Turns the records of one source phrase into its distinct phrase pairs.

from libcpp.vector cimport vector

from smt._ext.phrase_numbering cimport KeyNumbers, RunPool
from smt._ext.phrase_pairs cimport Node, Pair, Use
from smt._ext.phrase_run cimport Record
from smt._ext.widths cimport i32, i64, u16, u32

cdef struct Found:
    const Record* record
    i64 part_start        # the first target token of the record's part

cdef struct Variant:
    # The occurrences with one target phrase and one set of inner links.
    Found example
    i64 group
    u32 count

cdef struct Group:
    # The occurrences with one target phrase. The best inner links can differ by direction where counts tie.
    const Variant* for_source
    const Variant* for_target
    u32 count
    u32 sightings         # of the target phrase
    u32 orientations[8]   # backward, then forward


cdef class Tally:
    cdef bint by_source                     # whether a source phrase's pairs pool their orientations
    cdef RunPool link_sets                  # bytes: source and target position of each link
    cdef RunPool orientation_sets           # a Group's `orientations`
    cdef KeyNumbers target_numbers, variant_numbers
    cdef vector[Variant] variants
    cdef vector[Group] groups
    cdef vector[u16] ours, theirs

    # Write the pairs of the phrase `node`, and their uses, and fill in its counts. There is room for one per record.
    cdef int add_pairs(self, const vector[Found]& found, Node* node, Pair* pairs, Use* uses) except -1 nogil
    cdef int group(self, const vector[Found]& found) except -1 nogil
    cdef int beats(self, const Variant* ours, const Variant* theirs, int side, i32 length) except -1 nogil
