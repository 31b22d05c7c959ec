"""The features that only count: words, phrases and the distance jumped."""

from libc.stdlib cimport abs

from smt._ext.decode_feature cimport Feature
from smt._ext.decode_types cimport Coverage, Option, Step
from smt._ext.widths cimport i32


cdef class WordPenalty(Feature):
    cdef float appraise(self, Option* option) except? -1 nogil:
        option.values[self.column] = -option.length
        return 0


cdef class PhrasePenalty(Feature):
    cdef float appraise(self, Option* option) except? -1 nogil:
        option.values[self.column] = 1
        return 0


cdef inline i32 jump_owed(Coverage coverage, i32 end) noexcept nogil:
    """The jump to the first gap, which must come sooner or later."""
    return abs(end - coverage.gap)


cdef class Distortion(Feature):
    def __cinit__(self):
        self.reads_context = self.anticipates = True

    cdef float anticipate(self, const Step* step) except? -1 nogil:
        return Distortion.extend(self, step, NULL, NULL)

    cdef float extend(self, const Step* step, i32* state, float* values) except? -1 nogil:
        cdef i32 jump = abs(step.start - step.previous.best.end)
        cdef i32 owed = 0 if step.completes else jump_owed(step.coverage, step.end)
        if values != NULL:
            values[0] -= jump
        return -self.weights[0] * (jump + owed - jump_owed(step.previous.coverage, step.previous.best.end))
