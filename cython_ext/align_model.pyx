"""The base of the alignment models."""

POSITION_TABLE = (BINS, BINS, BINS + 1)


cdef class Model:
    cdef double expect(self, Grid* grid) except? 1 nogil:
        with gil:
            raise NotImplementedError
