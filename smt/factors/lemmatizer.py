"""The built-in tagger's last stage: lemmas."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from smt.arrays import Array
from smt.factors import templates
from smt.factors.atoms import Words
from smt.factors.edits import Edit, Edits
from smt.factors.labeller import Labeller, TaggerSettings, Task
from smt.work import Progress

_REGULAR = 30  # an edit that this many words share is a rule


@dataclass(frozen=True)
class Lemmatizer:
    """Edits a word, whatever its context. `irregular` has, by tag and form, the known lemmas that follow no rule."""

    edits: Edits
    irregular: Mapping[str, str]
    labeller: Labeller

    @staticmethod
    def parts(edits: Edits) -> list[list[str]]:
        return [[*edit.ends, f"lower {edit.lower}"] for edit in edits.edits]

    @staticmethod
    def task(edits: Edits, words: Words) -> Task:
        groups, candidates = edits.fitting([_lower(form) for form in words.forms.cased])
        return Task(words, words.each, np.arange(len(words.rows) + 1), groups[words.rows], candidates)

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
        # A rare edit may be found for a word with the features that it has here, and missed with others.
        frequencies, guesses = Counter(seen), cls(edits, {}, labeller).lemmas(words, 1)
        keys, uses = _keys(words), defaultdict[str, Counter[str]](Counter)
        unsure = set()
        for key, lemma, guess, edit, count in zip(keys, lemmas, guesses, seen, counts, strict=True):
            uses[key][lemma] += count
            if guess != lemma or frequencies[edit] < _REGULAR:
                unsure.add((key, lemma))
        commonest = ((key, counter.most_common(1)[0][0]) for key, counter in uses.items())
        return cls(edits, dict(pair for pair in commonest if pair in unsure), labeller)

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
