"""The base of the alignment models."""


cdef class Model:
    cdef double expect(self, Grid* grid) except? 1 nogil:
        with gil:
            raise NotImplementedError
