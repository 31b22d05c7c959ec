"""The operation sequence model: n-grams over the steps that write a sentence pair. See docs/operation-sequence.md."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from smt._ext.operation_ids import build_table, look_up
from smt._ext.operation_sequence import convert_corpus
from smt._ext.phrase_numbering import number_keys
from smt.arrays import Hashes, Ids, Offsets, even_ranges, joined
from smt.corpus.files import require_same_length
from smt.corpus.links import Links
from smt.corpus.store import Component
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.lm.kneser_ney import estimate
from smt.lm.model import LanguageModel
from smt.work import IN_MEMORY, Progress, Workspace, silent

_KIND, _VERSION = "operation-model", 1
_PART_TOKENS = 1 << 20


def operation_keys(source: Text, target: Text, links: Links) -> tuple[Hashes, Offsets]:
    """The hashes of each pair's operations, and their offsets."""
    if not len(source) == len(target) == len(links):
        raise ValueError("the two sides and the links differ in their number of pairs")
    arrays = source.ids, source.offsets, target.ids, target.offsets, links.pairs, links.offsets
    return convert_corpus(*map(np.ascontiguousarray, arrays))


def _find_operations(part: tuple[Text, Text, Links]) -> tuple[Offsets, Ids, Offsets]:
    """The distinct operations' hashes, and the part as numbers among those, with its offsets."""
    keys, offsets = operation_keys(*part)
    return *number_keys(keys.view(np.int64)), offsets


@dataclass(frozen=True)
class OperationModel:
    """`ngrams` knows an operation by the slot of its hash in `table`, which cython_ext/operation_ids.pxd describes."""

    table: Hashes
    ngrams: LanguageModel

    @classmethod
    def estimate(
        cls,
        source: Text,
        target: Text,
        links: Links,
        order: int,
        prune: Sequence[int] = (),
        *,
        threads: int | None = None,
        workspace: Workspace = IN_MEMORY,
        progress: Progress = silent,
    ) -> "OperationModel":
        require_same_length({"the source": source, "the target": target, "the alignment": links})
        unspelt = Vocabulary()  # operations have no spelling
        parts = (
            (source.part(*rows, unspelt), target.part(*rows, unspelt), links.part(*rows))
            for rows in even_ranges(source.offsets + target.offsets, _PART_TOKENS, spread=2)
        )
        found = list(workspace.collect(_find_operations, parts, threads))
        table = build_table(number_keys(joined((keys for keys, *_ in found), np.int64))[0].view(np.uint64))
        texts = (Text(look_up(table, keys.view(np.uint64))[ids], offsets, unspelt) for keys, ids, offsets in found)
        text = Text.joined(list(texts), unspelt)
        found.clear()
        return cls(table, estimate(text, order, prune, threads=threads, workspace=workspace, progress=progress))

    def pack(self) -> Component:
        ngrams = self.ngrams.pack()
        settings = {"ngrams": {"kind": ngrams.kind, "version": ngrams.version, "settings": ngrams.settings}}
        return Component(_KIND, _VERSION, {"table": self.table, **ngrams.arrays}, settings)

    @classmethod
    def unpack(cls, component: Component) -> "OperationModel":
        arrays = dict(component.expect(_KIND, _VERSION).arrays)
        table = arrays.pop("table")
        return cls(table, LanguageModel.unpack(replace(component, arrays=arrays, **component.settings["ngrams"])))
