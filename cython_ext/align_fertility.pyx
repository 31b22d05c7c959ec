"""IBM Models 3 and 4 (Brown et al. 1993).

Their sums over alignments have no shortcut. So each climbs from a simpler model's best alignment to one that no move of
a word and no swap of two improves, and sums over that alignment and its neighbours. A *cept* is the generated words of
one given word. The probability is a product over cepts, so a neighbour is scored from the few that it touches.
"""

from libc.math cimport exp, log
from libc.string cimport memset

from smt._ext.align_model cimport Grid, Model, bin_width, likeliest, position_column, position_row
from smt._ext.widths cimport i32

cdef enum:
    FERTILITIES = 10
    REACH = 30
    OFFSETS = 2 * REACH + 1

FERTILITY_COUNT, OFFSET_COUNT = FERTILITIES, OFFSETS
cdef double LEAST_GAIN = 1e-9
cdef double LOG_EXCESS = -5  # for each word of a cept beyond the highest fertility, which stands for them all


cdef struct Alignment:
    Grid* grid
    i32* link       # by generated position: the given one
    i32* following  # by generated position: the next word of its cept, or 0
    i32* first      # by given position: the first word of its cept, or 0
    i32* fertility  # by given position

cdef struct Change:
    # `word` leaves the cept `old` for `new`. In a swap `other` goes the opposite way; in a move it is 0.
    i32 word
    i32 other
    i32 old
    i32 new


cdef inline void attach(Alignment* a, i32 j, i32 i) noexcept nogil:
    cdef i32* slot = a.first + i
    while 0 < slot[0] < j:
        slot = a.following + slot[0]
    a.following[j], slot[0], a.link[j] = slot[0], j, i
    a.fertility[i] += 1


cdef inline void move(Alignment* a, i32 j, i32 i) noexcept nogil:
    cdef i32* slot = a.first + a.link[j]
    while slot[0] != j:
        slot = a.following + slot[0]
    slot[0] = a.following[j]
    a.fertility[a.link[j]] -= 1
    attach(a, j, i)


cdef inline void apply(Alignment* a, Change change, bint undo) noexcept nogil:
    move(a, change.word, change.old if undo else change.new)
    if change.other:
        move(a, change.other, change.new if undo else change.old)


cdef void take_likeliest_links(Alignment* a, Grid* grid) noexcept nogil:
    """Start from the posteriors in `grid`. The empty word may explain at most half of the words."""
    cdef i32 i, j
    a.grid, a.link = grid, <i32*>grid.scratch
    a.following = a.link + grid.rows + 1
    a.first = a.following + grid.rows + 1
    a.fertility = a.first + grid.columns + 1
    memset(a.first, 0, 2 * (grid.columns + 1) * sizeof(i32))
    for j in range(1, grid.rows + 1):
        i = likeliest(grid.posterior + j * grid.stride, 2 * (a.fertility[0] + 1) > grid.rows, grid.columns)
        attach(a, j, i)


cdef class Model3(Model):
    """`scores` holds logarithms: of p0 and p1, of FERTILITY_COUNT fertilities for each of `words`, and of distortions.

    Later word ids use the last of `words`. Model 3's distortions have the shape POSITION_TABLE. A neighbour is passed
    over if its word probabilities are under `least` times as high. While `trained` is false, it only counts the best
    alignment of `start`.
    """

    cdef Model start
    cdef const double[::1] scores
    cdef Py_ssize_t words, distortions
    cdef double least
    cdef bint trained

    def __init__(self, Model start, const double[::1] scores, Py_ssize_t words, double least, bint trained):
        self.start, self.scores, self.words, self.least, self.trained = start, scores, words, least, trained
        self.size, self.distortions = len(scores), 2 + words * FERTILITIES

    cdef inline double use(self, Alignment* a, Py_ssize_t parameter, double weight) noexcept nogil:
        """Every method with a `weight` returns a log-probability, and counts the parameters in it that many times."""
        if weight:
            a.grid.counts[parameter] += weight
        return self.scores[parameter]

    cdef double placement(self, Alignment* a, i32 i, double weight) noexcept nogil:
        cdef Py_ssize_t rows = a.grid.rows, row = self.distortions + position_row(rows, i, a.grid.columns), column
        cdef double score = 0, orders = 1
        cdef i32 j = a.first[i], placed = 0
        while j:
            column, placed = position_column(j, rows), placed + 1
            score += self.use(a, row + column, weight)
            orders *= <double>placed / bin_width(column, rows)
            if orders > 1e100:
                score, orders = score + log(orders), 1
            j = a.following[j]
        return score if orders == 1 else score + log(orders)

    cdef double empty_cept(self, Alignment* a, double weight) noexcept nogil:
        cdef Py_ssize_t k, inserted = a.fertility[0], real = a.grid.rows - inserted
        cdef double score = 0
        for k in range(inserted):
            score += log(<double>(real - k) / (k + 1))
        score += (real - inserted) * self.use(a, 0, weight * (real - inserted))
        return score + inserted * self.use(a, 1, weight * inserted)

    cdef double cept(self, Alignment* a, i32 i, double weight) noexcept nogil:
        if i == 0:
            return self.empty_cept(a, weight)
        cdef Py_ssize_t word = min(a.grid.given[i], self.words - 1), fertility = min(a.fertility[i], FERTILITIES - 1)
        cdef double score = self.use(a, 2 + word * FERTILITIES + fertility, weight)
        return score + (a.fertility[i] - fertility) * LOG_EXCESS + self.placement(a, i, weight)

    cdef double touched(self, Alignment* a, Change change, double weight) noexcept nogil:
        """The cepts whose probability `change` can alter."""
        return self.cept(a, change.old, weight) + self.cept(a, change.new, weight)

    cdef double whole(self, Alignment* a, double weight) noexcept nogil:
        cdef double score = 0
        cdef i32 i, j
        for i in range(a.grid.columns + 1):
            score += self.cept(a, i, weight)
        for j in range(1, a.grid.rows + 1):
            score += log(<double>a.grid.emission[j * a.grid.stride + a.link[j]])
        return score

    cdef inline double odds(self, Alignment* a, Change change) noexcept nogil:
        """The probability after `change` over that before it; 0 if it is not worth trying."""
        cdef const float* row = a.grid.emission + change.word * a.grid.stride
        cdef double after = row[change.new], before = row[change.old]
        if change.other:
            row = a.grid.emission + change.other * a.grid.stride
            after, before = after * row[change.old], before * row[change.new]
        elif change.new == 0 and 2 * (a.fertility[0] + 1) > a.grid.rows:
            return 0
        if after < self.least * before or change.new == change.old:
            return 0
        cdef double gain = -self.touched(a, change, 0)
        apply(a, change, False)
        gain += self.touched(a, change, 0)
        apply(a, change, True)
        return after / before * exp(gain)

    cdef inline Change neighbour(self, Alignment* a, i32 j, i32 n) noexcept nogil:
        """Word j has columns + j changes: a move to each position, then a swap with each earlier word."""
        cdef i32 other = max(n - a.grid.columns, 0)
        return Change(j, other, a.link[j], a.link[other] if other else n)

    cdef void climb(self, Alignment* a) noexcept nogil:
        """Give each word in turn its best change, until a whole round finds none."""
        cdef i32 n, best, j = 0, settled = 0
        cdef double odds, best_odds
        while settled < a.grid.rows:
            j = j % a.grid.rows + 1
            best, best_odds = -1, 1 + LEAST_GAIN
            for n in range(a.grid.columns + j):
                odds = self.odds(a, self.neighbour(a, j, n))
                if odds > best_odds:
                    best, best_odds = n, odds
            settled = settled + 1 if best < 0 else 0
            if best >= 0:
                apply(a, self.neighbour(a, j, best), False)

    cdef double weigh_neighbours(self, Alignment* a) noexcept nogil:
        """Fill the posteriors, and return the neighbourhood's probability over that of its centre."""
        cdef Grid* grid = a.grid
        cdef Change change
        cdef double odds, mass = 1, elsewhere
        cdef i32 i, j, n
        memset(grid.posterior, 0, (grid.rows + 1) * grid.stride * sizeof(float))
        for j in range(1, grid.rows + 1):
            for n in range(grid.columns + j):
                change = self.neighbour(a, j, n)
                odds = self.odds(a, change)
                mass += odds
                grid.posterior[j * grid.stride + change.new] += odds
                grid.posterior[change.other * grid.stride + change.old] += odds
        for j in range(1, grid.rows + 1):
            elsewhere = 0
            for i in range(grid.columns + 1):
                grid.posterior[j * grid.stride + i] /= mass
                elsewhere += grid.posterior[j * grid.stride + i]
            grid.posterior[j * grid.stride + a.link[j]] = 1 - elsewhere
        return mass

    cdef void count_neighbours(self, Alignment* a, double mass) noexcept nogil:
        """Shift each neighbour's share of the counts from the centre's cepts to its own."""
        cdef Change change
        cdef double share
        cdef i32 j, n
        for j in range(1, a.grid.rows + 1):
            for n in range(a.grid.columns + j):
                change = self.neighbour(a, j, n)
                share = self.odds(a, change) / mass
                if share > self.least:
                    self.touched(a, change, -share)
                    apply(a, change, False)
                    self.touched(a, change, share)
                    apply(a, change, True)

    cdef double expect(self, Grid* grid) except? 1 nogil:
        cdef Alignment a
        cdef Grid uncounted = grid[0]
        cdef double mass = 1
        uncounted.counts = NULL
        self.start.expect(&uncounted)
        take_likeliest_links(&a, grid)
        if self.trained:
            self.climb(&a)
            mass = self.weigh_neighbours(&a)
            if grid.counts:
                self.count_neighbours(&a, mass)
        return self.whole(&a, grid.counts != NULL) + log(mass)


cdef class Model4(Model3):
    """Distortions have the shape (class_count + 1, class_count, OFFSET_COUNT); longer offsets count as the longest.

    The first word of a cept is placed from the centre of the cept before, given the class of that cept's given word and
    its own. Later words are placed from the word before, and have the last index in place of the first class.
    """

    cdef const i32[::1] given_classes, generated_classes
    cdef Py_ssize_t class_count

    def __init__(self, start, scores, words, least, trained, given_classes, generated_classes, class_count):
        super().__init__(start, scores, words, least, trained)
        self.given_classes, self.generated_classes, self.class_count = given_classes, generated_classes, class_count

    cdef double placement(self, Alignment* a, i32 i, double weight) noexcept nogil:
        cdef i32 before = i - 1, j = a.first[i]
        if not j:
            return 0
        while before and not a.fertility[before]:
            before -= 1
        cdef Py_ssize_t context = self.given_classes[a.grid.given[before]], origin = centre(a, before), row
        cdef double score = 0
        while j:
            row = context * self.class_count + self.generated_classes[a.grid.generated[j]]
            score += self.use(a, self.distortions + row * OFFSETS + REACH + max(-REACH, min(j - origin, REACH)), weight)
            context, origin, j = self.class_count, j, a.following[j]
        return score

    cdef double touched(self, Alignment* a, Change change, double weight) noexcept nogil:
        cdef double score = Model3.touched(self, a, change, weight)
        score += self.successor(a, change.old, change.new, weight)
        return score + self.successor(a, change.new, change.old, weight)

    cdef inline double successor(self, Alignment* a, i32 i, i32 other, double weight) noexcept nogil:
        """The placement of the next cept with words after `i`, unless the search meets `other`, which then owns it."""
        if i == 0:
            return 0
        for i in range(i + 1, a.grid.columns + 1):
            if i == other:
                break
            if a.fertility[i]:
                return self.placement(a, i, weight)
        return 0


cdef inline Py_ssize_t centre(const Alignment* a, i32 i) noexcept nogil:
    """The mean position of a cept, rounded up; 0 for the start of the sentence."""
    cdef Py_ssize_t positions = 0
    cdef i32 j = a.first[i]
    if i == 0:
        return 0
    while j:
        positions, j = positions + j, a.following[j]
    return (positions + a.fertility[i] - 1) // a.fertility[i]
