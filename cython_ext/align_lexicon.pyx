"""The loops over the table of word pairs that turn counts into probabilities, one direction at a time.

Word 0 is the empty word, which is never generated.
"""

from smt._ext.widths cimport i32


def summarise(
    const i32[::1] given, const i32[::1] generated, const double[:] counts,
    const i32[:, ::1] letters, const i32[::1] classes, double[::1] totals, double[:, ::1] by_letter,
):
    """Add each count to its given word's total, and to the generated word's class under that word's two letters."""
    cdef Py_ssize_t n
    with nogil:
        for n in range(given.shape[0]):
            if counts[n] and generated[n]:
                totals[given[n]] += counts[n]
                by_letter[letters[given[n], 0], classes[generated[n]]] += counts[n]
                by_letter[letters[given[n], 1], classes[generated[n]]] += counts[n]


def estimate(
    const i32[::1] given, const i32[::1] generated, const double[:] counts,
    const i32[:, ::1] letters, const i32[::1] classes, const float[:, ::1] priors,
    const i32[::1] twins, float twin_count, const float[::1] scales, float floor, float[:] probabilities,
):
    """Set each probability to (count + prior) times the given word's scale, and at least `floor`.

    The prior is that of the generated word's class under the given word's two letters, and `twin_count` more if it is
    the given word's twin.
    """
    cdef Py_ssize_t n
    cdef i32 word, partner
    cdef float count
    with nogil:
        for n in range(given.shape[0]):
            word, partner = given[n], generated[n]
            count = priors[letters[word, 0], classes[partner]] + priors[letters[word, 1], classes[partner]]
            count += <float>counts[n] + twin_count * (twins[word] == partner)
            probabilities[n] = max(count * scales[word], floor)
