# A run: the phrase pairs of one part of a corpus, in the order of their source phrases, as words of 32 bits.
#
#   run     = (first key, (child | records))*     A one-word phrase's records follow its children.
#   child   = key, child*, records
#   records = CLOSE, count, count * (Record, its links as pairs of bytes, padding to a whole word)
#
# CLOSE is above every key, so a run is sorted by the first two words of its items, and can be cut between any two.

from smt._ext.widths cimport u8, u16, u32, u64

cdef extern from *:
    const u32 CLOSE "0xFFFFFFFFU"

cdef packed struct Record:
    # The occurrences of a pair that are alike in their inner links and orientations.
    u64 target            # a hash of the target phrase
    u32 target_start      # within the part
    u32 count
    float source_lexical  # log lex(source | target)
    float target_lexical  # log lex(target | source)
    u16 link_count
    u8 target_length
    u8 orientations       # backward in the low four bits, forward in the high


cdef inline const u8* links_of(const Record* record) noexcept nogil:
    return <const u8*>(record + 1)


cdef inline size_t words_of(size_t link_count) noexcept nogil:
    """The size of a Record with its links."""
    return sizeof(Record) // 4 + (link_count + 1) // 2
