"""How a language model comes by each word's score."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from smt._ext.ngram_query import END, START, UNKNOWN
from smt.lm.model import LanguageModel


class Lookup(NamedTuple):
    """A word's score is `score`, that of the longest n-gram that the model has, plus the `backoffs` on the way there.

    Attributes:
        backoffs: The length and the weight of each history that the model has but the word never followed.
        order: That n-gram's length.
    """

    backoffs: list[tuple[int, float]]
    order: int
    score: float
    known: bool


def lookups(model: LanguageModel, words: Sequence[int], sentence: bool) -> Iterator[Lookup]:
    """One for each word id. A `sentence` follows <s>, and has one more for </s>."""
    tokens = [int(model.tokens[word]) if 0 <= word < len(model.tokens) else UNKNOWN for word in words]
    state = int(model.unigrams[START]["next_state"]) if sentence else 0
    for token in [*tokens, END] if sentence else tokens:
        followed = {s: (score, after) for s, _, score, after in model.slots[model.slots["token"] == token].tolist()}
        followed[0] = model.unigrams[token].item()
        backoffs = []
        while state not in followed:
            context = model.contexts[state]
            if context["only_token"] == token:
                followed[state] = context["successors"].view(model.unigrams.dtype).item()
            else:
                backoffs.append((_length(model, state), float(context["backoff"])))
                state = min(int(context["suffix"]), state - 1)
        yield Lookup(backoffs, _length(model, state) + 1, followed[state][0], token != UNKNOWN)
        state = followed[state][1]


def _length(model: LanguageModel, state: int) -> int:
    return sum(state >= first for first in model.longer_than)
