import math
import random

import numpy as np
import pytest

import smt
from smt.decode import Given
from smt.experiment.lines import Lines


@pytest.fixture(scope="module", params=["surface", "pos"])
def model(request, sample_model):
    return smt.load(sample_model(request.param))


@pytest.fixture(scope="module")
def lines(sample):
    """The sample's own sentences leave a search nothing to miss, so their words are shuffled."""
    rng = random.Random(0)
    return [" ".join(rng.sample(words, len(words))) for words in map(str.split, sample["dev"][0][:100])]


def scores(model, lines, count=1, **search):
    return np.array([found[0].score for found in model.with_search(**search).n_best(lines, count)])


def test_screening_loses_little_against_trying_everything_and_beats_the_cube(model, lines):
    stack, screen, cube = (scores(model, lines, algorithm=name, beam=15).mean() for name in ("stack", "screen", "cube"))
    assert stack - screen < (stack - cube) / 2


def test_asking_for_a_list_does_not_change_the_best(model, lines):
    one, many = (scores(model, lines, count, algorithm="screen", beam=8) for count in (1, 20))
    assert one.tolist() == many.tolist()


@pytest.mark.parametrize("count", [31, 32, 33, 70])
def test_a_span_may_have_any_number_of_options(model, count):
    (item,) = model.prepare(model.pipeline.analyse(Lines(["the council met"], "")))
    factors = model.features.target_factors
    given = [Given(1, 2, [[word], *[[0]] * (factors - 1)]) for word in range(count)]
    sentence = type(item.sentence)(item.sentence.words, item.sentence.copies, given=given)
    stack, screen = (
        next(model.with_search(algorithm=name, beam=10**6, threshold=math.inf).decoder.decode([sentence], 500)).scores
        for name in ("stack", "screen")
    )
    np.testing.assert_allclose(screen, stack, atol=1e-4)
