"""One side of a training corpus with its factors joined, and the checks that keep the kernels within their arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smt.arrays import Ids, Offsets
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.phrases.build import word_keys


@dataclass(frozen=True)
class Side:
    """The factors of one side.

    Attributes:
        words: (factors, tokens) The ids.
        offsets: Where each sentence starts.
        keys: (tokens,) One number for all of a token's factors.
        key_rows: What PhraseTable calls `source_keys`.
    """

    words: Ids
    offsets: Offsets
    keys: Ids
    key_rows: Ids

    @classmethod
    def of(cls, factors: Sequence[Text]) -> "Side":
        if not factors or any(not np.array_equal(factor.offsets, factors[0].offsets) for factor in factors):
            raise SmtError("Each side needs one or more factors, with the same number of words in each sentence.")
        ids = [factor.ids for factor in factors]
        words = np.stack(ids, dtype=np.int32) if ids[1:] else np.ascontiguousarray(ids[0], np.int32)[np.newaxis]
        if words.min(initial=0) < 0:
            raise SmtError("The text has words that its vocabulary lacks. Number it with Text.from_sentences.")
        key_rows, keys = word_keys(words)
        return cls(words, np.ascontiguousarray(factors[0].offsets, np.int64), keys, key_rows)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def types(self) -> Ids:
        """(factors, keys) The ids that each key stands for."""
        if len(self.words) > 1:
            return np.ascontiguousarray(self.key_rows.T)
        return np.arange(self.keys.max(initial=-1) + 1, dtype=np.int32)[np.newaxis]


def require_links_within(
    source_lengths: Offsets, target_lengths: Offsets, links: Links, name: str, before: int = 0
) -> None:
    """Refuse links, read from `name`, that point past the end of a sentence. `before` lines come before them."""
    sizes = np.diff(links.offsets)
    outside = links.pairs[:, 0].astype(np.uint32) >= np.repeat(source_lengths, sizes)
    outside |= links.pairs[:, 1].astype(np.uint32) >= np.repeat(target_lengths, sizes)
    if outside.any():
        link = int(outside.argmax())
        line = int(np.searchsorted(links.offsets, link, side="right"))
        raise SmtError(
            f"{name}, line {before + line}: link {links.pairs[link, 0]}-{links.pairs[link, 1]} lies outside a pair of "
            f"{source_lengths[line - 1]} and {target_lengths[line - 1]} words. "
            "Links are source-target, count from 0, and must be made from the same tokens."
        )
