"""The four stages of the built-in tagger: splitting tokens into words, then their tags, features and lemmas."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from smt.arrays import Array, Ids, Offsets
from smt.corpus.conllu import NONE
from smt.factors import templates
from smt.factors.atoms import Words, fold
from smt.factors.edits import Edit, Edits
from smt.factors.labeller import Labeller, TaggerSettings, Task, candidate_rows
from smt.work import Progress

BREAK = "\n"  # between the words of a token, where an edit sees them as one string


def _commonest(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The commonest value of each key."""
    return dict(pair for pair, _ in reversed(Counter(pairs).most_common()))


def _each(words: Words) -> Ids:
    return np.arange(len(words.rows), dtype=np.int32)


def _ends(edit: Edit) -> list[str]:
    return [f"<{edit.old_front}>{edit.front}", f">{edit.old_back}>{edit.back}"]


@dataclass(frozen=True)
class Segmenter:
    """Edits are learnt on folded text. `spellings` then restores what a treebank adds to a word that it splits off."""

    edits: Edits
    spellings: Mapping[str, str]
    labeller: Labeller

    @staticmethod
    def parts(edits: Edits) -> list[list[str]]:
        return [[*_ends(e), f"before {e.front.count(BREAK)}", f"after {e.back.count(BREAK)}"] for e in edits.edits]

    @staticmethod
    def task(edits: Edits, tokens: Words, ids: Ids, offsets: Offsets) -> Task:
        groups, candidates = edits.fitting(tokens.forms.text)
        return Task(tokens, ids, offsets, groups[tokens.rows], candidates)

    @staticmethod
    def gold(tokens: Sequence[str], splits: Sequence[Sequence[str]]) -> tuple[Edits, Ids]:
        """The edits that split normalised `tokens` into `splits`, and each one's number."""
        seen = [
            Edit.between(fold(token), fold(BREAK.join(words))) if len(words) > 1 else Edit()
            for token, words in zip(tokens, splits, strict=True)
        ]
        return Edits.collect(seen, least=2)

    @classmethod
    def train(
        cls,
        tokens: Words,
        offsets: Offsets,
        splits: Sequence[Sequence[str]],
        settings: TaggerSettings,
        progress: Progress,
    ) -> Self:
        forms = [tokens.forms.cased[row] for row in tokens.rows.tolist()]
        edits, gold = cls.gold(forms, splits)
        task = cls.task(edits, tokens, _each(tokens), offsets)
        step = "Learning to split tokens"
        labeller = Labeller.train(cls.parts(edits), templates.SEGMENTING, task, gold, settings, step, progress)
        restored = _commonest(
            pair
            for form, number, words in zip(forms, gold.tolist(), splits, strict=True)
            if number > 0
            for pair in zip(edits.edits[number].apply(form).split(BREAK), words, strict=True)
        )
        return cls(edits, {cut: word for cut, word in restored.items() if cut != word}, labeller)

    def label(self, tokens: Words, ids: Ids, offsets: Offsets, threads: int | None) -> Ids:
        """The number of each token's edit, which is 0 if it stays whole."""
        return self.labeller.label(self.task(self.edits, tokens, ids, offsets), threads)

    def split(self, form: str, number: int) -> list[str]:
        return [self.spellings.get(word, word) for word in self.edits.edits[number].apply(form).split(BREAK)]

    def pack(self) -> dict[str, Any]:
        return {"edits": self.edits.edits, "spellings": self.spellings}

    @classmethod
    def unpack(cls, arrays: Mapping[str, Array], settings: Mapping[str, Any]) -> Self:
        edits = Edits(settings["edits"])
        return cls(edits, dict(settings["spellings"]), Labeller.unpack(cls.parts(edits), arrays, settings))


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
        task = cls.task(len(tags), words, _each(words), offsets)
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
        by_tag = [np.unique(gold[(tags == tag) & (gold >= 0)]).tolist() or [0] for tag in range(tags.max() + 1)]
        task, step = cls.task(by_tag, words, _each(words), offsets), "Learning morphological features"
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


@dataclass(frozen=True)
class Lemmatizer:
    """Edits a word, whatever its context. `irregular` has, by tag and form, the known lemmas that this gets wrong."""

    edits: Edits
    irregular: Mapping[str, str]
    labeller: Labeller

    @staticmethod
    def parts(edits: Edits) -> list[list[str]]:
        return [[*_ends(edit), f"lower {edit.lower}"] for edit in edits.edits]

    @staticmethod
    def task(edits: Edits, words: Words) -> Task:
        groups, candidates = edits.fitting([_lower(form) for form in words.forms.cased])
        return Task(words, _each(words), np.arange(len(words.rows) + 1), groups[words.rows], candidates)

    @classmethod
    def train(
        cls, words: Words, lemmas: Sequence[str], counts: Sequence[int], settings: TaggerSettings, progress: Progress
    ) -> Self:
        """`words` are distinct. New words resemble rare ones, so only `irregular` heeds their `counts`."""
        forms = [words.forms.cased[row] for row in words.rows.tolist()]
        seen = [
            Edit.between(_lower(form), _lower(lemma))._replace(lower=lemma.islower() and not form.islower())
            for form, lemma in zip(forms, lemmas, strict=True)
        ]
        edits, gold = Edits.collect(seen, least=3)
        task = cls.task(edits, words)
        labeller = Labeller.train(
            cls.parts(edits), templates.LEMMATISING, task, gold, settings, "Learning lemmas", progress
        )
        keys, guesses = _keys(words), cls(edits, {}, labeller).lemmas(words, 1)
        uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
        gains: Counter[str] = Counter()
        for key, lemma, guess, count in zip(keys, lemmas, guesses, counts, strict=True):
            uses[key][lemma] += count
            gains[key] -= count * (guess == lemma)
        best = {key: counter.most_common(1)[0] for key, counter in uses.items()}
        return cls(edits, {key: lemma for key, (lemma, count) in best.items() if gains[key] + count > 0}, labeller)

    def lemmas(self, words: Words, threads: int | None) -> list[str]:
        numbers = self.labeller.label(self.task(self.edits, words), threads).tolist()
        return [
            self.irregular.get(key) or self.edits.edits[number].apply(words.forms.cased[row])
            for key, row, number in zip(_keys(words), words.rows.tolist(), numbers, strict=True)
        ]

    def pack(self) -> dict[str, Any]:
        return {"edits": self.edits.edits, "irregular": self.irregular}

    @classmethod
    def unpack(cls, arrays: Mapping[str, Array], settings: Mapping[str, Any]) -> Self:
        edits = Edits(settings["edits"])
        return cls(edits, dict(settings["irregular"]), Labeller.unpack(cls.parts(edits), arrays, settings))


def _lower(word: str) -> str:
    """Lower case in which each letter keeps its place."""
    return word.replace("İ", "i").lower()


def _keys(words: Words) -> list[str]:
    rows, tags = words.rows.tolist(), words.given["tag"].tolist()
    return [f"{tag} {words.forms.cased[row]}" for tag, row in zip(tags, rows, strict=True)]
