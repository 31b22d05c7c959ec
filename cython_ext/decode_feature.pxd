# What a feature function implements, and the set of them that scores for the search.

from cpython.ref cimport PyObject
from libcpp.vector cimport vector

from smt._ext.decode_arena cimport Arena
from smt._ext.decode_types cimport Hypothesis, Option, Sentence, Step
from smt._ext.widths cimport i32


cdef class Feature:
    # One instance serves one thread. Every method has a default that does nothing, and all returned scores are
    # weighted. Over a whole translation, what `extend` returns must add up to weights . (what it adds to `values`);
    # on the way it may charge early what it expects to charge later, which helps pruning.
    cdef i32 column              # its first column among the feature values
    cdef i32 slot                # its place in Option.notes
    cdef i32 state_slot          # its place in Hypothesis.states
    cdef const float* weights    # its own
    cdef bint keeps_state        # set by the subclass: `extend` reads and writes a state
    cdef bint reads_context      # set by the subclass: `extend` is called
    cdef bint anticipates        # set by the subclass: `anticipate` is called

    # A new sentence begins; gives the state of the empty hypothesis.
    cdef i32 begin(self, const Sentence* sentence) except -1 nogil
    # Set the option's values, and guess at its score in context. This ranks options, which may still lack factors.
    cdef float appraise(self, Option* option) except? -1 nogil
    # The same for a whole option that will enter the search, with notes taken from `arena`. The result may depend on
    # the words from `start` to `end`, but not on where they stand.
    cdef float prepare(self, Option* option, i32 start, i32 end, Arena arena) except? -1 nogil
    # Cheaply, by how much `extend` will differ from the guess of `prepare`.
    cdef float anticipate(self, const Step* step) except? -1 nogil
    # Score a step and write the new state. Its own values are added to `values` unless that is NULL.
    cdef float extend(self, const Step* step, i32* state, float* values) except? -1 nogil


cdef class Scorer:
    cdef list features
    cdef vector[PyObject*] every, contextual, anticipating
    cdef vector[float] weights
    cdef i32 target_factors
    cdef i32 state_count

    cdef int begin(self, const Sentence* sentence, Hypothesis* empty) except -1 nogil
    # An option whose values are 0 and whose words are NO_WORD.
    cdef Option* new_option(self, i32 length, Arena arena) except NULL nogil
    cdef Option* copy_option(self, const Option* option, Arena arena) except NULL nogil
    cdef float weigh(self, const float* values) noexcept nogil
    # Set an option's estimate for ranking, or make it ready for the search.
    cdef int appraise(self, Option* option) except -1 nogil
    cdef int prepare(self, Option* option, i32 start, i32 end, Arena arena) except -1 nogil
    # Add all that a step contributes to a translation's feature values.
    cdef int explain(self, const Step* step, float* values) except -1 nogil


cdef inline float anticipate(Scorer scorer, const Step* step) except? -1 nogil:
    cdef float total = 0
    cdef size_t i
    for i in range(scorer.anticipating.size()):
        total += (<Feature>scorer.anticipating[i]).anticipate(step)
    return total


cdef inline int expand(Scorer scorer, const Step* step, float future, Hypothesis* result) except -1 nogil:
    """The one expansion step of every search."""
    cdef float gain = step.option.score
    cdef size_t i
    for i in range(scorer.contextual.size()):
        gain += (<Feature>scorer.contextual[i]).extend(
            step, result.states + (<Feature>scorer.contextual[i]).state_slot, NULL
        )
    result.best.previous = step.previous
    result.best.option = step.option
    result.best.start = step.start
    result.best.end = step.end
    result.best.score = step.previous.best.score + gain
    result.best.outlook = result.best.score + future
    result.coverage = step.coverage
    return 0
