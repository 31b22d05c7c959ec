"""From scored n-grams to the automaton that answers queries, and back."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from smt._ext.ngram_index import NO_ONLY_TOKEN, insert_ngrams, link_successors, zones_of
from smt.arrays import Array, Bools, Floats, Ids, Offsets, grouping, offsets_of, slices
from smt.errors import SmtError
from smt.lm.model import LanguageModel
from smt.lm.trie import Ngrams, ScoredNgrams

# The structs of cython_ext/ngram_query.pxd.
_UNIGRAM = np.dtype([("score", "f4"), ("next_state", "i4")])
_CONTEXT = np.dtype([("suffix", "i4"), ("backoff", "f4"), ("only_token", "i4"), ("successors", "u8")])
_SLOT = np.dtype([("state", "i4"), ("token", "i4"), ("score", "f4"), ("next_state", "i4")])
# A Context whose one successor lies in it. That successor and its context's number make up a Slot.
_LONE_CONTEXT = np.dtype([("suffix", "i4"), ("backoff", "f4"), ("token", "i4"), ("score", "f4"), ("next_state", "i4")])
_SUCCESSOR = ("token", "score", "next_state")

_LOAD = 0.8  # the share of the slots that are taken
_ZONE_SLOTS = 1 << 21


class Layout(NamedTuple):
    """`first_states` has the number of the first state of each length from 1, and last the number of states.

    The slots are filled in `zones`, a stretch at a time, so that they need not all be in memory.
    """

    first_states: list[int]
    slots: int
    zones: int

    @classmethod
    def of(cls, first_states: list[int], slotted: int) -> "Layout":
        slots = int(slotted / _LOAD) + 1
        if first_states[-1] >= 2**31 or slots >= 2**32:
            raise SmtError("There are too many n-grams for one language model. Prune it, or use a lower order.")
        return cls(first_states, slots, -(-slots // _ZONE_SLOTS))


def slots_needed(fanout: Offsets) -> int:
    """For histories that so many n-grams continue. One that is its history's only one lies in the Context."""
    return int(fanout.sum() - np.count_nonzero(fanout == 1))


class Continuations(NamedTuple):
    """Some or all histories of one length, and the n-grams that continue them.

    Attributes:
        states: Each history's, or 0 if it can change no later score. They rise by one.
        shorter: Each history's row, one length below, without its first token.
        own_states: The state that each n-gram is, or 0.
        kept: Which n-grams enter the model.
    """

    states: Ids
    shorter: Ids
    backoffs: Floats
    ngrams: Ngrams
    scores: Floats
    own_states: Ids
    kept: Bools


class IndexPiece(NamedTuple):
    """Contexts by length, and the n-grams that need slots, grouped by zone."""

    contexts: list[Array]
    slotted: tuple[Array, Offsets]


def index_piece(lengths: Iterable[Continuations], unigram_states: Ids, layout: Layout) -> IndexPiece:
    """For the histories of each length from 1, among which are those that they back off to."""
    before, after = np.zeros(1, np.int32), unigram_states  # the state after each history, and after each n-gram
    contexts, slotted = [], [np.empty(0, _SLOT)]
    for states, shorter, backoffs, ngrams, scores, own_states, kept in lengths:
        rows, suffixes = np.flatnonzero(states), before[shorter]
        before, after = np.where(states, states, suffixes), np.where(own_states, own_states, after[ngrams.suffix])
        contexts.append(new := np.zeros(len(rows), _CONTEXT))
        new["suffix"], new["backoff"], new["only_token"] = suffixes[rows], backoffs[rows], NO_ONLY_TOKEN
        records = np.asarray(np.rec.fromarrays([before[ngrams.context], ngrams.token, scores, after], dtype=_SLOT))
        if len(rows):
            slotted.append(link_successors(records if kept.all() else records.compress(kept), states[rows[0]], new))
    records = np.concatenate(slotted)
    order, offsets = grouping(zones_of(records, layout.zones), layout.zones)
    return IndexPiece(contexts, (records.take(order), offsets))


def assemble(tokens: Ids, scores: Floats, states: Ids, layout: Layout, pieces: Sequence[IndexPiece]) -> LanguageModel:
    """`scores` and `states` are the unigrams'. The pieces' states of each length follow each other."""
    empty = np.array([(0, 0, NO_ONLY_TOKEN, 0)], _CONTEXT)
    by_length = zip(*(piece.contexts for piece in pieces), strict=True)
    contexts = np.concatenate([some.view(np.uint8) for some in (empty, *chain(*by_length))]).view(_CONTEXT)
    slots = np.zeros(layout.slots, _SLOT)
    for zone in range(layout.zones):
        for ngrams in slices((piece.slotted for piece in pieces), zone):
            insert_ngrams(ngrams, slots)
    unigrams = np.asarray(np.rec.fromarrays([scores, states], dtype=_UNIGRAM))
    return LanguageModel(tokens, unigrams, contexts, slots, layout.first_states)


def build_index(tokens: Ids, orders: Sequence[ScoredNgrams]) -> LanguageModel:
    """The model of `orders`, from unigrams up, in which word id `w` is the token `tokens[w]`."""
    fanouts = [np.bincount(longer.ngrams.context, minlength=len(scored.ngrams)) for scored, longer in pairwise(orders)]
    # An n-gram is a state if it can change a later score: a longer one continues it, or backing off from it costs.
    flags = [(n > 0) | (scored.backoff != 0) for scored, n in zip(orders, fanouts, strict=False)]
    firsts = 1 + offsets_of(np.array(list(map(np.count_nonzero, flags)), np.int64))
    layout = Layout.of(firsts.tolist(), sum(map(slots_needed, fanouts)))
    states = [((np.cumsum(f) + (first - 1)) * f).astype(np.int32) for f, first in zip(flags, firsts, strict=False)]
    states.append(np.zeros(len(orders[-1].ngrams), np.int32))
    lengths = (
        Continuations(before, a.ngrams.suffix, a.backoff, b.ngrams, b.score, after, np.ones(len(after), bool))
        for (a, b), (before, after) in zip(pairwise(orders), pairwise(states), strict=True)
    )
    return assemble(tokens, orders[0].score, states[0], layout, [index_piece(lengths, states[0], layout)])


def list_ngrams(model: LanguageModel) -> Iterator[tuple[Ids, Floats, Floats]]:
    """For each order, the tokens (n-grams, order), scores and back-offs in the index, grouped by context."""
    entries = _sorted_entries(model)
    bounds = [0, *np.searchsorted(entries["state"], model.longer_than)]
    first_state = [0, *model.longer_than, len(model.contexts)]
    histories = np.empty((1, 0), np.int32)  # the tokens of each state that this order's n-grams continue
    for length, (start, end) in enumerate(pairwise(bounds)):
        ngrams = entries[start:end]
        tokens = np.column_stack([histories[ngrams["state"] - first_state[length]], ngrams["token"]])
        is_state = ngrams["next_state"] >= first_state[length + 1]
        yield tokens, ngrams["score"], np.where(is_state, model.contexts["backoff"][ngrams["next_state"]], 0)
        histories = np.empty((np.count_nonzero(is_state), length + 1), np.int32)
        histories[ngrams["next_state"][is_state] - first_state[length + 1]] = tokens[is_state]


def _sorted_entries(model: LanguageModel) -> Array:
    """Every n-gram as a slot, by state and token. The unigrams are those of state 0."""
    count = len(model.unigrams)
    unigrams = [np.zeros(count), np.arange(count), model.unigrams["score"], model.unigrams["next_state"]]
    owners = np.flatnonzero(model.contexts["only_token"] != NO_ONLY_TOKEN)
    lone = [owners, *(model.contexts.view(_LONE_CONTEXT)[field][owners] for field in _SUCCESSOR)]
    slotted = model.slots.compress(model.slots["state"] != 0)
    entries = np.concatenate([*(np.rec.fromarrays(columns, dtype=_SLOT) for columns in (unigrams, lone)), slotted])
    return entries.take(np.argsort(entries["state"].astype(np.int64) << 32 | entries["token"]))
