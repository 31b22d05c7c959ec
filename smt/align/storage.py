"""Saved aligners."""

from dataclasses import asdict
from itertools import chain

import numpy as np

from smt.align.aligner import Aligner
from smt.align.lexicon import Counts, Words
from smt.align.models import STAGES
from smt.align.settings import AlignSettings
from smt.align.stems import Stemmer
from smt.arrays import Array
from smt.corpus.files import StrPath
from smt.corpus.store import Component, described_by, load_folder, save_folder
from smt.corpus.vocabulary import Vocabulary

KIND = "word aligner"
_VERSION = 1
_SIDES = "source", "target"
_DIRECTIONS = "forward", "reverse"


def save_aligner(aligner: Aligner, folder: StrPath) -> None:
    counts = aligner.counts.nonzero()
    arrays: dict[str, Array] = {"sources": counts.sources, "targets": counts.targets, "counts": counts.values}
    for n, side in enumerate(_SIDES):
        arrays[f"{side}_pieces"] = aligner.vocabularies[n].to_array()
        arrays[f"{side}_frequencies"] = aligner.frequencies[n]
        if stemmer := aligner.stemmers[n]:
            arrays[f"{side}_words"] = stemmer.words.to_array()
            arrays[f"{side}_prefixes"] = Vocabulary(sorted(stemmer.prefixes)).to_array()
    for stage, parameters in enumerate(aligner.parameters):
        arrays |= {f"{direction}_{stage}": values for direction, values in zip(_DIRECTIONS, parameters, strict=True)}
    save_folder(folder, KIND, {"aligner": Component(KIND, _VERSION, arrays, asdict(aligner.settings))})


def load_aligner(folder: StrPath) -> Aligner:
    components = load_folder(folder, KIND)
    with described_by(folder):
        component = components["aligner"].expect(KIND, _VERSION)
        settings, arrays = AlignSettings(**component.settings), component.arrays

        def words(name: str) -> Vocabulary:
            return Vocabulary.from_array(arrays[name])

        aligner = Aligner(
            settings,
            [
                Stemmer(words(f"{s}_words"), frozenset(words(f"{s}_prefixes"))) if settings.stems else None
                for s in _SIDES
            ],
            [words(f"{side}_pieces") for side in _SIDES],
            [arrays[f"{side}_frequencies"] for side in _SIDES],
            Counts(arrays["sources"], arrays["targets"], arrays["counts"]),
            [[arrays[f"{direction}_{stage}"] for direction in _DIRECTIONS] for stage in range(len(settings.schedule))],
        )
        _require_consistent(aligner)
    return aligner


def _require_consistent(aligner: Aligner) -> None:
    """The kernels index with what is stored, and check nothing."""
    counts = aligner.counts
    words = list(map(Words, aligner.vocabularies, aligner.frequencies))
    for side, ids in zip(words, (counts.sources, counts.targets), strict=True):
        in_range = ids.dtype == np.int32 and ((ids >= 0) & (ids < side.size)).all()
        if not in_range or len(side.frequencies) != side.size or counts.values.shape != (len(ids), 2):
            raise ValueError("the counts do not fit the words")
    for (name, _), parameters in zip(aligner.settings.schedule, aligner.parameters, strict=True):
        for given, generated, values in zip(words, words[::-1], parameters, strict=True):
            if values.shape != STAGES[name](given, generated, aligner.settings.smoothing).initial().shape:
                raise ValueError(f"the parameters do not fit {name}")
    if not all(a.dtype == np.float64 and np.isfinite(a).all() for a in chain([counts.values], *aligner.parameters)):
        raise ValueError("some values are not numbers")
