import numpy as np
import pytest

from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.errors import SmtError
from smt.tune import Candidates, TuneSettings, tune

LENGTH = 12
METHODS = ["mert", "mira", "pro"]
START = np.array([0.2, 0.6, 0.6, -0.6, 1.0])
TUNABLE = np.array([True, True, True, True, False])


class ToyDecoder:
    """Ranks spoilt copies of the references. Features: a hint of quality, two of noise, a constant, a penalty."""

    def __init__(self, sentences=40, n_best=10):
        random = np.random.default_rng(1)
        ids = np.arange(sentences * LENGTH, dtype=np.int32)
        self.references = [Text(ids, np.arange(sentences + 1) * LENGTH, Vocabulary())]
        spoilt = random.random((sentences, 100, LENGTH)) < 0.4
        self.tokens = np.where(spoilt, -1, ids.reshape(sentences, 1, LENGTH))
        self.features = random.standard_normal((sentences, 100, 5)).astype(np.float32)
        self.features[..., 0] = 0.3 * self.features[..., 0] - 0.5 * spoilt.sum(axis=2)
        self.features[..., 3] = np.arange(sentences)[:, None]
        self.features[..., 4] = -100 * (random.random((sentences, 100)) < 0.2)
        self.n_best, self.calls = n_best, []

    def __call__(self, weights):
        self.calls.append(weights)
        best = np.argsort(-(self.features @ weights), axis=1)[:, : self.n_best, None]
        features = np.take_along_axis(self.features, best, axis=1).reshape(-1, 5)
        ids = np.take_along_axis(self.tokens, best, axis=1).ravel()
        lists = np.arange(0, len(features) + 1, self.n_best)
        return Candidates(features, ids, np.arange(len(features) + 1) * LENGTH, lists)


def run(decoder, weights=START, tunable=TUNABLE, seed=0, threads=1, **settings):
    return tune(decoder, decoder.references, weights, tunable, TuneSettings(**settings), seed=seed, threads=threads)


@pytest.mark.parametrize("method", METHODS)
def test_tuning_finds_the_telling_feature_and_returns_its_best_decoding(method):
    decoder = ToyDecoder()
    result = run(decoder, method=method)
    assert result.bleu == max(result.history) > result.history[0] + 20
    assert result.weights[0] > 2 * np.abs(result.weights[1:3]).max()
    assert len(decoder.calls) == len(result.history)
    assert np.array_equal(result.weights, decoder.calls[np.argmax(result.history)])


@pytest.mark.parametrize("method", METHODS)
def test_fixed_and_constant_features_keep_their_weights(method):
    decoder = ToyDecoder()
    run(decoder, method=method)
    for weights in decoder.calls:
        assert np.abs(weights[TUNABLE]).sum() == pytest.approx(1)
        assert weights[3] == pytest.approx(-0.3)
        assert weights[4] == 1


@pytest.mark.parametrize("method", METHODS)
def test_the_seed_decides_the_result_and_the_threads_do_not(method):
    one, two, other = (run(ToyDecoder(), method=method, **how) for how in ({}, {"threads": 2}, {"seed": 1}))
    assert np.array_equal(one.weights, two.weights)
    assert not np.array_equal(one.weights, other.weights)


def test_the_starting_weights_win_when_every_change_decodes_worse():
    class Treacherous(ToyDecoder):
        def __call__(self, weights):
            candidates = super().__call__(weights)
            if len(self.calls) > 1:
                candidates.ids.reshape(-1, LENGTH)[candidates.lists[:-1]] = -1
            return candidates

    result = run(Treacherous(), patience=2)
    assert result.history[1:] == (0, 0)
    assert result.weights == pytest.approx([0.1, 0.3, 0.3, -0.3, 1])


@pytest.mark.parametrize("method", METHODS)
def test_it_stops_at_the_limit_or_when_nothing_can_change(method):
    assert len(run(ToyDecoder(), method=method, iterations=1).history) == 2
    assert len(run(ToyDecoder(n_best=100), method=method).history) == 2
    assert len(run(ToyDecoder(n_best=1), method=method).history) == 1
    assert len(run(ToyDecoder(), method=method, tunable=np.zeros(5, bool)).history) == 1


@pytest.mark.parametrize("method", METHODS)
def test_one_sentence_tunes_and_so_do_weights_of_zero(method):
    alone = run(ToyDecoder(sentences=1), method=method, max_step=0.5, regularisation=0.01)
    for result in alone, run(ToyDecoder(), np.array([0, 0, 0, 0, 1.0]), method=method):
        assert result.bleu > result.history[0]
        assert np.abs(result.weights[TUNABLE]).sum() == pytest.approx(1)


@pytest.mark.parametrize(
    "setting",
    [
        {"iterations": 0},
        {"n_best": 0},
        {"restarts": -1},
        {"max_step": float("nan")},
        {"method": "x"},
        {"regularisation": 0},
        {"sparse_regularisation": -1},
    ],
)
def test_bad_settings_are_named(setting):
    with pytest.raises(SmtError, match=next(iter(setting))):
        TuneSettings(**setting)


def test_bad_input_is_refused_before_it_reaches_a_kernel():
    decoder = ToyDecoder()
    with pytest.raises(SmtError, match="source has 40, the reference has 3"):
        tune(decoder, ToyDecoder(3).references, START, TUNABLE)
    with pytest.raises(SmtError, match="empty"):
        tune(decoder, [Text.from_tokenized([])], START, TUNABLE)
    good = decoder(START)
    with pytest.raises(SmtError, match="a candidate for every sentence"):
        Candidates(good.features, good.ids, good.offsets, np.concatenate([[0], good.lists]))
    good.features[7, 2] = np.nan
    with pytest.raises(SmtError, match="Feature 3"):
        Candidates(good.features, good.ids, good.offsets, good.lists)
