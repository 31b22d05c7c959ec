"""The built-in tagger's first stage: splitting tokens into words."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, Self

from smt.arrays import Array, Ids, Offsets
from smt.factors import templates
from smt.factors.atoms import Words, fold
from smt.factors.edits import Edit, Edits
from smt.factors.labeller import Labeller, TaggerSettings, Task
from smt.work import Progress

_BREAK = "\n"  # between the words of a token, where an edit sees them as one string


@dataclass(frozen=True)
class Segmenter:
    """Edits are learnt on folded text. `spellings` then restores what a treebank adds to a word that it splits off."""

    edits: Edits
    spellings: Mapping[str, str]
    labeller: Labeller

    @staticmethod
    def parts(edits: Edits) -> list[list[str]]:
        """An edit shares weights with those that split off the same clitic or change the host alike."""
        return [[*edit.ends, *_clitic_parts(edit)] for edit in edits.edits]

    @staticmethod
    def task(edits: Edits, tokens: Words, ids: Ids, offsets: Offsets) -> Task:
        groups, candidates = edits.fitting(tokens.forms.text)
        return Task(tokens, ids, offsets, groups[tokens.rows], candidates)

    @staticmethod
    def gold(tokens: Sequence[str], splits: Sequence[Sequence[str]]) -> tuple[Edits, Ids]:
        """The edits that split normalised `tokens` into `splits`, and each one's number."""
        return Edits.collect([_splitting(token, words) for token, words in zip(tokens, splits, strict=True)], least=2)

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
        task = cls.task(edits, tokens, tokens.each, offsets)
        step = "Learning to split tokens"
        labeller = Labeller.train(cls.parts(edits), templates.SEGMENTING, task, gold, settings, step, progress)
        restored = _commonest(
            pair
            for form, number, words in zip(forms, gold.tolist(), splits, strict=True)
            if number > 0
            for pair in zip(_cut(form, edits.edits[number]), words, strict=True)
        )
        return cls(edits, {cut: word for cut, word in restored.items() if cut != word}, labeller)

    def label(self, tokens: Words, ids: Ids, offsets: Offsets, threads: int | None) -> Ids:
        """The number of each token's edit, which is 0 if it stays whole."""
        return self.labeller.label(self.task(self.edits, tokens, ids, offsets), threads)

    def split(self, form: str, number: int) -> list[str]:
        return [self.spellings.get(word, word) for word in _cut(form, self.edits.edits[number])]

    def pack(self) -> dict[str, Any]:
        return {"edits": self.edits.edits, "spellings": self.spellings}

    @classmethod
    def unpack(cls, arrays: Mapping[str, Array], settings: Mapping[str, Any]) -> Self:
        edits = Edits(settings["edits"])
        return cls(edits, dict(settings["spellings"]), Labeller.unpack(cls.parts(edits), arrays, settings))


def _splitting(token: str, words: Sequence[str]) -> Edit:
    """The edit matches folded text, but adds letters as the treebank spells them."""
    if len(words) == 1:
        return Edit()
    folded, result = fold(token), _BREAK.join(words)
    edit = Edit.between(folded, fold(result))
    if edit.apply(folded).replace(_BREAK, "") != folded:
        edit = edit._replace(front=result[: len(edit.front)], back=result[len(result) - len(edit.back) :])
    if _BREAK in edit.front and not edit.old_front and len(token) > len(edit.old_back) + 1:
        # In للجنة, which is ل and اللجنة, nothing is taken away. Such an edit must not fit every word.
        edit = edit._replace(old_front=folded[0], front=edit.front + folded[0])
    return edit


def _cut(token: str, edit: Edit) -> list[str]:
    """The words that `edit` makes of `token`. Where it only cuts, they keep the token's own letters."""
    words = edit.apply(token).split(_BREAK)
    if fold("".join(words)) != fold(token):
        return words
    return [token[start:end] for start, end in pairwise([0, *accumulate(map(len, words))])]


def _clitic_parts(edit: Edit) -> list[str]:
    *before, front = edit.front.split(_BREAK)
    back, *after = edit.back.split(_BREAK)
    counts = [f"before {len(before)}", f"after {len(after)}"]
    return [*counts, f"host {front}-", f"host -{back}", *(f"{word}+" for word in before), *(f"+{w}" for w in after)]


def _commonest(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The commonest value of each key."""
    return dict(pair for pair, _ in reversed(Counter(pairs).most_common()))
