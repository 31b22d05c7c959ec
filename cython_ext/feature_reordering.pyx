"""Lexicalised reordering: how likely each phrase pair is to keep its place beside the one before and the one after."""

from libc.string cimport memcmp, memcpy
from libcpp.vector cimport vector

from smt._ext.decode_arena cimport Arena, take
from smt._ext.decode_feature cimport Feature
from smt._ext.number_map cimport NumberMap, clear_map, numbered
from smt._ext.decode_table cimport Entries, Table
from smt._ext.decode_types cimport Option, Sentence, Step, is_covered
from smt._ext.widths cimport i32, i64, mix, u32, u64

cdef enum Move:
    MONOTONE, SWAP, LEFTWARD, RIGHTWARD

# The column of each Move within one direction's scores.
COLUMNS = {"msd": (0, 1, 2, 2), "mslr": (0, 1, 2, 3), "monotonicity": (0, 1, 1, 1), "leftright": (0, 1, 1, 0)}

cdef struct Note:
    float backward[4]   # weighted
    float forward[4]
    u32 forward_hash
    const float* row        # unweighted; NULL if the table lacks the pair, which then scores 0

cdef struct Block:
    # A stack of translated stretches of the source, in the order of their translation. Block 0 is the empty stack.
    i32 start
    i32 end
    i32 below


cdef inline Move move_between(i32 previous_start, i32 previous_end, i32 start, i32 end) noexcept nogil:
    if start >= previous_end:
        return MONOTONE if start == previous_end else RIGHTWARD
    return SWAP if end == previous_start else LEFTWARD


cdef class Reordering(Feature):
    """Word-based and phrase-based models, which differ only in training.

    A phrase's forward score depends on the next step. Its monotone one is charged at once and corrected then.
    """

    cdef Table table
    cdef const Sentence* sentence
    cdef i32 move_column[4]
    cdef i32 backward_first, forward_first  # each direction's first column, or -1
    cdef bint by_source_alone

    def __init__(self, i32 column, Table table not None, model):
        super().__init__(column)
        if table.orientations.shape[1] != model.columns:
            raise ValueError(f"{model} needs {model.columns} scores")
        self.table = table
        self.move_column = COLUMNS[model.orientations]
        self.backward_first = -1 if model.direction == "forward" else 0
        self.forward_first = {"backward": -1, "forward": 0, "bidirectional": model.columns // 2}[model.direction]
        self.by_source_alone = model.conditioned == "f"
        self.keeps_state = self.reads_context = self.anticipates = True

    cdef i32 begin(self, const Sentence* sentence) except -1 nogil:
        self.sentence = sentence
        return 0

    cdef const float* find_row(self, const Option* option, i32 start, i32 end) noexcept nogil:
        cdef i64 entry, node = 0
        cdef i32 word
        cdef Entries entries
        if option.table == <void*>self.table:
            return self.table.orientations_of(option.entry)
        for word in range(start, end):
            node = self.table.child(node, self.sentence.words + word, self.sentence.length)
            if node < 0:
                return NULL
        entries = self.table.entries(node)
        for entry in range(entries.first, entries.end):
            if self.by_source_alone or self.is_entry(option, entry):
                return self.table.orientations_of(entry)
        return NULL

    cdef bint is_entry(self, const Option* option, i64 entry) noexcept nogil:
        cdef const i32* words
        cdef size_t k, size = option.length * sizeof(i32)
        if self.table.target_length[entry] != option.length:
            return False
        for k in range(self.table.outputs.size()):
            words = self.table.target(entry, k)
            if words == NULL or memcmp(words, option.words + self.table.outputs[k] * option.length, size):
                return False
        return True

    cdef float weighted(self, const float* row, i32 first, i32 move) noexcept nogil:
        cdef i32 column = first + self.move_column[move]
        return self.weights[column] * row[column] if row != NULL and first >= 0 else 0

    cdef float prepare(self, Option* option, i32 start, i32 end, Arena arena) except? -1 nogil:
        cdef Note* note = <Note*>take(arena, sizeof(Note))
        cdef u64 digest = 1
        cdef u32 bits
        cdef i32 move
        note.row = self.find_row(option, start, end)
        for move in range(4):
            note.backward[move] = self.weighted(note.row, self.backward_first, move)
            note.forward[move] = self.weighted(note.row, self.forward_first, move)
            if note.row != NULL and self.forward_first >= 0:
                memcpy(&bits, note.row + self.forward_first + self.move_column[move], sizeof(u32))
                digest = mix(digest, bits)
        note.forward_hash = <u32>digest
        option.notes[self.slot] = note
        return note.backward[<i32>MONOTONE] + note.forward[<i32>MONOTONE]

    cdef float anticipate(self, const Step* step) except? -1 nogil:
        cdef const Note* note = <Note*>step.option.notes[self.slot]
        cdef i32 state
        return self.extend(step, &state, NULL) - note.backward[<i32>MONOTONE] - note.forward[<i32>MONOTONE]

    cdef float extend(self, const Step* step, i32* state, float* values) except? -1 nogil:
        cdef Move move = move_between(step.previous.best.start, step.previous.best.end, step.start, step.end)
        state[0] = <i32>fingerprint(self, step)
        return charge(self, step, move, move, values)


cdef inline u32 fingerprint(Reordering feature, const Step* step) noexcept nogil:
    """What the next step can notice of this one: its forward scores, and its start if a swap is still possible."""
    cdef u32 forward_hash = (<Note*>step.option.notes[feature.slot]).forward_hash
    return forward_hash if is_covered(step.coverage, step.start - 1) else forward_hash + <u32>step.start


cdef inline float charge(Reordering feature, const Step* step, Move back, Move forth, float* values) noexcept nogil:
    cdef const Note* note = <Note*>step.option.notes[feature.slot]
    cdef const Note* before
    cdef float score = note.backward[<i32>back] + (0 if step.completes else note.forward[<i32>MONOTONE])
    if values != NULL:
        record(note, feature.backward_first, feature.move_column[<i32>back], values)
    if step.previous.best.option != NULL:
        before = <Note*>step.previous.best.option.notes[feature.slot]
        score += before.forward[<i32>forth] - before.forward[<i32>MONOTONE]
        if values != NULL:
            record(before, feature.forward_first, feature.move_column[<i32>forth], values)
    return score


cdef inline void record(const Note* note, i32 first, i32 column, float* values) noexcept nogil:
    if note.row != NULL and first >= 0:
        values[first + column] += note.row[first + column]


cdef struct Memory:
    i32 blocks
    u32 fingerprint


cdef class HierarchicalReordering(Reordering):
    """Orientation towards the largest block that the phrases so far can form (Galley and Manning 2008).

    A state numbers a Memory: a stack of blocks, and the fingerprint that the plain model keeps.
    """

    cdef vector[Block] blocks
    cdef vector[Memory] memories
    cdef NumberMap block_ids, memory_ids

    cdef i32 begin(self, const Sentence* sentence) except -1 nogil:
        clear_map(&self.block_ids)
        clear_map(&self.memory_ids)
        self.blocks.assign(1, Block(0, 0, 0))
        self.memories.assign(1, Memory(0, 0))
        return Reordering.begin(self, sentence)

    cdef i32 push(self, i32 top, i32 start, i32 end) except -1 nogil:
        """The stack `top` with a span on it, merged with every block that it comes to touch."""
        while top and (self.blocks[top].end == start or self.blocks[top].start == end):
            start, end = min(start, self.blocks[top].start), max(end, self.blocks[top].end)
            top = self.blocks[top].below
        cdef i32 number = numbered(&self.block_ids, mix(mix(1, <u64>start << 32 | <u32>end), top), self.blocks.size())
        if <size_t>number == self.blocks.size():
            self.blocks.push_back(Block(start, end, top))
        return number

    cdef float anticipate(self, const Step* step) except? -1 nogil:
        cdef const Note* note = <Note*>step.option.notes[self.slot]
        return self.score_moves(step, NULL) - note.backward[<i32>MONOTONE] - note.forward[<i32>MONOTONE]

    cdef float score_moves(self, const Step* step, float* values) noexcept nogil:
        cdef Block top = self.blocks[self.memories[step.previous.states[self.state_slot]].blocks]
        cdef i32 start = step.previous.best.start, end = step.previous.best.end
        cdef Move forth = move_between(start, end, step.start, step.end)
        # Later phrases may yet fill the gap beside the previous one, so a jump over such a gap counts as adjacent.
        if forth == RIGHTWARD and not is_covered(step.coverage, end):
            forth = MONOTONE
        elif forth == LEFTWARD and not is_covered(step.coverage, start - 1):
            forth = SWAP
        return charge(self, step, move_between(top.start, top.end, step.start, step.end), forth, values)

    cdef float extend(self, const Step* step, i32* state, float* values) except? -1 nogil:
        cdef i32 top = self.push(self.memories[step.previous.states[self.state_slot]].blocks, step.start, step.end)
        cdef Memory memory = Memory(top, fingerprint(self, step))
        state[0] = numbered(&self.memory_ids, <u64>top << 32 | memory.fingerprint, self.memories.size())
        if <size_t>state[0] == self.memories.size():
            self.memories.push_back(memory)
        return self.score_moves(step, values)
