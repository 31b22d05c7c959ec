"""Merges the pieces of all runs that hold one band of source phrases."""

import numpy as np

from libcpp.vector cimport vector

from smt._ext.phrase_pairs cimport TOP_COUNT, Node, Pair, Use
from smt._ext.phrase_run cimport CLOSE, Record, words_of
from smt._ext.phrase_tally cimport Found, Tally
from smt._ext.widths cimport i32, i64, u8, u32, u64

cdef struct Cursor:
    const u32* at
    const u32* end
    i64 part_start

ctypedef Cursor* CursorPointer


cdef class _Merge:
    cdef Tally tally
    cdef vector[vector[CursorPointer]] inside  # by depth: the runs that have the current phrase
    cdef vector[Found] found
    cdef Node* nodes                           # these three point to where the next one goes
    cdef Pair* pairs
    cdef Use* uses

    cdef int run(self, vector[Cursor]& cursors) except -1 nogil:
        cdef u64 head, least
        cdef size_t n
        while True:
            least = <u64>-1
            for n in range(cursors.size()):
                if cursors[n].at < cursors[n].end:
                    head = <u64>cursors[n].at[0] << 32 | cursors[n].at[1]
                    if head < least:
                        least = head
                        self.inside[2].clear()
                    if head == least:
                        self.inside[2].push_back(&cursors[n])
            if least == <u64>-1:
                return 0
            for cursor in self.inside[2]:
                cursor.at += 1 + (<u32>least != CLOSE)
            if <u32>least == CLOSE:
                self.close(self.inside[2], 1, least >> 32)
            else:
                self.visit(2, <u32>least)

    cdef int visit(self, i32 depth, u32 key) except -1 nogil:
        """Merge a phrase's children and then its records. The cursors `inside` it stand after its key."""
        cdef u32 least
        while True:
            least = CLOSE
            for cursor in self.inside[depth]:
                least = min(least, cursor.at[0])
            if least == CLOSE:
                return self.close(self.inside[depth], depth, key)
            self.inside[depth + 1].clear()
            for cursor in self.inside[depth]:
                if cursor.at[0] == least:
                    cursor.at += 1
                    self.inside[depth + 1].push_back(cursor)
            self.visit(depth + 1, least)

    cdef int close(self, vector[CursorPointer]& cursors, i32 depth, u32 key) except -1 nogil:
        cdef u32 _record, count
        self.found.clear()
        for cursor in cursors:
            count = cursor.at[1]
            cursor.at += 2
            for _record in range(count):
                self.found.push_back(Found(<const Record*>cursor.at, cursor.part_start))
                cursor.at += words_of((<const Record*>cursor.at).link_count)
        self.nodes[0] = Node(key, depth, 0, 0)
        if not self.found.empty():
            self.tally.add_pairs(self.found, self.nodes, self.pairs, self.uses)
        self.pairs += self.nodes.pairs
        self.uses += self.nodes.pairs
        self.nodes += 1
        return 0


def merge_runs(runs, part_starts, i32 max_length, bint by_source, u32 bucket_count):
    """As bytes, the Nodes and the Pairs; the Uses in buckets by target phrase, with the buckets' offsets; the pools of
    link sets and orientation sets; and how many pairs occur 0, 1, ... TOP_COUNT times or more."""
    cdef vector[Cursor] cursors
    cdef const u32[::1] run
    for run, start in zip(runs, part_starts):
        if run.shape[0]:
            cursors.push_back(Cursor(&run[0], &run[0] + run.shape[0], start))
    cdef size_t words = sum(map(len, runs)), most = words // words_of(1) + 1
    cdef u8[::1] nodes = np.empty((words // 3 + 1) * sizeof(Node), np.uint8)
    cdef u8[::1] pairs = np.empty(most * sizeof(Pair), np.uint8), uses = np.empty(most * sizeof(Use), np.uint8)
    cdef _Merge merge = _Merge()
    merge.tally, merge.nodes, merge.pairs = Tally(by_source), <Node*>&nodes[0], <Pair*>&pairs[0]
    merge.uses = <Use*>&uses[0]
    merge.inside.resize(max_length + 2)
    with nogil:
        merge.run(cursors)
    cdef size_t n, count = merge.uses - <Use*>&uses[0]
    cdef i64[::1] by_count = np.zeros(TOP_COUNT + 1, np.int64)
    for n in range(count):
        by_count[min((<Use*>&uses[0])[n].count, <u32>TOP_COUNT)] += 1
    return (
        nodes.base[: <u8*>merge.nodes - &nodes[0]],
        pairs.base[: count * sizeof(Pair)],
        in_buckets(<Use*>&uses[0], <Pair*>&pairs[0], count, bucket_count),
        merge.tally.link_sets.arrays(),
        merge.tally.orientation_sets.arrays(),
        by_count.base,
    )


cdef inline u32 bucket_of(u64 target, u32 count) noexcept nogil:
    return (target >> 32) * count >> 32


cdef in_buckets(const Use* uses, Pair* pairs, size_t count, u32 bucket_count):
    cdef u8[::1] grouped = np.empty((count + 1) * sizeof(Use), np.uint8)
    cdef i64[::1] offsets = np.zeros(bucket_count + 2, np.int64)
    cdef size_t n
    cdef i64* place
    with nogil:
        for n in range(count):
            offsets[bucket_of(uses[n].target, bucket_count) + 2] += 1
        for n in range(bucket_count):
            offsets[n + 2] += offsets[n + 1]
        for n in range(count):
            place = &offsets[bucket_of(uses[n].target, bucket_count) + 1]
            (<Use*>&grouped[0])[place[0]], pairs[n].use = uses[n], place[0]
            place[0] += 1
    return grouped.base[: count * sizeof(Use)], offsets.base[: bucket_count + 1] * sizeof(Use)
