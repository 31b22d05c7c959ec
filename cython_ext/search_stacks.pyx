"""The search over stacks: one for each number of translated source words."""

from libc.math cimport INFINITY

from smt._ext.decode_chart cimport future_of
from smt._ext.decode_feature cimport anticipate
from smt._ext.decode_types cimport WINDOW, Coverage, Span, Step, covering, same_group
from smt._ext.widths cimport lowest_bit, u64

LONGEST_JUMP = WINDOW


cdef class Search:
    def __init__(self, Strategy strategy not None, i32 distortion_limit):
        if not 0 <= distortion_limit <= WINDOW:
            raise ValueError("the distortion limit is out of range")
        self.strategy, self.distortion_limit, self.arena = strategy, distortion_limit, Arena()

    cdef int run(self, Chart chart, Stack* stack) except -1 nogil:
        cdef i32 covered, first, end, ring = 1
        self.arena.reset()
        self.strategy.beam.sentence_length = chart.length
        chart.estimate(self.distortion_limit)
        self.strategy.survey_chart(chart)
        for first in range(chart.length):
            if not chart.spans[first].empty():
                ring = max(ring, chart.spans[first].back().end - first)
        self.edges.resize(max(<size_t>ring, self.edges.size()))
        self.priorities.assign(self.edges.size(), -INFINITY)
        for first in range(<i32>self.edges.size()):
            self.edges[first].clear()

        for covered in range(chart.length):
            self.strategy.survey_stack(stack[0])
            first = 0
            for end in range(1, stack.count + 1):
                if end == stack.count or not same_group(stack.hypotheses + first, stack.hypotheses + end):
                    self.branch(chart, stack.hypotheses + first, end - first, covered)
                    first = end
            ring = (covered + 1) % self.edges.size()
            self.strategy.beam.clear()
            self.strategy.fill(self.edges[ring])
            self.edges[ring].clear()
            self.priorities[ring] = -INFINITY
            self.strategy.beam.finish(self.arena, stack)
        return 0

    cdef int branch(self, Chart chart, const Hypothesis* group, i32 count, i32 covered) except -1 nogil:
        """Make an edge for each span that the group may take: one within the distortion limit of its last word, from
        whose end the first gap is within the limit too."""
        cdef Coverage before = group.coverage
        cdef i32 start, stop, ring, size = self.edges.size(), base = covered % size, limit = self.distortion_limit
        cdef i32 last_start = min(chart.length - 1, group.best.end + limit, before.gap + max(limit - 1, 0))
        cdef const Span* span
        cdef size_t s
        cdef u64 ahead
        cdef Step step
        cdef Edge edge
        step.previous = edge.hypotheses = group
        edge.count = count
        for start in range(max(before.gap, group.best.end - limit), last_start + 1):
            ahead = before.ahead >> (start - before.gap)
            stop = start + lowest_bit(ahead) if ahead else chart.length
            if start > before.gap:
                stop = min(stop, before.gap + limit)
            for s in range(chart.spans[start].size()):
                span = &chart.spans[start][s]
                if span.end > stop:
                    break
                step.option, step.start, step.end = span.options.items[0], start, span.end
                step.coverage = edge.coverage = covering(before, start, span.end)
                step.completes = step.coverage.gap == chart.length
                edge.span = span
                edge.future = future_of(chart, edge.coverage)
                edge.bonus = edge.future + anticipate(self.strategy.scorer, &step)
                edge.priority = group.best.score + edge.bonus + step.option.estimate
                ring = base + span.end - start
                ring -= size if ring >= size else 0
                if edge.priority >= self.priorities[ring] - self.strategy.beam.threshold:
                    self.priorities[ring] = max(self.priorities[ring], edge.priority)
                    self.edges[ring].push_back(edge)
        return 0
