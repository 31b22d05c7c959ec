# The source word that the neural model looks at while it predicts each target word (Devlin et al. 2014).

from smt._ext.widths cimport i32, u8

ctypedef fused Position:
    u8
    i32


cdef inline void affiliate(const Position* links, i32 count, i32 length, i32* centres) noexcept nogil:
    """Midway between a word's first and last link. An unlinked word follows the next linked one, or else the last.

    `links` holds `count` pairs of source and target position, and `centres` has room for twice `length`.
    """
    cdef i32* highest = centres + length
    cdef i32 i, source, target, centre = 0
    for i in range(length):
        centres[i] = highest[i] = -1
    for i in range(count):
        source, target = links[2 * i], links[2 * i + 1]
        if 0 <= target < length:
            centres[target] = source if centres[target] < 0 else min(centres[target], source)
            highest[target] = max(highest[target], source)
    for i in range(length):
        if centres[i] >= 0:
            centres[i] = centre = (centres[i] + highest[i]) // 2
    for i in range(length - 1, -1, -1):
        centres[i] = centre = centres[i] if centres[i] >= 0 else centre
