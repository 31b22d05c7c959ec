"""Dense numbers, from 0 in order of first appearance, for integer keys and for runs of bytes."""

import numpy as np

from libc.string cimport memcmp, memcpy

from smt._ext.widths cimport i32, i64, mix, prefetch, u8, u64

cdef enum:
    LOOKAHEAD = 16


cdef object copied(const void* data, i64 size, object dtype):
    """A new array that holds `size` bytes from `data`."""
    array = np.empty(size, np.uint8)
    cdef u8[::1] view = array
    if size:
        memcpy(&view[0], data, size)
    return array.view(dtype)


cdef inline u64 _home(u64 key, int shift) noexcept nogil:
    return ((key ^ (key >> 29)) * 0x9E3779B97F4A7C15ULL) >> shift


cdef class KeyNumbers:
    def __cinit__(self):
        self.reset(0)

    cdef int reset(self, i64 expected) except -1 nogil:
        """Forget every key, and make room for `expected` of them."""
        cdef int bits = 2
        while (<i64>3 << bits) < 4 * expected:
            bits += 1
        self.slots.assign(<size_t>1 << bits, KeySlot(0, 0))
        self.shift = 64 - bits
        self.count = 0
        return 0

    cdef KeySlot* slot(self, u64 key) noexcept nogil:
        """The slot that holds `key`, or the free one that would."""
        cdef u64 at = _home(key, self.shift)
        while self.slots[at].successor and self.slots[at].key != key:
            at = (at + 1) & (self.slots.size() - 1)
        return &self.slots[at]

    cdef i64 number(self, u64 key) except -1 nogil:
        cdef KeySlot* slot = self.slot(key)
        if slot.successor:
            return slot.successor - 1
        self.count += 1
        slot[0] = KeySlot(key, self.count)
        if 4 * self.count > 3 * <i64>self.slots.size():
            self.grow()
        return self.count - 1

    cdef void announce(self, u64 key) noexcept nogil:
        """Start to fetch the memory that `key` will need."""
        prefetch(&self.slots[_home(key, self.shift)])

    cdef int grow(self) except -1 nogil:
        cdef vector[KeySlot] old
        cdef i64 count = self.count
        cdef size_t at
        old.swap(self.slots)
        self.reset(count)
        self.count = count
        for at in range(old.size()):
            if old[at].successor:
                self.slot(old[at].key)[0] = old[at]
        return 0


cdef u64 hash_bytes(const u8* run, i64 size) noexcept nogil:
    cdef u64 key = mix(0x243F6A8885A308D3ULL, size), chunk
    while size >= 8:
        memcpy(&chunk, run, 8)
        key = mix(key, chunk)
        run += 8
        size -= 8
    chunk = 0
    while size:
        size -= 1
        chunk = chunk << 8 | run[size]
    return mix(key, chunk)


cdef class RunPool:
    """Stores each distinct run of bytes once."""

    def __cinit__(self):
        self.numbers = KeyNumbers()
        self.offsets.push_back(0)

    cdef i32 number(self, const void* run, i64 size) except -1 nogil:
        cdef u64 key = hash_bytes(<const u8*>run, size)
        cdef i64 number, start
        while True:
            number = self.numbers.number(key)
            start = self.offsets[number]
            if number + 1 == <i64>self.offsets.size():
                self.data.insert(self.data.end(), <const u8*>run, <const u8*>run + size)
                self.offsets.push_back(start + size)
                return number
            if self.offsets[number + 1] - start == size and not (size and memcmp(&self.data[start], run, size)):
                return number
            key += 1  # another run has this hash

    def __len__(self):
        return self.numbers.count

    def absorb(self, const u8[::1] data, const i64[::1] offsets):
        """Add runs such as another pool's `arrays`, and give the number here of each."""
        numbers = np.empty(offsets.shape[0] - 1, np.int32)
        cdef i32[::1] view = numbers
        cdef const u8* first = &data[0] if data.shape[0] else NULL
        cdef i64 n
        with nogil:
            for n in range(view.shape[0]):
                view[n] = self.number(first + offsets[n], offsets[n + 1] - offsets[n])
        return numbers

    def arrays(self):
        """The bytes of all runs, and their offsets."""
        return (
            copied(self.data.data(), self.data.size(), np.uint8),
            copied(self.offsets.data(), self.offsets.size() * sizeof(i64), np.int64),
        )


def number_keys(const i64[::1] keys):
    """The distinct keys in order of first appearance, and where each of `keys` is among them."""
    numbers = np.empty(keys.shape[0], np.int32)
    cdef i32[::1] view = numbers
    cdef KeyNumbers seen = KeyNumbers()
    cdef vector[i64] distinct
    cdef i64 n
    with nogil:
        for n in range(keys.shape[0]):
            if n + LOOKAHEAD < keys.shape[0]:
                seen.announce(keys[n + LOOKAHEAD])
            view[n] = seen.number(keys[n])
            if view[n] == <i64>distinct.size():
                distinct.push_back(keys[n])
    return copied(distinct.data(), distinct.size() * sizeof(i64), np.int64), numbers
