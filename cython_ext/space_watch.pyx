"""Watches the process's memory, and hands the pages of mapped files back to the system when it passes a limit.

The pages stay in the system's file cache for as long as nothing else needs the room. Only Linux is watched.
"""

from cpython.pythread cimport (
    WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock, PyThread_release_lock,
    PyThread_type_lock,
)
from libcpp.unordered_map cimport unordered_map

from smt._ext.widths cimport i64, u8

cdef extern from *:
    """
    #include <chrono>
    #include <cstdio>
    #include <thread>
    #ifdef __linux__
    #include <sys/mman.h>
    #include <unistd.h>
    static void smt_measure(int64_t* own, int64_t* mapped) {
        long long resident = 0, shared = 0;
        if (FILE* file = fopen("/proc/self/statm", "r")) {
            if (fscanf(file, "%*s %lld %lld", &resident, &shared) != 2) resident = shared = 0;
            fclose(file);
        }
        *own = (resident - shared) * sysconf(_SC_PAGESIZE);
        *mapped = shared * sysconf(_SC_PAGESIZE);
    }
    #define smt_drop(start, size) madvise((void*)(start), size, MADV_DONTNEED)
    #else
    #define smt_measure(own, mapped) (*(own) = *(mapped) = 0)
    #define smt_drop(start, size) ((void)0)
    #endif
    #ifdef __GLIBC__
    #include <malloc.h>
    #define smt_trim() malloc_trim(0)
    #else
    #define smt_trim() ((void)0)
    #endif
    #define smt_pause() std::this_thread::sleep_for(std::chrono::milliseconds(2))
    """
    void measure "smt_measure"(i64* own, i64* mapped) noexcept nogil
    void drop "smt_drop"(size_t start, size_t size) noexcept nogil
    void trim "smt_trim"() noexcept nogil
    void pause "smt_pause"() noexcept nogil

cdef i64 WORTH_DROPPING = 8 << 20


def own_memory():
    """The bytes in use that no file backs; 0 where that is unknown."""
    cdef i64 own, mapped
    measure(&own, &mapped)
    return own


def trim_heap():
    """Hand back what has been freed, which the C library would keep."""
    with nogil:
        trim()


cdef class Watch:
    """`run` needs no GIL, so it acts in the middle of a long numpy call too."""

    cdef PyThread_type_lock lock
    cdef unordered_map[size_t, size_t] sizes  # of the mappings, by address
    cdef public bint stopped
    cdef readonly i64 peak                    # of `own_memory`

    def __cinit__(self):
        self.lock = PyThread_allocate_lock()

    def __dealloc__(self):
        PyThread_free_lock(self.lock)

    def add(self, const u8[::1] mapping):
        """Watch a shared mapping of a file, and give its address. It must be removed before it is unmapped."""
        PyThread_acquire_lock(self.lock, WAIT_LOCK)
        self.sizes[<size_t>&mapping[0]] = mapping.shape[0]
        PyThread_release_lock(self.lock)
        return <size_t>&mapping[0]

    def remove(self, size_t address):
        PyThread_acquire_lock(self.lock, WAIT_LOCK)
        self.sizes.erase(address)
        PyThread_release_lock(self.lock)

    def run(self, i64 limit):
        cdef i64 own, mapped, lasting = 0
        with nogil:
            while not self.stopped:
                measure(&own, &mapped)
                self.peak, lasting = max(self.peak, own), min(lasting, mapped)
                if own + mapped > limit and mapped > lasting + WORTH_DROPPING:
                    PyThread_acquire_lock(self.lock, WAIT_LOCK)
                    for mapping in self.sizes:
                        drop(mapping.first, mapping.second)
                    PyThread_release_lock(self.lock)
                    measure(&own, &lasting)
                pause()
