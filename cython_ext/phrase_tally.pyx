"""Turns the records of one source phrase into its distinct phrase pairs."""

from libc.string cimport memset

from smt._ext.phrase_numbering cimport hash_bytes
from smt._ext.phrase_orientation cimport ORIENTATIONS
from smt._ext.phrase_run cimport links_of
from smt._ext.widths cimport u8, u64

cdef enum:
    SOURCE = 0
    TARGET = 1


cdef class Tally:
    def __init__(self, bint by_source):
        self.by_source = by_source
        self.link_sets, self.orientation_sets = RunPool(), RunPool()
        self.target_numbers, self.variant_numbers = KeyNumbers(), KeyNumbers()

    cdef int add_pairs(self, const vector[Found]& found, Node* node, Pair* pairs, Use* uses) except -1 nogil:
        cdef u32 pooled[2 * ORIENTATIONS]
        cdef const Variant* variant
        cdef const Record* direct
        cdef Group* group
        cdef size_t n, column
        self.group(found)
        for n in range(self.variants.size()):
            variant = &self.variants[n]
            group, direct = &self.groups[variant.group], variant.example.record
            if self.beats(variant, group.for_source, SOURCE, node.depth):
                group.for_source = variant
            if self.beats(variant, group.for_target, TARGET, direct.target_length):
                group.for_target = variant
            # Of the pairs that one place gives, one alone has a link at both ends of the other side.
            group.sightings += variant.count * is_tight(direct, SOURCE, node.depth)
            node.sightings += variant.count * is_tight(direct, TARGET, direct.target_length)
        memset(pooled, 0, sizeof(pooled))
        for n in range(self.groups.size() if self.by_source else 0):
            for column in range(2 * ORIENTATIONS):
                pooled[column] += self.groups[n].orientations[column]
        for n in range(self.groups.size()):
            group = &self.groups[n]
            direct = group.for_target.example.record
            uses[n] = Use(direct.target, group.count, group.sightings)
            pairs[n] = Pair(
                group.for_target.example.part_start + direct.target_start, group.count, 0,
                group.for_source.example.record.source_lexical, direct.target_lexical,
                self.link_sets.number(links_of(direct), 2 * direct.link_count),
                self.orientation_sets.number(&pooled[0] if self.by_source else &group.orientations[0], sizeof(pooled)),
                direct.target_length,
            )
        node.pairs = self.groups.size()
        return 0

    cdef int group(self, const vector[Found]& found) except -1 nogil:
        """Count the occurrences by target phrase, and by its inner links."""
        cdef const Record* record
        cdef Group* group
        cdef Group empty
        cdef size_t n
        cdef i64 number = 0
        cdef u64 links
        cdef bint several = found.size() > 1
        memset(&empty, 0, sizeof(Group))
        self.variants.clear()
        self.groups.clear()
        if several:
            self.target_numbers.reset(min(found.size(), <size_t>1024))
            self.variant_numbers.reset(min(found.size(), <size_t>1024))
        for n in range(found.size()):
            record = found[n].record
            if several:
                # The two hashes have one seed, so `mix` could cancel them.
                links = hash_bytes(links_of(record), 2 * record.link_count)
                number = self.variant_numbers.number(links * 0xC2B2AE3D27D4EB4FULL + record.target)
            if number == <i64>self.variants.size():
                self.variants.push_back(Variant(found[n], 0, 0))
                if several:
                    self.variants.back().group = self.target_numbers.number(record.target)
                if self.variants.back().group == <i64>self.groups.size():
                    self.groups.push_back(empty)
            self.variants[number].count += record.count
            group = &self.groups[self.variants[number].group]
            group.count += record.count
            group.orientations[record.orientations & 15] += record.count
            group.orientations[ORIENTATIONS + (record.orientations >> 4)] += record.count
        return 0

    cdef int beats(self, const Variant* ours, const Variant* theirs, int side, i32 length) except -1 nogil:
        """The commoner links win. Ties go, as in Moses, to the greater list of each word's partners."""
        if theirs == NULL or ours.count != theirs.count:
            return theirs == NULL or ours.count > theirs.count
        spell_partners(ours.example.record, side, length, self.ours)
        spell_partners(theirs.example.record, side, length, self.theirs)
        return self.ours > self.theirs


cdef int spell_partners(const Record* record, int side, i32 length, vector[u16]& spelling) except -1 nogil:
    """For each word of one side: its partners' positions from 1, then 0."""
    cdef const u8* links = links_of(record)
    cdef i32 position, n
    spelling.clear()
    for position in range(length):
        for n in range(record.link_count):
            if links[2 * n + side] == position:
                spelling.push_back(links[2 * n + 1 - side] + 1)
        spelling.push_back(0)
    return 0


cdef inline bint is_tight(const Record* record, int side, i32 length) noexcept nogil:
    """Whether the first and the last word of one side have links."""
    cdef const u8* links = links_of(record)
    cdef i32 n, ends = 0
    for n in range(record.link_count):
        ends |= (links[2 * n + side] == 0) | (links[2 * n + side] == length - 1) << 1
    return ends == 3
