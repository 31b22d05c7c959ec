"""Learning a cross-lingual map, with a dictionary, a few pairs or none."""

from collections.abc import Sequence

import numpy as np

from smt.arrays import Floats
from smt.corpus.vocabulary import UNKNOWN
from smt.errors import SmtError, nearest
from smt.lexicon.embeddings import Embeddings
from smt.lexicon.maps import CrossLingualMap, Fit
from smt.lexicon.neighbours import NEIGHBOURHOOD, nearest_rows, unit
from smt.lexicon.romanization import mostly_arabic
from smt.lexicon.self_learning import Pairs, reweighted
from smt.work import Progress, silent

METHODS = ("supervised", "semi-supervised", "unsupervised")
_DENSITY_WORDS = 10_000


def learn_map(
    source: Embeddings,
    target: Embeddings,
    method: str = "supervised",
    dictionary: Sequence[tuple[str, str]] = (),
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> CrossLingualMap:
    """The dictionary's words are normalised and lower-case. Pairs with a word that the embeddings lack are skipped."""
    if method not in METHODS:
        raise SmtError(f"{method!r} is not a method. {nearest(method, METHODS)}")
    (x, centre), (z, _) = _centred(source.vectors), _centred(target.vectors)
    pairs = _rows_of(dictionary, source, target)
    first, second = reweighted(x, z, pairs, 0.1)
    mapped = unit(z @ second)
    density = nearest_rows(mapped, unit(x[:_DENSITY_WORDS] @ first), NEIGHBOURHOOD, threads).density
    across_scripts = mostly_arabic(source.words) != mostly_arabic(target.words)
    fit = Fit(method, len(pairs), 0, 1.0, True)
    return CrossLingualMap(source, centre, first, Embeddings(target.spelling, mapped), density, across_scripts, fit)


def _centred(vectors: Floats) -> tuple[Floats, Floats]:
    scaled = unit(vectors)
    centre = scaled.mean(axis=0, dtype=np.float64).astype(np.float32)
    scaled -= centre
    return unit(scaled), centre


def _rows_of(dictionary: Sequence[tuple[str, str]], source: Embeddings, target: Embeddings) -> Pairs:
    first = source.vocabulary.lookup(word for word, _ in dictionary).astype(np.int64)
    second = target.vocabulary.lookup(word for _, word in dictionary).astype(np.int64)
    known = (first != UNKNOWN) & (second != UNKNOWN)
    return Pairs(first[known], second[known])
