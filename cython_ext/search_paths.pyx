"""Lazy enumeration of a lattice's paths: each is a better one with one more detour."""

from smt._ext.search_queue cimport dequeue, enqueue


cdef class Paths:
    cdef int start(self, Stack complete) except -1 nogil:
        cdef i32 i
        self.detours.clear()
        self.queue.clear()
        self.current = -1
        for i in range(complete.count):
            self.offer(complete.hypotheses + i, -1, -1, complete.hypotheses[i].best.score)
        return 0

    cdef int offer(self, const Hypothesis* node, i32 rival, i32 parent, float score) except -1 nogil:
        self.detours.push_back(Detour(node, rival, parent, score))
        return enqueue(self.queue, score, self.detours.size() - 1)

    cdef int branch(self) except -1 nogil:
        """Offer the current path's next rival at its last detour, and a first rival at each node before that."""
        cdef Detour detour = self.detours[self.current]
        cdef const Hypothesis* node = detour.node
        cdef const Arc* taken
        if detour.rival >= 0:
            taken = node.rivals + detour.rival
            if detour.rival + 1 < node.rival_count:
                self.offer(node, detour.rival + 1, detour.parent, detour.score + (taken[1].score - taken.score))
            node = taken.previous
        while node != NULL:
            if node.rival_count:
                self.offer(node, 0, self.current, detour.score + (node.rivals[0].score - node.best.score))
            node = node.best.previous
        return 0

    cdef bint advance(self) except -1 nogil:
        cdef const Hypothesis* node
        cdef i32 detour
        if self.current >= 0:
            self.branch()
        if self.queue.empty():
            return False
        self.current = detour = dequeue(self.queue)
        self.score = self.detours[detour].score
        self.chain.clear()
        while self.detours[detour].parent >= 0:
            self.chain.push_back(detour)
            detour = self.detours[detour].parent
        node = self.detours[detour].node
        self.arcs.clear()
        while node.best.previous != NULL:
            if not self.chain.empty() and self.detours[self.chain.back()].node == node:
                self.arcs.push_back(node.rivals + self.detours[self.chain.back()].rival)
                self.chain.pop_back()
            else:
                self.arcs.push_back(&node.best)
            node = self.arcs.back().previous
        return True
