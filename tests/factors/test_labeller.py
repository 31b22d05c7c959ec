"""The kernels against direct calculations."""

from itertools import product

import numpy as np
import pytest

from smt._ext.tagger_atoms import Spellings, find_sorted, number_pairs
from smt._ext.tagger_search import Search
from smt._ext.tagger_weights import StoredWeights
from smt.corpus.text import Text
from smt.factors.edits import Edit, Edits
from smt.factors.labeller import candidate_rows

LABEL, OUTSIDE = -1, 0xFFFFFFFF
TEMPLATES = [[(0, 0)], [(-2, 0)], [(1, 0), (1, 1)], [(0, 1), (2, 0)], [(-1, LABEL), (0, 0)], [(-2, LABEL), (-1, LABEL)]]
PARTS = [[0], [1, 2], [0, 2]]


def mix(seed, value):
    product = (seed ^ value) * 0x9E3779B97F4A7C15 % 2**64
    return product ^ product >> 32


def features(atoms, words, labels):
    for at, (number, terms) in product(range(len(words)), enumerate(TEMPLATES)):
        value = mix(1, number)
        for offset, column in terms:
            if not 0 <= (place := at + offset) < len(words):
                value = mix(value, OUTSIDE)
            else:
                value = mix(value, labels[place] if column == LABEL else atoms[words[place]][column])
        yield at, value % 2**32


@pytest.mark.parametrize("width", [3, 20], ids=["sparse", "dense"])
@pytest.mark.parametrize("seed", range(10))
def test_a_wide_beam_finds_the_best_labels(seed, width):
    random = np.random.default_rng(seed)
    atoms, words = random.integers(3, size=(4, 2)).tolist(), random.integers(4, size=5).tolist()
    allowed = [[0, 1, 2], [0, 1, 2], [0, 2], [1]]
    paths = {path: list(features(atoms, words, path)) for path in product(*(allowed[word] for word in words))}
    keys = sorted({key for found in paths.values() for _, key in found})
    values = random.integers(-999, 999, (len(keys), width), np.int16)
    table = dict(zip(keys, values.tolist(), strict=True))
    scores = {p: sum(table[key][part] for at, key in found for part in PARTS[p[at]]) for p, found in paths.items()}

    starts = np.arange(len(keys) + 1, dtype=np.uint32) * width
    parts = np.tile(np.arange(width, dtype=np.uint16), len(keys))
    weights = StoredWeights(np.array(keys, np.uint32), starts, parts, values.ravel(), width)
    groups, rows = np.arange(4, dtype=np.int32), (candidate_rows(allowed), candidate_rows(PARTS))
    search = Search(weights, TEMPLATES, np.array(atoms, np.uint32), groups, *rows, 9, 10**8)
    twice = Text.from_sentences([words, [], words])  # the second time, from the cache
    first, second = search.label(np.array(words * 2, np.int32), twice.offsets).reshape(2, -1).tolist()
    assert scores[tuple(first)] == max(scores.values())
    assert first == second


@pytest.mark.parametrize(("start", "stop"), [(0, None), (1, None), (-3, None), (0, -2), (2, 3), (-2, -1), (4, 2)])
def test_a_respelling_hashes_as_the_word_that_it_makes(start, stop):
    words = ["", "a", "كتب", "مكتبات", "😀 long word"]
    respelt = [f"ال{word[start:stop]}ة" for word in words]
    assert np.array_equal(Spellings(words).slices("ال", start, stop, "ة"), Spellings(respelt).slices())
    assert len(set(Spellings(words).slices())) == len(words)


def test_pairs_are_numbered_as_they_appear():
    numbers, firsts = number_pairs(np.array([5, 0, 5, 5, 1], np.int32), np.array([1, 0, 1, 0, 5], np.int32))
    assert (numbers.tolist(), firsts.tolist()) == ([0, 1, 0, 2, 3], [0, 1, 3, 4])


@pytest.mark.parametrize("size", range(10))
def test_sorted_keys_are_found(size):
    keys, wanted = [2 * n + 1 for n in range(size)], range(2 * size + 2)
    found = find_sorted(np.array(keys, np.uint32), np.array(wanted, np.uint32))
    assert found.tolist() == [keys.index(key) if key in keys else -1 for key in wanted]


def test_edits_make_their_results_and_are_offered_exactly_where_they_fit():
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("ab.c"), random.integers(1, 6))) for _ in range(300)]
    pairs = list(zip(words[:60], words[60:120], strict=True))
    seen = [Edit.between(word, result) for word, result in pairs]
    assert [edit.apply(word) for edit, word in zip(seen, words, strict=False)] == words[60:120]

    def fits(edit, word):
        room = len(word) - len(edit.old_front) - len(edit.old_back)
        return (
            word.startswith(edit.old_front) and word.endswith(edit.old_back) and (room == 0 if edit.whole else room > 0)
        )

    edits, _ = Edits.collect(seen, least=1)
    groups, candidates = edits.fitting(words)
    rows = np.split(candidates.ids, candidates.offsets[1:-1])
    for word, group in zip(words, groups, strict=True):
        assert sorted(rows[group]) == [number for number, edit in enumerate(edits.edits) if fits(edit, word)]
