"""From scored n-grams to the automaton that answers queries, and back."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from smt._ext.ngram_query import insert_ngrams
from smt.arrays import Array, Bools, Floats, Ids, offsets_of
from smt.errors import SmtError
from smt.lm.model import LanguageModel
from smt.lm.trie import ScoredNgrams

# The structs of cython_ext/ngram_query.pxd.
_UNIGRAM = np.dtype([("score", "f4"), ("next_state", "i4")])
_CONTEXT = np.dtype([("suffix", "i4"), ("backoff", "f4"), ("successors", "u8")])
_SLOT = np.dtype([("state", "i4"), ("token", "i4"), ("score", "f4"), ("next_state", "i4")])

_LOAD = 0.75  # the share of the slots that are taken


def build_index(tokens: Ids, orders: Sequence[ScoredNgrams]) -> LanguageModel:
    """The model of `orders`, from unigrams up, in which word id `w` is the token `tokens[w]`."""
    ngram_count = sum(len(scored.ngrams) for scored in orders)
    if ngram_count >= 2**31:
        raise SmtError(f"{ngram_count} n-grams are too many for one language model. Use a lower order or less text.")
    state_rows = [np.flatnonzero(mask) for mask in _state_masks(orders)]
    first_state = (1 + offsets_of([len(rows) for rows in state_rows])).tolist()
    unigrams = np.zeros(len(orders[0].ngrams), _UNIGRAM)
    contexts = np.zeros(first_state[-1], _CONTEXT)
    slots = np.zeros(int((ngram_count - len(unigrams)) / _LOAD) + 1, _SLOT)

    below = np.zeros(1, np.int32)  # the state after each n-gram of the order below
    for scored, rows, (first, end) in zip(orders, state_rows, pairwise(first_state), strict=True):
        after = below[scored.ngrams.suffix]
        contexts["suffix"][first:end], contexts["backoff"][first:end] = after[rows], scored.backoff[rows]
        after[rows] = np.arange(first, end)
        if scored is orders[0]:
            unigrams["score"], unigrams["next_state"] = scored.score, after
        else:
            columns = [below[scored.ngrams.context], scored.ngrams.token, scored.score, after]
            insert_ngrams(np.rec.fromarrays(columns, dtype=_SLOT), slots, contexts)
        below = after
    return LanguageModel(tokens, unigrams, contexts, slots, first_state[:-1])


def _state_masks(orders: Sequence[ScoredNgrams]) -> Iterator[Bools]:
    """Which n-grams can change a later score: those that a longer one continues, or that cost to back off from."""
    for scored, longer in pairwise(orders):
        mask = scored.backoff != 0
        mask[longer.ngrams.context] = True
        yield mask
    yield np.zeros(len(orders[-1].ngrams), np.bool_)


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
    unigrams = np.zeros(len(model.unigrams), _SLOT)
    unigrams["token"] = np.arange(len(unigrams))
    unigrams[["score", "next_state"]] = model.unigrams
    entries = np.concatenate([unigrams, model.slots.compress(model.slots["state"] != 0)])
    return entries.take(np.argsort(entries["state"].astype(np.int64) << 32 | entries["token"]))
