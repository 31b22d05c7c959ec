# Fisher's exact test of whether two phrases come together more often than chance (Johnson et al. 2007).

from libc.math cimport lgamma, log


cdef inline double log_choose(double n, double k) noexcept nogil:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


cdef inline double significance(double both, double first, double second, double trials) noexcept nogil:
    """Minus the log of the chance that two phrases, put in `first` and `second` of the trials, share `both` or more."""
    first, second = max(first, both), max(second, both)
    trials = max(trials, first + second)
    if both * trials <= first * second:
        return 0  # no more than is expected, which no threshold lets pass
    cdef double exactly = log_choose(first, both) + log_choose(trials - first, second - both)
    cdef double term = 1, tail = 1
    while term > 1e-9 * tail:
        term *= (first - both) * (second - both) / ((both + 1) * (trials - first - second + both + 1))
        tail += term
        both += 1
    return log_choose(trials, second) - exactly - log(tail)
