# The values that the parts of the decoder hand to each other. Spans are half-open: [start, end).

from smt._ext.widths cimport i32, i64, lowest_bit, u8, u32, u64

cdef enum:
    NO_WORD = -1      # a word that a vocabulary lacks, or a factor that no step has filled yet
    MAX_STATES = 10   # features that keep state
    WINDOW = 63       # the longest jump that a Coverage can record

cdef enum Origin:
    FROM_TABLE = 0
    FROM_UNKNOWN = 1
    FROM_CALLER = 2
    FROM_MEMORY = 3

cdef struct Sentence:
    i32 length
    const i32* words     # source factor f of word i is words[f * length + i]
    const i32* copies    # likewise, the target factors of word i if it is copied; NO_WORD in factor 0 drops it

cdef struct Option:
    # One translation of a source phrase. It knows no position, so equal phrases share it.
    float score          # weights . values
    float estimate       # score, plus the features' guesses at what they will add in context
    i32 length
    u32 filled           # bit f is set once target factor f has words
    i32* words           # target factor f of word i is words[f * length + i]
    void** notes         # by feature: what it worked out once for this option
    float* values        # by column: the feature values that no context changes
    const u8* links      # link_count pairs of source and target position within the phrase
    i32 link_count
    Origin origin
    const void* table    # the table and entry that it began as, or NULL
    i64 entry

cdef struct OptionList:
    Option** items       # by falling estimate
    i32 count

cdef struct Span:
    i32 start
    i32 end
    OptionList options   # never empty
    void* note           # the search strategy's own

cdef struct Coverage:
    # Every word before `gap` is translated and word `gap` is not; bit b of `ahead` stands for word gap + b.
    u64 ahead
    i32 gap

cdef struct Arc:
    # One way into a hypothesis.
    const Hypothesis* previous   # NULL for the empty hypothesis
    const Option* option
    i32 start
    i32 end
    float score                  # of the best path that ends with this arc
    float outlook                # score, plus the estimate for the words not yet translated

cdef struct Hypothesis:
    # A node of the lattice. Its coverage, its end and its states decide the score of every continuation.
    Arc best
    Coverage coverage
    Arc* rivals                  # the arcs that were recombined into it, best first
    i32 rival_count
    i32 states[MAX_STATES]
    i32 note_state               # these two are the search strategy's own, once the hypothesis is in a stack
    float note_score

cdef struct Step:
    # A hypothesis is extended by an option.
    const Hypothesis* previous
    const Option* option
    i32 start
    i32 end
    Coverage coverage            # after the step
    bint completes               # nothing is left to translate

cdef struct Edge:
    # Hypotheses with one coverage and end, and a span that they may translate next.
    const Hypothesis* hypotheses  # by falling score
    const Span* span
    Coverage coverage             # after the span
    i32 count
    float future                  # the estimate for the words that are then left
    float bonus                   # future, plus what the features expect of the jump
    float priority                # bonus + the best hypothesis's score + the best option's estimate


cdef inline bint is_covered(Coverage coverage, i32 word) noexcept nogil:
    return word < coverage.gap or (word - coverage.gap <= WINDOW and (coverage.ahead >> (word - coverage.gap)) & 1)


cdef inline Coverage covering(Coverage coverage, i32 start, i32 end) noexcept nogil:
    cdef i32 run = end - start
    if start > coverage.gap:
        coverage.ahead |= ((<u64>1 << run) - 1) << (start - coverage.gap)
        return coverage
    coverage.ahead = coverage.ahead >> run if run <= WINDOW else 0
    run = lowest_bit(~coverage.ahead)
    coverage.ahead >>= run
    coverage.gap = end + run
    return coverage


cdef inline bint same_group(const Hypothesis* first, const Hypothesis* second) noexcept nogil:
    return (
        first.coverage.ahead == second.coverage.ahead
        and first.coverage.gap == second.coverage.gap
        and first.best.end == second.best.end
    )
