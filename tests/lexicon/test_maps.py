import numpy as np
import pytest

from smt.errors import SmtError
from smt.lexicon import Embeddings, evaluate, induce, learn_map, load_map, save_map

SEED_PAIRS = {"supervised": 200, "semi-supervised": 25, "unsupervised": 0}


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("method", SEED_PAIRS)
def test_a_planted_rotation_is_recovered(planted, method, seed):
    source, target, pairs = planted(seed=seed)
    mapping = learn_map(source, target, method, pairs[: SEED_PAIRS[method]])
    assert mapping.fit.converged
    assert evaluate(mapping, pairs[200:])[0]["acc@1"] > 99


@pytest.mark.parametrize("method", SEED_PAIRS)
def test_unrelated_spaces_do_not_converge(planted, method):
    source, _, pairs = planted()
    assert not learn_map(source, planted(seed=1)[1], method, pairs[: SEED_PAIRS[method]]).fit.converged


@pytest.mark.parametrize("method", SEED_PAIRS)
def test_fifty_words_in_more_dimensions_than_that(planted, method):
    source, target, pairs = planted(50, 300, noise=0)
    mapping = learn_map(source, target, method, pairs[: SEED_PAIRS[method]])
    assert evaluate(mapping, pairs[:25])[0]["acc@1"] == 100
    assert len(induce(mapping, ["s1"], 99)[0]) == 50


@pytest.mark.parametrize("method", SEED_PAIRS)
def test_the_sides_may_differ_in_size_and_dimensions(planted, method):
    source, target, pairs = planted()
    wider = Embeddings.of(target.words[:550], np.pad(target.vectors[:550], [(0, 0), (0, 7)]))
    mapping = learn_map(source, wider, method, pairs[: SEED_PAIRS[method]])
    assert evaluate(mapping, pairs[200:])[0]["known"]["acc@1"] > 99


def test_threads_and_storing_change_nothing(planted, tmp_path):
    source, target, pairs = planted(2500)
    one, three = (learn_map(source, target, "supervised", pairs[:200], threads=threads) for threads in (1, 3))
    save_map(tmp_path / "map", three)
    stored = load_map(tmp_path / "map")
    assert stored.fit == one.fit
    assert induce(stored, source.words, 3, threads=3) == induce(one, source.words, 3, threads=1)


def test_a_map_keeps_its_dictionary_and_induces_without_it(planted, tmp_path):
    source, target, pairs = planted()
    save_map(tmp_path / "map", learn_map(source, target, "supervised", [*pairs[:200], ("new", "t1"), ("new", "جديد")]))
    stored = load_map(tmp_path / "map")
    assert (len(stored.given), stored.given["new"]) == (201, ["t1", "جديد"])
    assert induce(stored, ["new"]) == [[]]


def test_a_useless_dictionary_is_refused(planted):
    source, target, pairs = planted()
    with pytest.raises(SmtError, match="swapped"):
        learn_map(source, target, "supervised", [(second, first) for first, second in pairs])
    with pytest.raises(SmtError, match="None of the dictionary's 1 pairs"):
        learn_map(source, target, "semi-supervised", [("no", "non")])
