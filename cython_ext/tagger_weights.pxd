# A tagger's weights. A feature is a 32-bit hash. It has a weight for some of the parts that labels are made of, and a
# label's score is the sum over its parts. Weights are integers, so sums do not depend on their order.

from smt._ext.widths cimport i32, i64, u32


cdef class Weights:
    cdef readonly i32 part_count

    # Adds the weights of features[:count] to scores[:part_count].
    cdef void add(self, const u32* features, i64 count, i32* scores) noexcept nogil
