# BLEU as the optimiser sees it: a row of statistics per candidate, and the score of a sum of rows.

from libc.math cimport exp, log

from smt._ext.widths cimport i64

cdef enum:
    ORDER = 4
    MATCHES = 0            # ORDER columns: the clipped matches of each n-gram length
    TOTALS = 4             # ORDER columns: the candidate's n-grams; the first is its length
    REFERENCE_LENGTH = 8   # of the reference closest in length, the shorter of two
    COLUMNS = 9


cdef inline double bleu_of(const i64* sums) noexcept nogil:
    """From 0 to 100, with sacrebleu's exponential smoothing and effective order, so a tiny text still has a slope."""
    cdef double product = 1, unmatched = 1
    cdef int n = 0
    if not sums[<int>MATCHES]:
        return 0
    while n < ORDER and sums[TOTALS + n]:
        if not sums[MATCHES + n]:
            unmatched /= 2
        product *= (sums[MATCHES + n] if sums[MATCHES + n] else unmatched) / sums[TOTALS + n]
        n += 1
    return 100 * exp(log(product) / n + min(0.0, 1 - <double>sums[<int>REFERENCE_LENGTH] / sums[<int>TOTALS]))
