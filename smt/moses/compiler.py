"""Reading a moses.ini's text tables and ARPA files into the decoder's arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from smt.arrays import Hashes, Offsets, offsets_of
from smt.corpus.store import Component
from smt.corpus.vocabulary import Vocabulary
from smt.decode import LogLinearModel, features
from smt.decode.storage import pack_model, unpack_model
from smt.lm import read_arpa
from smt.moses import tables
from smt.moses.feature_lines import GENERATION, LM, TRANSLATION
from smt.phrases import PhraseTable, ReorderingModel
from smt.work import Progress

_WORDS, _VERSION = "words", 1
_PAIRS = ("source_keys", "node_key", "node_children", "node_entries", "target_start", "target_length", "target_words")


@dataclass(frozen=True)
class TextFile:
    """A file, with all that decides how it is read. Factors have the decoder's numbers."""

    kind: str
    path: Path
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    size: int
    reordering: ReorderingModel | None


@dataclass(frozen=True)
class Compiled:
    """A feature for each file, as yet without its name or limit, and a vocabulary for each factor."""

    features: Sequence[features.Feature]
    source: Sequence[Vocabulary]
    target: Sequence[Vocabulary]

    def pack(self) -> dict[str, Component]:
        arrays = {f"factor{i}": vocabulary.to_array() for i, vocabulary in enumerate([*self.source, *self.target])}
        model = LogLinearModel(self.features, [], len(self.source), len(self.target))
        return pack_model(model) | {_WORDS: Component(_WORDS, _VERSION, arrays)}

    @classmethod
    def unpack(cls, components: dict[str, Component]) -> "Compiled":
        model = unpack_model(components, lambda name: None)
        words = [Vocabulary.from_array(array) for array in components[_WORDS].expect(_WORDS, _VERSION).arrays.values()]
        return cls(model.features, words[: model.source_factors], words[model.source_factors :])


def compile_files(
    files: Sequence[TextFile], source_factors: int, target_factors: int, threads: int | None, progress: Progress
) -> Compiled:
    source, target = [Vocabulary() for _ in range(source_factors)], [Vocabulary() for _ in range(target_factors)]
    read = []
    for done, file in enumerate(files):
        progress(f"Reading {file.path}", done, len(files))
        read.append(_read(file, source, target, threads))
    _share_tables(read)
    return Compiled(read, source, target)


def _read(file: TextFile, source: tables.Factors, target: tables.Factors, threads: int | None) -> features.Feature:
    inputs = [(target if file.kind == GENERATION else source)[factor] for factor in file.inputs]
    outputs = [target[factor] for factor in file.outputs]
    if file.kind == LM:
        return features.Ngrams("", read_arpa(file.path, outputs[0]), file.outputs[0])
    if file.reordering:
        table = tables.read_reordering_table(file.path, inputs, outputs, file.reordering, threads=threads)
        return features.Reordering("", _last_occurrences(table), file.inputs, file.outputs or (0,), file.reordering)
    if file.kind == TRANSLATION:
        table = tables.read_phrase_table(file.path, inputs, outputs, file.size, threads=threads)
        return features.Translation("", table, file.inputs, file.outputs)
    table = tables.read_generation_table(file.path, inputs, outputs, file.size, threads=threads)
    return features.Generation("", _last_occurrences(table), file.inputs, file.outputs)


def _last_occurrences(table: PhraseTable) -> PhraseTable:
    """Moses keeps reordering and generation tables in maps, where a pair's later line replaces its earlier one."""
    nodes = np.repeat(np.arange(len(table.node_key)), np.diff(table.node_entries))
    digests = _pair_digests(table, nodes)
    if np.diff(np.sort(digests)).all():
        return table
    kept = np.sort(len(table) - 1 - np.unique(digests[::-1], return_index=True)[1])
    return replace(
        table,
        node_entries=offsets_of(np.bincount(nodes[kept], minlength=len(table.node_key))),
        target_start=table.target_start[kept],
        target_length=table.target_length[kept],
        scores=table.scores[kept],
        link_set=table.link_set[kept],
        orientation_set=table.orientation_set[kept] if len(table.orientation_set) else table.orientation_set,
    )


def _pair_digests(table: PhraseTable, nodes: Offsets) -> Hashes:
    digests = (nodes << 8 | table.target_length).astype(np.uint64)
    rows = np.arange(len(table))
    for place in range(table.target_length.max(initial=0)):
        rows = rows[table.target_length[rows] > place]
        for words in table.target_words:
            mixed = digests[rows] * np.uint64(0x9E3779B97F4A7C15)
            digests[rows] = mixed ^ (mixed >> np.uint64(29)) ^ words[table.target_start[rows] + place].astype(np.uint64)
    return digests


def _share_tables(read: list[features.Feature]) -> None:
    """Store a reordering table within a phrase table of the same pairs, which saves its memory and its look-ups."""
    for first, reordering in enumerate(read):
        for second, step in enumerate(read):
            if (
                isinstance(reordering, features.Reordering)
                and isinstance(step, features.Translation)
                and (step.inputs, step.outputs) == (reordering.inputs, reordering.outputs)
                and not len(step.table.orientation_set)
                and all(np.array_equal(getattr(step.table, name), getattr(reordering.table, name)) for name in _PAIRS)
            ):
                own = reordering.table
                table = replace(step.table, orientation_set=own.orientation_set, orientations=own.orientations)
                read[first], read[second] = replace(reordering, table=table), replace(step, table=table)
                break
