"""Stack search that screens every pair of hypothesis and option cheaply, and scores only those that may stay.

Cube pruning finds a good junction only by walking to it through worse ones. Here the language model says where the
good ones can be: an option gains from its context only if its first word has been seen after the hypothesis's last.
"""

from libc.math cimport INFINITY
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from smt._ext.decode_arena cimport take
from smt._ext.decode_chart cimport Chart
from smt._ext.decode_feature cimport Scorer
from smt._ext.decode_types cimport Edge, Hypothesis, Option, Span
from smt._ext.feature_ngram cimport Junction, NgramFeature, NgramNote, fetch_junction, junction_of, relief
from smt._ext.lanes cimport first_64_above
from smt._ext.ngram_query cimport UNKNOWN_TOKEN, fetch_successor, is_successor, shorter_state
from smt._ext.search_beam cimport Beam, Stack, Strategy, combine
from smt._ext.search_queue cimport Queue, dequeue, enqueue, queue_key, top_priority
from smt._ext.widths cimport i32, lowest_bit, mix, u32, u64

cdef enum:
    WIDTH = 32
    SEQUEL_BITS = 13

# The share of an option's first word's cost, and of its second's, that a known context may save.
cdef float FIRST_HOPE = 0.5
cdef float LATER_HOPE = 0.2
# What the other features may add to a guess, as a share of the threshold: after a jump, and otherwise.
cdef float JUMP_SLACK = 0.15
cdef float SLACK = 0.02

cdef struct Block:
    # Up to WIDTH options of a span. Bit n of a mask stands for the nth.
    float cold[WIDTH]       # its estimate after a word that it has never followed, before backing off
    float hoped[WIDTH]      # and at best after another
    i32 tokens[WIDTH]       # its first
    const NgramNote* notes[WIDTH]
    Option** options
    u64 digest              # of the tokens
    u32 empty               # the options without words, which leave the state as it is
    float ceiling           # the highest `hoped` here and in the span's later blocks
    Block* next

cdef struct Sequels:
    # Which first tokens of a block have been seen after a word, as far as that has been asked.
    u64 key
    u32 asked
    u32 seen

cdef struct Leads:
    # By option: how far `cold` lies above the best result that forgot its context. A worse one only recombines.
    float values[WIDTH]


cdef class Screening(Strategy):
    cdef NgramFeature guide
    cdef vector[u64] order        # the edges' queue keys, inverted and sorted
    cdef vector[Sequels] sequels  # the latest ones, by hash
    cdef vector[Leads] leads      # of each block of each edge, in that order
    cdef Queue worst              # the best members' outlooks, negated

    def __init__(self, Scorer scorer, Beam beam, NgramFeature guide not None):
        super().__init__(scorer, beam)
        self.guide = guide
        self.sequels.resize(1 << SEQUEL_BITS)

    cdef int survey_chart(self, Chart chart) except -1 nogil:
        cdef i32 start, first
        cdef size_t s
        cdef Span* span
        cdef Block* block
        for start in range(chart.length):
            for s in range(chart.spans[start].size()):
                span = &chart.spans[start][s]
                for first in range((span.options.count - 1) // WIDTH, -1, -1):
                    block = <Block*>take(chart.arena, sizeof(Block))
                    block.options, block.next = span.options.items + first * WIDTH, <Block*>span.note
                    self.describe(block, min(span.options.count - first * WIDTH, <i32>WIDTH))
                    span.note = block
        return 0

    cdef void describe(self, Block* block, i32 count) noexcept nogil:
        cdef const NgramNote* note
        cdef float first, weight = max(self.guide.weights[0], 0)
        cdef i32 n
        block.digest, block.empty, block.ceiling = count, 0, block.next.ceiling if block.next else -INFINITY
        for n in range(count):
            note = block.notes[n] = <NgramNote*>block.options[n].notes[self.guide.slot]
            block.hoped[n] = block.cold[n] = block.options[n].estimate - self.guide.weights[0] * relief(note)
            block.tokens[n] = note.words[0].token if note.count else UNKNOWN_TOKEN
            if note.count:
                first = note.alone - note.words[0].rest
                block.hoped[n] -= weight * FIRST_HOPE * first
                block.hoped[n] -= weight * LATER_HOPE * (note.words[0].rest - note.words[note.count > 1].rest)
            block.empty |= <u32>(not note.count) << n
            block.digest = mix(block.digest + 1, block.tokens[n])
            block.ceiling = max(block.ceiling, block.hoped[n])
        for n in range(count, WIDTH):
            block.hoped[n] = block.cold[n] = -INFINITY

    cdef void survey_stack(self, Stack stack) noexcept nogil:
        """Note the state of each hypothesis's last word alone, and what backing off all the way scores."""
        cdef Hypothesis* hypothesis
        cdef i32 h, state
        for h in range(stack.count):
            hypothesis = stack.hypotheses + h
            hypothesis.note_state, hypothesis.note_score, state = 0, 0, hypothesis.states[self.guide.state_slot]
            while state:
                hypothesis.note_state = state
                hypothesis.note_score += self.guide.weights[0] * self.guide.index.contexts[state].backoff
                state = shorter_state(&self.guide.index, state)

    cdef int fill(self, vector[Edge]& edges) except -1 nogil:
        """Every edge's best hypothesis goes first, which raises the floor soonest."""
        cdef size_t e, blocks = 0
        cdef const Edge* edge
        cdef Leads* leads
        cdef i32 h, first, end
        self.order.resize(edges.size())
        for e in range(edges.size()):
            self.order[e] = ~queue_key(edges[e].priority, e)
            blocks += blocks_of(edges[e].span)
        sort(self.order.begin(), self.order.end())
        self.leads.resize(max(blocks, self.leads.size()))
        self.worst.clear()
        for first in range(2):
            leads = self.leads.data()
            for e in range(edges.size()):
                edge = &edges[<u32>self.order[e]]
                end = edge.count if first else 1
                for h in range(first, end):
                    if not self.screen(edge, edge.hypotheses + h, leads):
                        break
                leads += blocks_of(edge.span)
        return 0

    cdef inline int screen(self, const Edge* edge, const Hypothesis* previous, Leads* leads) except -1 nogil:
        """Try a hypothesis with the span's options. 0 if none has a hope."""
        cdef const Block* block = <Block*>edge.span.note
        cdef float slack = self.beam.threshold * (SLACK if previous.best.end == edge.span.start else JUMP_SLACK)
        cdef float base = previous.best.score + edge.bonus + slack
        cdef i32 n
        if previous == edge.hypotheses:
            for n in range(blocks_of(edge.span) * WIDTH):
                (<float*>leads)[n] = INFINITY
        while block != NULL and base + block.ceiling >= self.beam.floor:
            self.screen_block(edge, previous, block, leads.values, base)
            block, leads = block.next, leads + 1
        return block != edge.span.note

    cdef inline int screen_block(
        self, const Edge* edge, const Hypothesis* previous, const Block* block, float* leads, float base
    ) except -1 nogil:
        cdef i32 n, state = previous.states[self.guide.state_slot]
        cdef float cold_base = base + previous.note_score, gain
        cdef u32 cold = first_64_above(block.cold, WIDTH, self.beam.floor - cold_base)
        cdef u32 left, warm = first_64_above(block.hoped, WIDTH, self.beam.floor - base) | cold
        cdef const Junction* junction
        cdef float* lead
        left = warm = warm & (self.seen_after(previous.note_state, block, warm) | block.empty)
        while left:
            n, left = lowest_bit(left), left & (left - 1)
            fetch_junction(self.guide, block.notes[n], state)
        left = cold & ~warm
        if not self.beam.keeps_rivals:
            left &= first_64_above(leads, WIDTH, -cold_base)
        while left:
            n, left = lowest_bit(left), left & (left - 1)
            self.offer(edge, previous, block, n, cold_base, leads + n)
        while warm:
            n, warm = lowest_bit(warm), warm & (warm - 1)
            junction = junction_of(self.guide, block.notes[n], state)
            gain = self.guide.weights[0] * (junction.score - block.notes[n].alone)
            lead = leads + n if junction.state == block.notes[n].final_state else NULL
            self.offer(edge, previous, block, n, base + gain, lead)
        return 0

    cdef inline u32 seen_after(self, i32 state, const Block* block, u32 wanted) noexcept nogil:
        cdef u64 key = mix(block.digest, state)
        cdef Sequels* sequels = &self.sequels[key >> (64 - SEQUEL_BITS)]
        cdef u32 left
        cdef i32 n
        if sequels.key != key:
            sequels[0] = Sequels(key, 0, 0)
        left = wanted = wanted & ~sequels.asked
        sequels.asked |= wanted
        while left:
            n, left = lowest_bit(left), left & (left - 1)
            wanted ^= <u32>(not fetch_successor(&self.guide.index, state, block.tokens[n])) << n
        while wanted:
            n, wanted = lowest_bit(wanted), wanted & (wanted - 1)
            sequels.seen |= <u32>is_successor(&self.guide.index, state, block.tokens[n]) << n
        return sequels.seen

    cdef inline int offer(
        self, const Edge* edge, const Hypothesis* previous, const Block* block, i32 n, float base, float* lead
    ) except -1 nogil:
        """`lead` is NULL if the result will remember the hypothesis's words."""
        cdef Hypothesis result
        cdef bint outdone = lead != NULL and not lead[0] > -base
        if not block.cold[n] > self.beam.floor - base or (outdone and not self.beam.keeps_rivals):
            return 0
        combine(self, edge, previous, block.options[n], &result)
        if outdone:
            return self.beam.add_rival(&result)
        if lead != NULL:
            lead[0] = min(lead[0], block.cold[n] - result.best.outlook)
        if self.beam.add(&result):
            enqueue(self.worst, -result.best.outlook, 0)
            if self.worst.size() > self.beam.size:
                dequeue(self.worst)
                self.beam.floor = max(self.beam.floor, -top_priority(self.worst))
        return 0


cdef inline i32 blocks_of(const Span* span) noexcept nogil:
    return (span.options.count + WIDTH - 1) // WIDTH
