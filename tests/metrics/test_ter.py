"""The TER kernel counts exactly sacrebleu's edits, also where the search's limits decide the count."""

import random

import pytest
from sacrebleu.metrics.lib_ter import translation_edit_rate

from smt.corpus.files import read_lines
from smt.metrics import canonical_tokens
from smt.metrics.measures import Ter
from smt.metrics.segments import Segments


def assert_same_edits(hypotheses, references):
    expected = [list(translation_edit_rate(*pair)) for pair in zip(hypotheses, references, strict=True)]
    assert Ter().statistics(Segments(hypotheses, [references])).tolist() == expected


def test_short_segments_full_of_ties():
    rng = random.Random(0)
    assert_same_edits(*([rng.choices("abcd", k=rng.randint(0, 10)) for _ in range(400)] for _ in range(2)))


@pytest.mark.parametrize(
    ("length", "reference_length", "types"),
    [(1, 130, 9), (2, 100, 9), (3, 200, 9), (90, 2, 9), (20, 90, 30), (28, 28, 2)],
)
def test_the_band_and_the_limit_on_trials(length, reference_length, types):
    rng = random.Random(0)
    words = [str(number) for number in range(types)]
    assert_same_edits(*([rng.choices(words, k=size) for _ in range(2)] for size in (length, reference_length)))


@pytest.mark.parametrize(("block", "distance"), [(10, 12), (11, 12), (2, 50), (2, 51)])
def test_the_limits_on_a_shift(block, distance):
    words = [str(number) for number in range(block + distance)]
    moved = words[block:] + words[:block]
    assert_same_edits([moved, words], [words, moved])


def test_real_paragraphs(shared):
    names = "baselines/test.moses-surface.ar", "data/un/test.ar"
    assert_same_edits(*([canonical_tokens(line) for line in read_lines(shared / name)[::50]] for name in names))
