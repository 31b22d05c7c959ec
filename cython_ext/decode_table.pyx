"""Look-ups in a phrase table."""

from libcpp.algorithm cimport lower_bound

from smt._ext.widths cimport u16, u32

cdef i32 NOTHING = 0


cdef Positions positions(array) except *:
    if array.ndim != 1 or array.dtype.kind not in "iu" or array.itemsize == 1 or not array.flags.c_contiguous:
        raise ValueError("an array of a phrase table has the wrong type")
    return Positions(<void*><size_t>array.ctypes.data, len(array), array.itemsize)


cdef inline i64 at(Positions array, i64 place) noexcept nogil:
    if array.width == 4:
        return (<const u32*>array.data)[place]
    return (<const u16*>array.data)[place] if array.width == 2 else (<const i64*>array.data)[place]


cdef class Table:
    def __init__(self, table, inputs, outputs):
        self.inputs, self.outputs, self.owner = inputs, outputs, table
        self.source_keys, self.node_key = table.source_keys, table.node_key
        self.node_children, self.node_entries = positions(table.node_children), positions(table.node_entries)
        self.target_words, self.target_start = table.target_words, positions(table.target_start)
        self.target_length, self.levels, self.score_count = table.target_length, table.levels, table.scores.shape[1]
        if len(table.levels):
            self.codes = table.scores
        else:
            self.scores = table.scores
        self.link_set, self.link_offsets = positions(table.link_set), positions(table.link_offsets)
        self.links = table.links
        self.orientation_set, self.orientations = positions(table.orientation_set), table.orientations
        nodes, entries = len(table.node_key), len(table.target_start)
        if not (
            0 < nodes == len(table.node_children) - 1 == len(table.node_entries) - 1
            and entries == len(table.target_length) == len(table.scores) == len(table.link_set)
            and len(table.orientation_set) in (0, entries)
            and len(table.target_words) == len(outputs)
            and table.levels.shape in ((0, 256), (self.score_count, 256))
            and len(table.link_offsets) > 0
            and table.links.shape[1] == 2
            and (len(inputs) == 1 or table.source_keys.shape[1] == len(inputs))
        ):
            raise ValueError("the arrays of a phrase table do not fit each other")

    cdef i64 child(self, i64 node, const i32* word, i32 stride) noexcept nogil:
        cdef i64 first = at(self.node_children, node), end = at(self.node_children, node + 1)
        cdef i32 key = word[self.inputs[0] * stride] if self.inputs.size() == 1 else find_key(self, word, stride)
        if not 0 <= first < end <= self.node_key.shape[0]:
            return -1
        cdef i32* keys = <i32*>&self.node_key[0]
        cdef i64 found = lower_bound(keys + first, keys + end, key) - keys
        return found if found < end and keys[found] == key else -1

    cdef Entries entries(self, i64 node) noexcept nogil:
        if node < 0:
            return Entries(0, 0)
        cdef Entries found = Entries(at(self.node_entries, node), at(self.node_entries, node + 1))
        return found if 0 <= found.first and found.end <= self.target_start.size else Entries(0, 0)

    cdef const i32* target(self, i64 entry, i32 output) noexcept nogil:
        cdef i64 start = at(self.target_start, entry)
        if self.target_length[entry] == 0:
            return &NOTHING
        if not 0 <= start <= self.target_words.shape[1] - self.target_length[entry]:
            return NULL
        return &self.target_words[output, start]

    cdef const u8* links_of(self, i64 entry, i32* count) noexcept nogil:
        cdef i64 row = at(self.link_set, entry)
        count[0] = 0
        if not 0 <= row < self.link_offsets.size - 1:
            return NULL
        cdef i64 first = at(self.link_offsets, row), end = at(self.link_offsets, row + 1)
        if not 0 <= first < end <= self.links.shape[0]:
            return NULL
        count[0] = min(end - first, 255 * 255)
        return &self.links[first, 0]

    cdef const float* orientations_of(self, i64 entry) noexcept nogil:
        cdef i64 row = at(self.orientation_set, entry) if self.orientation_set.size else -1
        return &self.orientations[row, 0] if 0 <= row < self.orientations.shape[0] else NULL


cdef i32 find_key(Table table, const i32* word, i32 stride) noexcept nogil:
    """The row of `source_keys` that holds the word's factors, or -1."""
    cdef i64 middle, difference, low = 0, high = table.source_keys.shape[0]
    cdef size_t k
    while low < high:
        middle = (low + high) // 2
        difference = 0
        for k in range(table.inputs.size()):
            difference = <i64>table.source_keys[middle, k] - word[table.inputs[k] * stride]
            if difference:
                break
        if difference == 0:
            return middle
        if difference < 0:
            low = middle + 1
        else:
            high = middle
    return -1
