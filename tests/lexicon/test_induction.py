import math
from dataclasses import replace

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from smt.lexicon import CrossLingualMap, Embeddings, evaluate, induce, tune_weight
from smt.lexicon.evaluation import mcnemar
from smt.lexicon.induction import edit_similarity
from smt.lexicon.maps import Fit
from smt.lexicon.neighbours import nearest_both_ways
from smt.lexicon.romanization import romanize


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (7, 70), (1100, 2131)])
def test_nearest_neighbours_equal_a_full_sort(rows, columns):
    random = np.random.default_rng(rows)
    left, right = (random.integers(-5, 6, (count, 6)).astype(np.float32) for count in (rows, columns))
    for best, scores in zip(nearest_both_ways(left, right, 10, 2), (left @ right.T, right @ left.T), strict=True):
        assert np.array_equal(best.ids, np.argsort(-scores, axis=1, kind="stable")[:, :10])
        assert np.array_equal(best.scores, np.take_along_axis(scores, best.ids, axis=1))


@pytest.mark.parametrize("weight", [1.0, 0.7, 0.0])
@pytest.mark.parametrize("measure", ["csls", "cosine"])
def test_scores_equal_direct_calculation(noisy_map, measure, weight):
    mapping, _ = noisy_map
    sources, targets = mapping.source.words, mapping.target.words
    scores = mapping.project(sources).astype(float) @ mapping.target.vectors.T
    if measure == "csls":
        around_source, around_target = (np.sort(side, axis=1)[:, -10:].mean(axis=1) for side in (scores, scores.T))
        scores = (2 * scores - around_source[:, None] - around_target) / 2
    asked = sources[::100]
    found = induce(mapping, asked, 5, measure=measure, weight=weight)
    for word, row, candidates in zip(asked, scores[::100], found, strict=True):
        alike = np.array([1 - Levenshtein.distance(word, other) / max(len(word), len(other)) for other in targets])
        mixed = weight * row + (1 - weight) * alike
        assert [score for _, score in candidates] == pytest.approx(np.sort(mixed)[:-6:-1], abs=1e-5)
        assert all(mixed[targets.index(other)] == pytest.approx(score, abs=1e-5) for other, score in candidates)


def test_a_word_without_a_vector_has_only_its_spelling(noisy_map):
    mapping, _ = noisy_map
    assert induce(mapping, ["t1234"], 3) == [[]]
    assert induce(mapping, ["t1234"], 1, weight=0.75) == [[("t1234", pytest.approx(0.25))]]
    assert induce(mapping, []) == []


def test_tuning_trusts_whichever_evidence_is_sound(noisy_map):
    mapping, pairs = noisy_map
    assert tune_weight(mapping, pairs[500:700]) < 1  # s12 is spelt like t12
    renamed = replace(
        mapping, target=Embeddings.of([word[::-1] for word in mapping.target.words], mapping.target.vectors)
    )
    assert tune_weight(renamed, [(word, other[::-1]) for word, other in pairs[500:700]]) >= 0.9


def test_names_are_nearest_their_own_spelling_across_scripts():
    latin = ["philip", "chicago", "london", "victoria", "josé", "television", "democracy", "1999"]
    arabic = ["فيليب", "شيكاغو", "لندن", "فيكتوريا", "جوزيه", "التلفزيون", "الديمقراطية", "١٩٩٩"]
    assert edit_similarity(romanize(latin), romanize(arabic)).argmax(axis=1).tolist() == list(range(len(latin)))
    assert romanize(["", "ء", "москва"]) == ["", "", "москва"]


@pytest.mark.parametrize(("wins", "losses"), [(121, 59), (3, 10), (1, 0), (4, 4), (0, 0)])
def test_mcnemar_equals_direct_calculation(wins, losses):
    first = np.array([True] * wins + [False] * losses + [True] * 30 + [False] * 20)
    second = np.array([False] * wins + [True] * losses + [True] * 30 + [False] * 20)
    statistic = (abs(wins - losses) - 1) ** 2 / (wins + losses) if wins != losses else 0
    z = np.linspace(math.sqrt(statistic), 12, 200_000)
    p = 2 * np.trapezoid(np.exp(-z * z / 2), z) / math.sqrt(2 * math.pi)
    assert mcnemar(first, second) == pytest.approx({"wins": wins, "losses": losses, "chi2": statistic, "p": p})


def test_each_group_of_test_words_is_scored_apart():
    targets = ["uno", "dos", "hotel", "tres", *(f"z{i}" for i in range(16))]
    axes = np.eye(20, dtype=np.float32)
    source = Embeddings.of(["one", "two", "four"], [axes[0], axes[0] + axes[1] / 2, axes[3]])
    zeros, fit = np.zeros(20, np.float32), Fit("supervised", 0, 0, 1, True)
    mapping = CrossLingualMap(source, zeros, axes, Embeddings.of(targets, axes), zeros, False, fit)
    pairs = [("one", "uno"), ("one", "una"), ("two", "dos"), ("four", "cuatro"), ("hotel", "hotel"), ("three", "tres")]
    vectors, spelling = evaluate(mapping, pairs, [1, 0], measure="cosine")

    def row(scores):
        return [scores[key] for key in ("words", "acc@1", "acc@5", "acc@10")] + [scores["copy"]["acc@1"]]

    assert row(vectors) == [5, 20, 40, 40, 20]
    assert row(vectors["known"]) == [2, 50, 100, 100, 0]
    assert row(vectors["unknown"]) == [2, 0, 0, 0, 50]
    assert row(spelling["unknown"]) == [2, 100, 100, 100, 50]
    assert row(vectors["mix"]) == [4, 25, 50, 50, 25]
    assert vectors["known"]["random"] == pytest.approx({"acc@1": 5, "acc@5": 25, "acc@10": 50})
    assert vectors["mix"]["copy_unknown"]["acc@10"] == 75
    assert (vectors["mix"]["mcnemar"]["wins"], vectors["mix"]["mcnemar"]["losses"]) == (0, 1)
    assert row(vectors["without_identical"]) == [4, 25, 50, 50, 0]
    assert vectors["without_identical"]["mix"]["words"] == 2
    [known_only] = evaluate(mapping, pairs[:3])
    assert known_only["unknown"] is known_only["mix"] is None
