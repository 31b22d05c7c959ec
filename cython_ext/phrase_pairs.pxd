# The counted pairs of one band of source phrases, as merging hands them to scoring.
#
# A phrase is *sighted* once at each place where it is extracted, however many pairs unaligned words make of it there.

from smt._ext.widths cimport i32, i64, u8, u32, u64

cdef enum:
    TOP_COUNT = 10        # higher counts are smoothed alike

cdef struct Node:
    # A source phrase. Nodes follow their children, and their pairs lie in the same order.
    i32 key
    i32 depth
    u32 pairs
    u32 sightings

cdef packed struct Pair:
    i64 target_start      # within the corpus
    u32 count
    u32 use               # its place among the band's Uses, and so among the Totals that answer them
    float source_lexical
    float target_lexical
    i32 link_set          # in the band's pools
    i32 orientation_set
    u8 target_length

cdef struct Use:
    # What a pair adds to its target phrase's Totals.
    u64 target
    u32 count
    u32 sightings

cdef struct Totals:
    i64 occurrences
    u32 pairs
    u32 sightings
