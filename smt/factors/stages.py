"""The built-in tagger's middle stages: each word's tags, then its morphological features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from smt.arrays import Array, Ids, Offsets
from smt.corpus.conllu import NONE
from smt.factors import templates
from smt.factors.atoms import Words
from smt.factors.labeller import Labeller, TaggerSettings, Task, candidate_rows
from smt.work import Progress


@dataclass(frozen=True)
class PosStage:
    """Chooses a universal tag and a treebank's own together, among the pairs that training saw."""

    tags: Sequence[tuple[str, str]]
    labeller: Labeller

    @staticmethod
    def parts(tags: Sequence[tuple[str, str]]) -> list[list[str]]:
        return [[f"{column} {tag}" for column, tag in enumerate(pair) if tag != NONE] for pair in tags]

    @staticmethod
    def task(count: int, words: Words, ids: Ids, offsets: Offsets) -> Task:
        return Task(words, ids, offsets, np.zeros(len(words.rows), np.int32), candidate_rows([range(count)]))

    @classmethod
    def train(
        cls,
        words: Words,
        offsets: Offsets,
        tags: Sequence[tuple[str, str]],
        gold: Ids,
        settings: TaggerSettings,
        progress: Progress,
    ) -> Self:
        task = cls.task(len(tags), words, words.each, offsets)
        return cls(
            tags, Labeller.train(cls.parts(tags), templates.TAGGING, task, gold, settings, "Learning tags", progress)
        )

    def label(self, words: Words, ids: Ids, offsets: Offsets, threads: int | None) -> Ids:
        return self.labeller.label(self.task(len(self.tags), words, ids, offsets), threads)

    def pack(self) -> dict[str, Any]:
        return {"tags": self.tags}

    @classmethod
    def unpack(cls, arrays: Mapping[str, Array], settings: Mapping[str, Any]) -> Self:
        tags = [(upos, xpos) for upos, xpos in settings["tags"]]
        if not tags:
            raise ValueError("the tagger has no tags")
        return cls(tags, Labeller.unpack(cls.parts(tags), arrays, settings))


@dataclass(frozen=True)
class MorphStage:
    """Chooses a FEATS column among those that training saw with the word's tag: `feats[i]` for i in `by_tag[tag]`."""

    feats: Sequence[str]
    by_tag: Sequence[Sequence[int]]
    labeller: Labeller

    @staticmethod
    def parts(feats: Sequence[str]) -> list[list[str]]:
        return [column.split("|") for column in feats]

    @staticmethod
    def task(by_tag: Sequence[Sequence[int]], words: Words, ids: Ids, offsets: Offsets) -> Task:
        return Task(words, ids, offsets, words.given["tag"], candidate_rows(by_tag))

    @classmethod
    def train(
        cls,
        words: Words,
        offsets: Offsets,
        feats: Sequence[str],
        gold: Ids,
        settings: TaggerSettings,
        progress: Progress,
    ) -> Self:
        tags = words.given["tag"]
        by_tag = [np.unique(gold[tags == tag]).tolist() for tag in range(tags.max() + 1)]
        task, step = cls.task(by_tag, words, words.each, offsets), "Learning morphological features"
        return cls(
            feats, by_tag, Labeller.train(cls.parts(feats), templates.MORPHOLOGY, task, gold, settings, step, progress)
        )

    def label(self, words: Words, ids: Ids, offsets: Offsets, threads: int | None) -> Ids:
        return self.labeller.label(self.task(self.by_tag, words, ids, offsets), threads)

    def pack(self) -> dict[str, Any]:
        return {"feats": self.feats, "by_tag": self.by_tag}

    @classmethod
    def unpack(cls, arrays: Mapping[str, Array], settings: Mapping[str, Any]) -> Self:
        feats, by_tag = settings["feats"], settings["by_tag"]
        if not all(row and 0 <= min(row) <= max(row) < len(feats) for row in by_tag):
            raise ValueError("a tag has features that the tagger lacks")
        return cls(feats, by_tag, Labeller.unpack(cls.parts(feats), arrays, settings))
