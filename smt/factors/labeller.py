"""The sequence model behind each stage of the built-in tagger: an averaged perceptron with beam search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from smt._ext.tagger_learn import Perceptron
from smt._ext.tagger_search import Search
from smt._ext.tagger_weights import StoredWeights, Weights
from smt.arrays import Array, Ids, Offsets, offsets_of
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.errors import SmtError
from smt.factors.atoms import Words, parse_name
from smt.work import Progress, ordered_map

_LABEL, _MAX_TERMS, _REACH = -1, 3, 2  # as in tagger_search.pxd
_ARRAYS = ("features", "starts", "parts", "values")
_SCALE = 8  # stored weights count in these fractions of one update
_SHARD = 1 << 19
_WIDTH = 4
_MARGIN = 1.0  # by which the right label must win in training, in updates per template
_THRESHOLD = 1.0  # a label or path that trails by more is dropped, in the same unit
_DROPOUT = 0.2


@dataclass(frozen=True)
class TaggerSettings:
    """How a tagger is trained. `prune` drops the weights that lie below it, for a smaller tagger."""

    epochs: int = 10
    prune: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        if self.epochs < 1 or not self.prune >= 0 or self.seed < 0:
            raise SmtError("A tagger needs at least 1 epoch, and neither its pruning nor its seed may be negative.")


@dataclass(frozen=True)
class Task:
    """Sentences to label: `ids` index `words`, and word `i` may take the labels in row `groups[i]` of `candidates`."""

    words: Words
    ids: Ids
    offsets: Offsets
    groups: Ids
    candidates: Text


def candidate_rows(rows: Sequence[Sequence[int]]) -> Text:
    ids = np.array([label for row in rows for label in row], np.int32)
    return Text(ids, offsets_of([len(row) for row in rows]), Vocabulary())


class Templates:
    """Feature templates such as "text(-2:)@-1 label@-1": up to three atoms, each with its offset if that is not 0."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self._atoms = Vocabulary()
        self.terms = [[self._term(term) for term in name.split()] for name in names]
        if not all(1 <= len(terms) <= _MAX_TERMS for terms in self.terms):
            raise ValueError("a feature template has too few or too many atoms")

    def _term(self, term: str) -> tuple[int, int]:
        atom, _, offset = term.partition("@")
        if abs(int(offset or 0)) > _REACH:
            raise ValueError(f"{term} looks too far")
        return int(offset or 0), _LABEL if parse_name(atom)[0] == "label" else int(self._atoms.add([atom])[0])

    @classmethod
    def usable(cls, names: Sequence[str], words: Words) -> "Templates":
        """Those of `names` whose sources `words` offers and whose affixes are in its alphabet."""
        letters = set("".join(words.forms.text))

        def offered(term: str) -> bool:
            source, (before, _, _, after) = parse_name(term.partition("@")[0])
            return (source == "label" or words.offers(source)) and letters.issuperset(before + after)

        return cls([name for name in names if all(map(offered, name.split()))])

    def atoms(self, words: Words) -> Array:
        return words.atoms(self._atoms.words)


class Labeller:
    """Label `i` is made of the parts `labels[i]`. Labels that share a part share its weights."""

    def __init__(self, labels: Sequence[Sequence[str]], templates: Templates, arrays: Mapping[str, Array]) -> None:
        self._templates, self._parts = templates, Text.from_sentences(labels)
        self._arrays = {name: arrays[name] for name in _ARRAYS}
        self._weights = StoredWeights(**self._arrays, part_count=len(self._parts.vocabulary))

    @classmethod
    def train(
        cls,
        labels: Sequence[Sequence[str]],
        names: Sequence[str],
        task: Task,
        gold: Ids,
        settings: TaggerSettings,
        step: str,
        progress: Progress,
    ) -> "Labeller":
        """Learn `gold`, in which a negative label is unknown, with those templates of `names` that `task` can fill."""
        templates, parts = Templates.usable(names, task.words), Text.from_sentences(labels)
        if len(parts.vocabulary) > 0xFFFF:
            raise SmtError(f"{step}: the treebank has too many distinct labels. Check the order of its columns.")
        perceptron = Perceptron(len(parts.vocabulary), _DROPOUT)
        search = _search(perceptron, 1, templates, templates.atoms(task.words), task, parts)
        random = np.random.default_rng(settings.seed)
        for epoch in range(settings.epochs):
            progress(step, epoch, settings.epochs)
            order = random.permutation(len(task.offsets) - 1)
            perceptron.learn(search, task.ids, task.offsets, gold, order, round(_MARGIN * len(templates.names)))
        return cls(labels, templates, _stored(*perceptron.averages(), settings.prune))

    def label(self, task: Task, threads: int | None) -> Ids:
        """The label of each of `task.ids`."""
        atoms = self._templates.atoms(task.words)
        cuts = np.unique([*np.searchsorted(task.offsets, range(0, len(task.ids), _SHARD)), len(task.offsets) - 1])

        def label_shard(bounds: tuple[int, int]) -> Ids:
            search = _search(self._weights, _SCALE, self._templates, atoms, task, self._parts)
            return search.label(task.ids, task.offsets[bounds[0] : bounds[1] + 1])

        return np.concatenate([np.empty(0, np.int32), *ordered_map(label_shard, pairwise(cuts), threads)])

    def pack(self) -> tuple[dict[str, Array], dict[str, Any]]:
        return self._arrays, {"templates": self._templates.names}

    @classmethod
    def unpack(
        cls, labels: Sequence[Sequence[str]], arrays: Mapping[str, Array], settings: Mapping[str, Any]
    ) -> "Labeller":
        return cls(labels, Templates(settings["templates"]), arrays)


def _search(weights: Weights, scale: int, templates: Templates, atoms: Array, task: Task, parts: Text) -> Search:
    threshold = round(_THRESHOLD * scale * len(templates.names))
    return Search(weights, templates.terms, atoms, task.groups, task.candidates, parts, _WIDTH, threshold)


def _stored(features: Array, parts: Ids, means: Array, prune: float) -> dict[str, Array]:
    """The arrays of `StoredWeights`."""
    values = np.rint(means * _SCALE).clip(-0x7FFF, 0x7FFF)
    kept = np.flatnonzero((np.abs(means) >= prune) & (values != 0))
    kept = kept[np.lexsort((parts[kept], features[kept]))]
    distinct, counts = np.unique(features[kept], return_counts=True)
    starts = offsets_of(counts).astype(np.uint32)
    return dict(
        zip(_ARRAYS, (distinct, starts, parts[kept].astype(np.uint16), values[kept].astype(np.int16)), strict=True)
    )
