"""Lets a Python function choose where numpy puts each large array."""

from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from cpython.ref cimport Py_DECREF, Py_INCREF, PyObject
from libc.string cimport memcpy, strcpy

from smt._ext.widths cimport u8

cdef extern from *:
    """
    #define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
    #include <numpy/arrayobject.h>
    """
    ctypedef struct PyDataMemAllocator:
        void* ctx
        void* (*malloc)(void* ctx, size_t size) noexcept nogil
        void* (*calloc)(void* ctx, size_t count, size_t size) noexcept nogil
        void* (*realloc)(void* ctx, void* memory, size_t size) noexcept nogil
        void (*free)(void* ctx, void* memory, size_t size) noexcept nogil

    ctypedef struct PyDataMem_Handler:
        char name[127]
        u8 version
        PyDataMemAllocator allocator

    PyObject* PyDataMem_DefaultHandler
    object PyDataMem_SetHandler(object handler)
    int PyArray_ImportNumPyAPI() except -1

PyArray_ImportNumPyAPI()
cdef const char* CAPSULE = "mem_handler"
cdef PyDataMemAllocator usual = (
    <PyDataMem_Handler*>PyCapsule_GetPointer(<object>PyDataMem_DefaultHandler, CAPSULE)
).allocator


cdef class Allocator:
    """Inside a `with` block, and on that thread alone, an array of `least` bytes or more goes where `provide` says.

    `provide(size)` gives a buffer of zeros, or None for ordinary memory. What it raises is raised from the block.
    """

    cdef PyDataMem_Handler handler
    cdef size_t least
    cdef object provide, earlier, failure
    cdef dict buffers  # by address

    def __init__(self, provide, size_t least):
        self.provide, self.least, self.buffers = provide, least, {}
        strcpy(self.handler.name, "smt")
        self.handler.version = 1
        self.handler.allocator = PyDataMemAllocator(<void*>self, allocate, allocate_zeros, reallocate, release)

    def __enter__(self):
        Py_INCREF(self)  # for the capsule, which lives as long as any array that was made with it
        self.earlier = PyDataMem_SetHandler(PyCapsule_New(&self.handler, CAPSULE, disown))

    def __exit__(self, kind, error, traceback):
        PyDataMem_SetHandler(self.earlier)
        if isinstance(error, MemoryError) and self.failure:
            raise self.failure from None

    cdef void* large(self, size_t size, bint zeroed) noexcept:
        cdef u8[::1] view
        try:
            buffer = self.provide(size)
        except BaseException as error:
            self.failure = error
            return NULL
        if buffer is None:
            return usual.calloc(usual.ctx, size, 1) if zeroed else usual.malloc(usual.ctx, size)
        view = buffer
        self.buffers[<size_t>&view[0]] = buffer
        return &view[0]


cdef void disown(object capsule) noexcept:
    Py_DECREF(<object>(<PyDataMem_Handler*>PyCapsule_GetPointer(capsule, CAPSULE)).allocator.ctx)


cdef void* allocate(void* owner, size_t size) noexcept nogil:
    if size < (<Allocator>owner).least:
        return usual.malloc(usual.ctx, size)
    with gil:
        return (<Allocator>owner).large(size, False)


cdef void* allocate_zeros(void* owner, size_t count, size_t size) noexcept nogil:
    if count * size < (<Allocator>owner).least:
        return usual.calloc(usual.ctx, count, size)
    with gil:
        return (<Allocator>owner).large(count * size, True)


cdef void* reallocate(void* owner, void* memory, size_t size) noexcept with gil:
    if <size_t>memory not in (<Allocator>owner).buffers:
        return usual.realloc(usual.ctx, memory, size)
    cdef void* moved = allocate(owner, size)
    if moved != NULL:
        memcpy(moved, memory, min(size, <size_t>len((<Allocator>owner).buffers[<size_t>memory])))
        del (<Allocator>owner).buffers[<size_t>memory]
    return moved


cdef void release(void* owner, void* memory, size_t size) noexcept nogil:
    if size >= (<Allocator>owner).least:
        with gil:
            if (<Allocator>owner).buffers.pop(<size_t>memory, None) is not None:
                return
    usual.free(usual.ctx, memory, size)
