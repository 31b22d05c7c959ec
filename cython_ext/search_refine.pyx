"""Search by refining language-model state (Heafield, Kayser and Manning 2014).

All the hypotheses that may take a span form one set, and the span's options another. A pair of sets is scored by the
words that each set's members share at the boundary, and the best pair is split until it is one hypothesis and one
option. So a bad junction is found once, not once for each coverage and each continuation.
"""

from libcpp.vector cimport vector

from smt._ext.decode_arena cimport Arena, take
from smt._ext.decode_feature cimport Scorer
from smt._ext.decode_types cimport Edge, Hypothesis, Option, Span
from smt._ext.feature_ngram cimport NgramFeature, NgramNote
from smt._ext.ngram_query cimport shorter_state
from smt._ext.search_beam cimport Beam, Strategy, combine
from smt._ext.search_queue cimport Queue, dequeue, enqueue
from smt._ext.widths cimport i32

cdef struct Item:
    const void* member   # a Hypothesis or an Option
    const Edge* edge     # the hypothesis's; NULL for an option
    float score
    i32 key              # scratch, for splitting

cdef struct Node:
    Item* items          # the best comes first
    i32 count
    i32 depth            # how many boundary words the items are known to share
    Item best
    Node* like_best      # once split: the items that share one more word with the best,
    Node* others         # and the rest

cdef struct Pair:
    Node* hypotheses     # NULL until the span first comes to the top
    Node* options
    float gain           # what the language model adds for the shared words
    float score

cdef struct Bundle:
    const Span* span
    i32 last_edge
    i32 hypothesis_count
    float priority


cdef class StateRefinement(Strategy):
    cdef NgramFeature guide
    cdef Arena arena
    cdef vector[Bundle] bundles   # the edges by span; pair n starts as bundle n
    cdef vector[i32] earlier_edge
    cdef vector[Pair] pairs
    cdef Queue queue

    def __init__(self, Scorer scorer, Beam beam, NgramFeature guide not None):
        super().__init__(scorer, beam)
        self.guide, self.arena = guide, Arena()

    cdef int fill(self, vector[Edge]& edges) except -1 nogil:
        cdef size_t pops = 0
        cdef Hypothesis result
        cdef Pair pair
        cdef i32 number
        self.bundle(edges)
        while pops < self.beam.size and not self.queue.empty():
            number = dequeue(self.queue)
            pair = self.pairs[number]
            if pair.score < self.beam.floor:
                break
            if pair.hypotheses == NULL:
                self.open(&self.bundles[number], edges, &pair)
            if pair.hypotheses.count == 1 and pair.options.count == 1:
                combine(
                    self, pair.hypotheses.best.edge, <Hypothesis*>pair.hypotheses.best.member,
                    <Option*>pair.options.best.member, &result,
                )
                self.beam.add(&result)
                pops += 1
            elif pair.options.count == 1 or (pair.hypotheses.count > 1 and pair.hypotheses.depth <= pair.options.depth):
                self.split(pair.hypotheses)
                self.offer(pair.hypotheses.others, pair.options, &pair.gain)
                self.offer(pair.hypotheses.like_best, pair.options, NULL)
            else:
                self.split(pair.options)
                self.offer(pair.hypotheses, pair.options.others, &pair.gain)
                self.offer(pair.hypotheses, pair.options.like_best, NULL)
        return 0

    cdef int bundle(self, vector[Edge]& edges) except -1 nogil:
        cdef size_t e, b
        self.arena.reset()
        self.bundles.clear()
        self.pairs.clear()
        self.queue.clear()
        self.earlier_edge.resize(edges.size())
        for e in range(edges.size()):
            b = self.bundles.size()
            while b and self.bundles[b - 1].span != edges[e].span:
                b -= 1
            if b == 0:
                self.bundles.push_back(Bundle(edges[e].span, -1, 0, edges[e].priority))
                b = self.bundles.size()
            self.earlier_edge[e], self.bundles[b - 1].last_edge = self.bundles[b - 1].last_edge, e
            self.bundles[b - 1].hypothesis_count += edges[e].count
            self.bundles[b - 1].priority = max(self.bundles[b - 1].priority, edges[e].priority)
        for b in range(self.bundles.size()):
            self.pairs.push_back(Pair(NULL, NULL, 0, self.bundles[b].priority))
            enqueue(self.queue, self.bundles[b].priority, b)
        return 0

    cdef int open(self, const Bundle* bundle, vector[Edge]& edges, Pair* pair) except -1 nogil:
        cdef Item* items = <Item*>take(self.arena, bundle.hypothesis_count * sizeof(Item))
        cdef i32 i, count = 0, e = bundle.last_edge
        while e >= 0:
            for i in range(edges[e].count):
                items[count] = Item(
                    edges[e].hypotheses + i, &edges[e], edges[e].hypotheses[i].best.score + edges[e].bonus, 0
                )
                count += 1
            e = self.earlier_edge[e]
        pair.hypotheses = self.new_node(items, count, 0)
        count = bundle.span.options.count
        items = <Item*>take(self.arena, count * sizeof(Item))
        for i in range(count):
            items[i] = Item(bundle.span.options.items[i], NULL, bundle.span.options.items[i].estimate, 0)
        pair.options = self.new_node(items, count, 0)
        return 0

    cdef Node* new_node(self, Item* items, i32 count, i32 depth) except NULL nogil:
        cdef Node* node = <Node*>take(self.arena, sizeof(Node))
        cdef i32 i, best = 0
        for i in range(1, count):
            if items[i].score > items[best].score:
                best = i
        items[0], items[best] = items[best], items[0]
        node[0] = Node(items, count, depth if count > 1 else self.guide.index.order, items[0], NULL, NULL)
        return node

    cdef i32 boundary(self, const Item* item, i32 depth) noexcept nogil:
        """A hypothesis's state cut to `depth` words, or an option's word number `depth`."""
        cdef const NgramNote* note
        cdef i32 state
        if item.edge == NULL:
            note = <NgramNote*>(<Option*>item.member).notes[self.guide.slot]
            return note.words[depth - 1].token if depth <= note.count else -1
        state = (<Hypothesis*>item.member).states[self.guide.state_slot]
        while state and state >= self.guide.index.longer_than[depth]:
            state = shorter_state(&self.guide.index, state)
        return state

    cdef int split(self, Node* node) except -1 nogil:
        cdef i32 i, key, alike = 1, depth = node.depth + 1
        if node.like_best != NULL:
            return 0
        if depth < self.guide.index.order:
            key = self.boundary(node.items, depth)
            for i in range(1, node.count):
                if self.boundary(node.items + i, depth) == key:
                    node.items[alike], node.items[i] = node.items[i], node.items[alike]
                    alike += 1
        node.like_best = self.new_node(node.items, alike, depth)
        if alike < node.count:
            node.others = self.new_node(node.items + alike, node.count - alike, node.depth)
        return 0

    cdef int offer(self, Node* hypotheses, Node* options, const float* known_gain) except -1 nogil:
        cdef float gain
        if hypotheses == NULL or options == NULL:
            return 0
        if known_gain != NULL and hypotheses.count > 1 and options.count > 1:
            gain = known_gain[0]
        else:
            gain = self.guide.context_gain(
                self.boundary(&hypotheses.best, hypotheses.depth), <Option*>options.best.member, options.depth
            )
        self.pairs.push_back(Pair(hypotheses, options, gain, hypotheses.best.score + options.best.score + gain))
        return enqueue(self.queue, self.pairs.back().score, self.pairs.size() - 1)
