import numpy as np
import pytest

from smt.corpus.cleaning import CleanSettings, clean, look_swapped


def test_each_dropped_pair_counts_under_one_reason():
    lengths = np.array([(5, 5), (0, 3), (0, 0), (1, 40), (1100, 1100), (1, 200), (100, 100), (1, 9)])
    result = clean(*lengths.T, CleanSettings())
    assert np.flatnonzero(result.kept).tolist() == [0, 6, 7]
    assert result.dropped == {"empty": 2, "too_long": 2, "badly_proportioned": 1}
    further = result.without("misaligned", np.array([False, True, False]))
    assert np.flatnonzero(further.kept).tolist() == [0, 7]
    assert further.dropped == result.dropped | {"misaligned": 1}


@pytest.mark.parametrize(
    ("source", "target", "languages", "swapped"),
    [
        ("the UN", "الأمم المتحدة UN", ("en", "ar"), False),
        ("الأمم المتحدة UN", "the UN", ("en", "ar"), True),
        ("the UN", "الأمم المتحدة", ("ar", "en"), True),
        ("the UN", "l'ONU", ("en", "ar"), False),
        ("the UN", "l'ONU", ("en", "fr"), False),
    ],
)
def test_swapped_sides(source, target, languages, swapped):
    assert look_swapped([source], [target], *languages) is swapped
