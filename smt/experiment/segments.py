"""Arabic text as clitics and hosts, and as whole words again."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from smt.arrays import Ids, Offsets, expand_runs
from smt.corpus.text import Text
from smt.text.clitics import ENCLITIC, PROCLITIC, join_clitics, role_of

if TYPE_CHECKING:
    from smt.factors import BuiltinTagger


def segment(text: Text, tagger: "BuiltinTagger", threads: int | None = None) -> Text:
    """Split each word by itself, so that it is always split alike, and only if joining gives it back."""
    words = text.vocabulary.words
    split = tagger.segment(Text.from_sentences([word] for word in words), threads=threads).sentences()
    pieces = {word: parts for word, parts in zip(words, split, strict=True) if join_clitics(parts) == [word]}
    return text.expand_types(lambda word: pieces.get(word, [word]))


def ids_with_role(words: Sequence[str], role: int) -> list[int]:
    return [number for number, word in enumerate(words) if "+" in word and role_of(word) == role]


def group_words(text: Text) -> tuple[Ids, Offsets, Text]:
    """The whole words of segmented text: an id for each, where each sentence starts, and each id's pieces."""
    from smt.factors.tagger import number_runs

    words = text.vocabulary.words
    starts = np.ones(len(text.ids) + 1, bool)
    starts[1:] &= ~np.isin(text.ids, ids_with_role(words, PROCLITIC))
    starts[:-1] &= ~np.isin(text.ids, ids_with_role(words, ENCLITIC))
    starts[text.offsets] = True
    bounds = np.flatnonzero(starts)
    ids, firsts = number_runs(text.ids, bounds)
    pieces = expand_runs(text.ids, bounds, firsts, np.arange(len(firsts) + 1))
    return ids, np.searchsorted(bounds, text.offsets), Text(*pieces, text.vocabulary)


def rejoin(text: Text) -> Text:
    """Undo `segment`."""
    ids, offsets, pieces = group_words(text)
    words = Text.from_sentences(map(join_clitics, pieces.sentences()))
    return Text(ids, offsets, words.vocabulary).expanded(words)
