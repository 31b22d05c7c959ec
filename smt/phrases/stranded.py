"""Gives a translation to the words that extraction would leave without one of their own.

A rare word often shares its target word with a neighbour wherever it occurs, so no phrase pair holds it alone, and
the decoder would copy it as unknown although training has seen it.
"""

from collections.abc import Mapping

import numpy as np

from smt.arrays import Ids, Offsets, offsets_of
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.phrases.parts import Part, parts_of
from smt.phrases.side import Side


def stranded_links(source: Text, target: Text, links: Links, max_length: int) -> tuple[Offsets, Offsets]:
    """The source and the target token of each link of a word that is never a source phrase by itself."""
    parts = parts_of(Side.of([source]), Side.of([target]), links)
    extracted = np.zeros(len(source.vocabulary), bool)
    for part in parts:
        extracted[_lone_words(part, max_length)] = True

    def stranded(part: Part) -> Offsets:
        tokens = np.stack(part.linked_tokens(), axis=1)
        found: Offsets = tokens[~extracted[part.source[0][tokens[:, 0]]]] + part.starts
        return found

    first, second = np.concatenate(list(map(stranded, parts))).T
    return first, second


def _lone_words(part: Part, max_length: int) -> Ids:
    first, second = part.linked_tokens()
    starts = np.flatnonzero(np.diff(first, prepend=-1))
    sizes = np.diff(starts, append=len(first))
    low, high = second[starts], second[starts + sizes - 1] + 1
    links_before = offsets_of(np.bincount(second, minlength=len(part.target[0])))
    alone = (links_before[high] - links_before[low] == sizes) & (high - low <= max_length)
    words: Ids = part.source[0][first[starts[alone]]]
    return words


def with_word_pairs(
    source: Mapping[str, Text], target: Mapping[str, Text], links: Links, tokens: tuple[Offsets, Offsets]
) -> tuple[dict[str, Text], dict[str, Text], Links]:
    """The corpus, given by factor, followed by a one-word sentence pair for each source and target token."""
    steps = np.arange(len(tokens[0]) + 1)
    longer = [
        {name: text + Text(text.ids[added], steps, text.vocabulary) for name, text in side.items()}
        for side, added in zip((source, target), tokens, strict=True)
    ]
    return longer[0], longer[1], links + Links(np.zeros((len(tokens[0]), 2), np.int32), steps)
