"""Parts a corpus into training, development and test sets that share no document and no source sentence."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from smt.arrays import Array
from smt.corpus.formats.pairs import Pair
from smt.errors import SmtError
from smt.text import normalize

PARTS = ("train", "dev", "test")
LEFT_OUT = len(PARTS)
_USUAL_SIZE, _USUAL_SHARE = 1000, 10
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Partition:
    """`parts` has for each pair an index into PARTS, or LEFT_OUT."""

    parts: Array
    has_documents: bool

    @property
    def sizes(self) -> list[int]:
        """Of each part, and last of what is left out."""
        return list(map(int, np.bincount(self.parts, minlength=LEFT_OUT + 1)))


def partition(
    pairs: Iterable[Pair], dev: int | None = None, test: int | None = None, seed: int = 0, keep_repeats: bool = False
) -> Partition:
    """Hold out whole documents at random, until dev and test each have at least the pairs asked for.

    Pairs that name no document go with their duplicates. Documents repeat each other's formulas, so a held-out pair
    whose source an earlier part has too is left out, unless `keep_repeats`.
    """
    keys, groups = array("Q"), array("Q")
    has_documents = False
    for pair in pairs:
        keys.append(key := _hash(" ".join(_WORD.findall(normalize(pair.source).casefold())) or pair.source))
        groups.append(_hash(f"\n{pair.document}") if pair.document else key)
        has_documents |= bool(pair.document)
    source, group = (np.unique(np.array(hashes, np.uint64), return_inverse=True)[1] for hashes in (keys, groups))
    homes = np.bincount(np.unique(np.stack([source, group]), axis=1)[0])
    sizes = np.bincount(group, weights=keep_repeats | (homes[source] == 1)).astype(int)

    part_of = np.zeros(len(sizes), np.int8)
    order = np.random.default_rng(seed).permutation(len(sizes))
    for part, wanted in ((2, test), (1, dev)):
        wanted = min(_USUAL_SIZE, len(keys) // _USUAL_SHARE) if wanted is None else wanted
        free = order[(part_of[order] == 0) & (sizes[order] > 0)]
        # A document larger than the whole part is the last resort, and then the smallest such.
        free = free[np.argsort(np.where(sizes[free] > wanted, sizes[free], 0), kind="stable")]
        taken = free[np.cumsum(sizes[free]) - sizes[free] < wanted]
        part_of[taken] = part
        if sizes[taken].sum() < wanted or part_of.all():
            documents = f" in {len(sizes):,} document{'s' * (len(sizes) != 1)}" if has_documents else ""
            raise SmtError(
                f"{len(keys):,} pairs{documents} are too few to hold out {wanted:,} for {PARTS[part]} and train on the "
                f"rest. Lower --dev and --test{', or give --no-documents' if has_documents else ''}."
            )
    parts = part_of[group]
    if not keep_repeats:
        first = np.full(len(homes), LEFT_OUT, np.int8)
        np.minimum.at(first, source, parts)
        parts[parts > first[source]] = LEFT_OUT
    return Partition(parts, has_documents)


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())
