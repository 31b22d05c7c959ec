"""MIRA's and PRO's kernels against their definitions, and what the two learn."""

from dataclasses import replace

import numpy as np
import pytest

import smt
from smt._ext.tune_pairs import Learner
from smt.arrays import offsets_of
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.decode.sparse import SparseSettings, sparse_feature
from smt.errors import SmtError
from smt.experiment.model import Model
from smt.tune import Candidates, Indicators, TuneSettings, tune

METHODS = ["mira", "pro"]
RATE = 0.25
RATES = np.array([1, 1, 1, RATE, RATE, RATE, RATE])


def tiny(random):
    """A learner over 12 candidates with 3 columns and 4 indicators, its weights, and the same data in full."""
    rows, fixed = random.standard_normal((12, 3)).astype(np.float32), random.standard_normal(12)
    weights, ids = random.standard_normal(7), random.integers(4, size=(12, 3), dtype=np.int32)
    spans = 3 * np.arange(12)[:, None] + [0, 3]
    full = np.hstack([rows, [np.bincount(row, minlength=4) for row in ids]])
    return Learner(rows, fixed, ids.ravel(), spans, weights, RATE), weights, full, fixed


@pytest.mark.parametrize("seed", range(5))
def test_mira_gives_the_mean_of_its_hope_and_fear_updates(seed):
    random = np.random.default_rng(seed)
    learner, weights, full, fixed = tiny(random)
    gains, visits, seen = 3 * random.standard_normal(12), random.integers(3, size=20), [weights.copy()]
    for first in 4 * visits:
        scores = fixed + full @ seen[-1]
        hope, fear = (first + np.argmax((scores + sign * gains)[first : first + 4]) for sign in (1, -1))
        loss, difference = gains[hope] - gains[fear] - scores[hope] + scores[fear], full[hope] - full[fear]
        step = min(0.2, loss / (RATES @ difference**2)) if loss > 0 else 0
        seen.append(seen[-1] + step * RATES * difference)
    assert learner.mira(np.arange(0, 13, 4), gains, visits, 0.2) == pytest.approx(np.mean(seen[1:], axis=0), abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_ranking_ends_where_the_regularised_logistic_loss_is_flat(seed):
    random = np.random.default_rng(seed)
    learner, weights, full, fixed = tiny(random)
    (better, worse), costs, start = random.integers(12, size=(2, 30)), random.random(30), weights.copy()
    learner.rank(better, worse, costs, random.integers(30, size=5000))
    scores = fixed + full @ weights
    pull = (costs / (1 + np.exp(scores[better] - scores[worse]))) @ (full[better] - full[worse])
    assert (weights - start) / RATES == pytest.approx(pull, abs=1e-5)


class Lists:
    """Reranks fixed lists whose candidates are spoilt references, cut short or run on. Indicator 0 spoils more.

    Features: a hint of quality that also falls with length, as a language model's score does, and minus the length.
    """

    def __init__(self, sparse=False, sentences=200, size=30):
        random, shape = np.random.default_rng(0), (sentences, size)
        self.references = [Text(np.tile(np.arange(20, dtype=np.int32), sentences), 20 * np.arange(201), Vocabulary())]
        self.lengths = random.integers(14, 27, shape)
        self.fired = random.integers(5, size=shape, dtype=np.int32) if sparse else None
        spoilt = random.random((*shape, 26)) < 0.2
        hint = -spoilt.sum(axis=2) - self.lengths + 2 * random.standard_normal(shape)
        if sparse:
            spoilt |= (self.fired == 0)[..., None] & (random.random(spoilt.shape) < 0.5)
        self.tokens = np.where(spoilt, -1, np.arange(26, dtype=np.int32))
        self.features = np.stack([hint, -self.lengths], axis=2).astype(np.float32)

    def __call__(self, weights):
        scores = self.features @ weights[:2] + (0 if self.fired is None else weights[2:][self.fired])
        rows = np.arange(len(scores))[:, None], np.argsort(-scores, axis=1)[:, :10]
        lengths, self.ratio = self.lengths[rows], self.lengths[rows][:, 0].mean() / 20
        ids = self.tokens[rows][np.arange(26) < lengths[..., None]]
        sparse = None if self.fired is None else Indicators(self.fired[rows].ravel(), np.arange(lengths.size + 1), 5)
        lists = np.arange(0, lengths.size + 1, 10)
        return Candidates(self.features[rows].reshape(-1, 2), ids, offsets_of(lengths.ravel()), lists, sparse)

    def tune(self, start, **settings):
        return tune(self, self.references, np.array(start), np.ones(2, bool), TuneSettings(**settings), threads=1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("start", [[0.6, -0.4], [0.35, -0.65]])
def test_output_that_is_too_short_or_too_long_ends_near_the_length_of_the_references(method, start):
    lists = Lists()
    lists(np.array(start))
    assert abs(lists.ratio - 1) > 0.1
    lists(lists.tune(start, method=method).weights)
    assert lists.ratio == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize("method", METHODS)
def test_the_harmful_indicator_is_found_unless_regularisation_forbids(method):
    start = [0.5, -0.5, 0, 0, 0, 0, 0]
    free, held = (Lists(sparse=True).tune(start, method=method, sparse_regularisation=r) for r in (0.1, 1e6))
    assert free.weights[2] < -2 * np.abs(free.weights[3:]).max()
    assert np.abs(free.weights[:2]).sum() == pytest.approx(1)
    assert np.abs(held.weights[2:]).max() < 1e-3
    assert free.bleu > held.bleu + 2


def test_indicators_that_cannot_be_tuned_are_refused():
    lists = Lists(sparse=True)
    with pytest.raises(SmtError, match="mira or pro"):
        lists.tune([0.5, -0.5, 0, 0, 0, 0, 0])
    with pytest.raises(SmtError, match="8 weights for 7"):
        lists.tune([0.5, -0.5, 0, 0, 0, 0, 0, 0], method="pro")
    with pytest.raises(SmtError, match="from 0 to 4"):
        Indicators(np.array([5], np.int32), np.array([0, 1]), 5)


def test_smt_tune_stores_sparse_weights_and_mert_only_scales_them(sample, sample_model, smt_cli, tmp_path):
    plain = smt.load(sample_model("surface")).with_search(beam=10)
    pipeline, folder, files = plain.pipeline, tmp_path / "model", [tmp_path / "dev.en", tmp_path / "dev.ar"]
    first_words = Text.from_tokenized([" ".join(map(str, range(100)))])
    added = sparse_feature("sparse", first_words, first_words, SparseSettings())
    features = replace(plain.features, features=[*plain.features.features, added])
    Model(pipeline, features, features.weights({}), plain.decoder.settings, {}).save(folder)
    source, target = (lines[:40] for lines in sample["dev"])
    assert smt.load(folder).translate(source) == plain.translate(source)

    for file, lines in zip(files, (source, target), strict=True):
        file.write_text("\n".join(lines), "utf-8")
    smt_cli("tune", folder, *files, "--method", "MIRA", "--iterations", 2)
    stored, direct = smt.load(folder), Model(pipeline, features, features.weights({}), plain.decoder.settings, {})
    direct = direct.with_search(mbr=10)  # which tuning must not use
    direct.tune(source, target, TuneSettings("mira", 2))
    learnt = direct.features.sparse.model.weights
    assert learnt.any()
    assert np.array_equal(stored.features.sparse.model.weights, learnt)
    assert stored.weights == direct.weights

    stored.tune(source, target, TuneSettings("mert", 1))
    assert np.array_equal(stored.features.sparse.model.weights, learnt)
