"""Cube pruning (Huang and Chiang 2007): walk each edge's grid of hypotheses and options from its best corner."""

from libcpp.vector cimport vector

from smt._ext.decode_types cimport Edge, Hypothesis
from smt._ext.search_beam cimport Strategy, combine
from smt._ext.search_queue cimport Queue, dequeue, enqueue
from smt._ext.widths cimport i32

# Context can lift a corner well above its estimate, so an edge queues this share of the threshold higher.
cdef float HOPE = 0.3

cdef struct Cell:
    Hypothesis result
    const Edge* edge
    i32 row      # the hypothesis
    i32 column   # the option


cdef class CubePruning(Strategy):
    """Queue numbers below `edge_count` are edges, whose corner is scored only once their estimate comes to the top."""

    cdef vector[Cell] cells
    cdef size_t cell_count
    cdef Queue queue
    cdef i32 edge_count

    cdef int fill(self, vector[Edge]& edges) except -1 nogil:
        cdef size_t pops = 0
        cdef const Edge* edge
        cdef Cell* cell
        cdef i32 number, row, column
        cdef float hope = HOPE * self.beam.threshold
        self.cell_count = 0
        self.edge_count = edges.size()
        self.queue.clear()
        for number in range(self.edge_count):
            enqueue(self.queue, edges[number].priority + hope, number)
        while pops < self.beam.size and not self.queue.empty():
            number = dequeue(self.queue)
            if number < self.edge_count:
                if edges[number].priority + hope < self.beam.floor:
                    break
                self.visit(&edges[number], 0, 0)
                continue
            cell = &self.cells[number - self.edge_count]
            if cell.result.best.outlook < self.beam.floor:
                break
            self.beam.add(&cell.result)
            pops += 1
            # Each cell has one parent: the cell to its left or, in the first column, the one above.
            edge, row, column = cell.edge, cell.row, cell.column
            if column + 1 < edge.span.options.count:
                self.visit(edge, row, column + 1)
            if column == 0 and row + 1 < edge.count:
                self.visit(edge, row + 1, 0)
        return 0

    cdef int visit(self, const Edge* edge, i32 row, i32 column) except -1 nogil:
        if self.cell_count == self.cells.size():
            self.cells.resize(2 * self.cell_count + 1)
        cdef Cell* cell = &self.cells[self.cell_count]
        combine(self, edge, edge.hypotheses + row, edge.span.options.items[column], &cell.result)
        if cell.result.best.outlook < self.beam.floor:
            return 0
        cell.edge, cell.row, cell.column = edge, row, column
        self.cell_count += 1
        return enqueue(self.queue, cell.result.best.outlook, self.edge_count + self.cell_count - 1)
