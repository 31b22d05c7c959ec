"""Look-ups in a phrase table."""

from libcpp.algorithm cimport lower_bound

from smt._ext.widths cimport u64

cdef i32 NOTHING = 0


cdef class Table:
    def __init__(self, table, inputs, outputs):
        self.inputs, self.outputs = inputs, outputs
        self.source_keys, self.node_key = table.source_keys, table.node_key
        self.node_children, self.node_entries = table.node_children, table.node_entries
        self.target_words, self.target_start = table.target_words, table.target_start
        self.target_length, self.scores = table.target_length, table.scores
        self.link_set, self.link_offsets, self.links = table.link_set, table.link_offsets, table.links
        self.orientation_set, self.orientations = table.orientation_set, table.orientations
        nodes, entries = len(table.node_key), len(table.target_start)
        if not (
            0 < nodes == len(table.node_children) - 1 == len(table.node_entries) - 1
            and entries == len(table.target_length) == len(table.scores) == len(table.link_set)
            and len(table.orientation_set) in (0, entries)
            and len(table.target_words) == len(outputs)
            and len(table.link_offsets) > 0
            and table.links.shape[1] == 2
            and (len(inputs) == 1 or table.source_keys.shape[1] == len(inputs))
        ):
            raise ValueError("the arrays of a phrase table do not fit each other")

    cdef i64 child(self, i64 node, const i32* word, i32 stride) noexcept nogil:
        cdef i64 first = self.node_children[node], end = self.node_children[node + 1]
        cdef i32 key = word[self.inputs[0] * stride] if self.inputs.size() == 1 else find_key(self, word, stride)
        if not 0 <= first < end <= self.node_key.shape[0]:
            return -1
        cdef i32* keys = <i32*>&self.node_key[0]
        cdef i64 found = lower_bound(keys + first, keys + end, key) - keys
        return found if found < end and keys[found] == key else -1

    cdef Entries entries(self, i64 node) noexcept nogil:
        cdef Entries found = Entries(0, 0)
        if node >= 0 and 0 <= self.node_entries[node] and self.node_entries[node + 1] <= self.target_start.shape[0]:
            found = Entries(self.node_entries[node], self.node_entries[node + 1])
        return found

    cdef const i32* target(self, i64 entry, i32 output) noexcept nogil:
        cdef i64 start = self.target_start[entry]
        if self.target_length[entry] == 0:
            return &NOTHING
        if not 0 <= start <= self.target_words.shape[1] - self.target_length[entry]:
            return NULL
        return &self.target_words[output, start]

    cdef const u8* links_of(self, i64 entry, i32* count) noexcept nogil:
        cdef i64 row = self.link_set[entry]
        count[0] = 0
        if not 0 <= row < self.link_offsets.shape[0] - 1:
            return NULL
        if not 0 <= self.link_offsets[row] < self.link_offsets[row + 1] <= self.links.shape[0]:
            return NULL
        count[0] = min(self.link_offsets[row + 1] - self.link_offsets[row], 255 * 255)
        return &self.links[self.link_offsets[row], 0]

    cdef const float* orientations_of(self, i64 entry) noexcept nogil:
        if self.orientation_set.shape[0] == 0 or <u64>self.orientation_set[entry] >= <u64>self.orientations.shape[0]:
            return NULL
        return &self.orientations[self.orientation_set[entry], 0]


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
