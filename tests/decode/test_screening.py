import numpy as np
import pytest

import smt


@pytest.fixture(scope="module", params=["surface", "pos"])
def model(request, sample_model):
    return smt.load(sample_model(request.param))


def scores(model, lines, count=1, **search):
    return np.array([found[0].score for found in model.with_search(**search).n_best(lines, count)])


def test_screening_loses_little_against_trying_everything_and_beats_the_cube(model, sample):
    lines = sample["dev"][0][:60]
    stack, screen, cube = (scores(model, lines, algorithm=name, beam=15).mean() for name in ("stack", "screen", "cube"))
    assert stack - screen < (stack - cube) / 2


def test_asking_for_a_list_does_not_change_the_best(model, sample):
    lines = sample["dev"][0][:60]
    one, many = (scores(model, lines, count, algorithm="screen", beam=8) for count in (1, 20))
    assert one.tolist() == many.tolist()
