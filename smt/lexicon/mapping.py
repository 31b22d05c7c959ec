"""Learning a cross-lingual map, with a dictionary, a few pairs or none."""

from collections.abc import Sequence

import numpy as np

from smt.arrays import Floats
from smt.corpus.vocabulary import UNKNOWN
from smt.errors import SmtError, nearest
from smt.lexicon import annealing
from smt.lexicon.embeddings import Embeddings
from smt.lexicon.maps import CrossLingualMap, Fit
from smt.lexicon.neighbours import NEIGHBOURHOOD, nearest_rows, unit
from smt.lexicon.romanization import mostly_arabic
from smt.lexicon.self_learning import Pairs, refine, reweighted
from smt.work import Progress, silent, without_blas_threads

METHODS = ("supervised", "semi-supervised", "unsupervised")
# The words of each side that each round matches.
_REFINEMENT = [10_000, 20_000]
_GROWTH = [4000, 4000, 4000, 4000, 7000, 7000, 10_000, 10_000, 15_000]
_RESTART_SHARE = 20  # a second run starts from one in so many of the first run's pairs
_CONVERGED = 0.6  # the least agreement
_DENSITY_WORDS = 10_000  # a target word's neighbourhood is sought among so many source words


@without_blas_threads()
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
    if method == "unsupervised" and dictionary:
        raise SmtError("The unsupervised method takes no dictionary. Leave it out, or choose another method.")
    seeds = _rows_of(dictionary, source, target)
    if len(_rows_of([(second, first) for first, second in dictionary], source, target)) > 2 * len(seeds):
        raise SmtError("The dictionary's columns, or the two embeddings, look swapped. Put the source first in both.")
    if method != "unsupervised" and not seeds:
        raise SmtError(
            f"None of the dictionary's {len(dictionary)} pairs has both words in the embeddings. Give commoner words."
        )
    (x, centre), (z, _) = _centred(source.vectors), _centred(target.vectors)
    random = np.random.default_rng(seed)

    progress("Learning the map", 0, 0)
    if method == "supervised":
        pairs, rounds = seeds, _REFINEMENT
        agreement, iterations = _held_out_agreement(x, z, seeds, random), len(rounds)
    else:
        pairs, rounds = annealing.anneal(x, z, seeds), _GROWTH
        restart = pairs[random.permutation(len(pairs))[: max(len(pairs) // _RESTART_SHARE, 10)]]
        agreement, iterations = pairs.share_in(annealing.anneal(x, z, restart)), annealing.ITERATIONS + len(rounds)
    for done, words in enumerate(rounds):
        progress("Learning the map", done, len(rounds))
        pairs = refine(x, z, pairs, words, threads, mutual=method == "supervised") + seeds

    progress("Mapping the target words", 0, 0)
    first, second = reweighted(x, z, pairs)
    mapped = unit(z @ second)
    density = nearest_rows(mapped, unit(x[:_DENSITY_WORDS] @ first), NEIGHBOURHOOD, threads).density
    across_scripts = mostly_arabic(source.words[:1000]) != mostly_arabic(target.words[:1000])
    fit = Fit(method, len(seeds), iterations, agreement, agreement >= _CONVERGED)
    given = np.frombuffer("".join(f"{word}\n{other}\n" for word, other in dict.fromkeys(dictionary)).encode(), np.uint8)
    shared = Embeddings(target.spelling, mapped)
    return CrossLingualMap(source, centre, first, shared, density, across_scripts, fit, given)


def _held_out_agreement(x: Floats, z: Floats, seeds: Pairs, random: np.random.Generator) -> float:
    """The share of held-out words with a translation that is nearer than 95% of the target words."""
    words = np.unique(seeds.source)
    words = random.permutation(words)[: min(len(words) // 5 + 1, 1000)]
    is_held = np.isin(seeds.source, words)
    first, second = reweighted(x, z, seeds[~is_held])
    held, others = seeds[is_held], random.permutation(len(z))[:2000]
    queries = unit(x[held.source] @ first)
    cosines = (queries * unit(z[held.target] @ second)).sum(axis=1)
    near = cosines > np.quantile(queries @ unit(z[others] @ second).T, 0.95, axis=1)
    return len(np.unique(held.source[near])) / len(words)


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
