"""From scored n-grams to the automaton that answers queries, and back."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from smt._ext.ngram_query import NO_ONLY_TOKEN, insert_ngrams
from smt.arrays import Array, Bools, Floats, Ids, offsets_of
from smt.errors import SmtError
from smt.lm.model import LanguageModel
from smt.lm.trie import ScoredNgrams

# The structs of cython_ext/ngram_query.pxd.
_UNIGRAM = np.dtype([("score", "f4"), ("next_state", "i4")])
_CONTEXT = np.dtype([("suffix", "i4"), ("backoff", "f4"), ("only_token", "i4"), ("successors", "u8")])
_SLOT = np.dtype([("state", "i4"), ("token", "i4"), ("score", "f4"), ("next_state", "i4")])
# A Context whose one successor lies in it. That successor and its context's number make up a Slot.
_LONE_CONTEXT = np.dtype([("suffix", "i4"), ("backoff", "f4"), ("token", "i4"), ("score", "f4"), ("next_state", "i4")])
_SUCCESSOR = ("token", "score", "next_state")

_LOAD = 0.8  # the share of the slots that are taken


def build_index(tokens: Ids, orders: Sequence[ScoredNgrams]) -> LanguageModel:
    """The model of `orders`, from unigrams up, in which word id `w` is the token `tokens[w]`."""
    if (ngram_count := sum(len(scored.ngrams) for scored in orders)) >= 2**31:
        raise SmtError(f"{ngram_count} n-grams are too many for one language model. Use a lower order or less text.")
    fanouts = [np.bincount(longer.ngrams.context, minlength=len(scored.ngrams)) for scored, longer in pairwise(orders)]
    # An n-gram is a state if it can change a later score: a longer one continues it, or backing off from it costs.
    state_rows = [np.flatnonzero((n > 0) | (scored.backoff != 0)) for scored, n in zip(orders, fanouts, strict=False)]
    first_state = (1 + offsets_of([len(rows) for rows in state_rows])).astype(int).tolist()
    contexts = np.zeros(first_state[-1], _CONTEXT)
    contexts["only_token"] = NO_ONLY_TOKEN
    slots = np.zeros(int(sum(n.sum() - np.count_nonzero(n == 1) for n in fanouts) / _LOAD) + 1, _SLOT)

    states = [np.zeros(1, np.int32)]  # by order from 0: the state after each n-gram
    for scored in orders:
        states.append(states[-1][scored.ngrams.suffix])
        if (length := len(states) - 1) < len(orders):
            rows, new = state_rows[length - 1], slice(*first_state[length - 1 : length + 1])
            contexts["suffix"][new], contexts["backoff"][new] = states[-1][rows], scored.backoff[rows]
            states[-1][rows] = np.arange(new.start, new.stop)
    for scored, fanout, (before, after) in zip(orders[1:], fanouts, pairwise(states[1:]), strict=True):
        columns = [before[scored.ngrams.context], scored.ngrams.token, scored.score, after]
        _store(np.rec.fromarrays(columns, dtype=_SLOT), (fanout == 1)[scored.ngrams.context], slots, contexts)
    unigrams = np.asarray(np.rec.fromarrays([orders[0].score, states[1]], dtype=_UNIGRAM))
    return LanguageModel(tokens, unigrams, contexts, slots, first_state)


def _store(ngrams: Array, is_lone: Bools, slots: Array, contexts: Array) -> None:
    lone = ngrams.compress(is_lone)
    owners = lone["state"].astype(np.intp)
    for field in _SUCCESSOR:
        contexts.view(_LONE_CONTEXT)[field][owners] = lone[field]
    insert_ngrams(ngrams.compress(~is_lone), slots, contexts)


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
