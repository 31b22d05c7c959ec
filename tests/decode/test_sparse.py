"""The sparse column of a translation is the weight of the indicators that a plain reading of the templates finds."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.decode import Decoder, Given, LogLinearModel, Origin, Path, SearchSettings, Sentence
from smt.decode import features as f
from smt.decode.sparse import SparseSettings, sparse_feature
from smt.errors import SmtError
from smt.phrases import Entry, table_from_entries

TEXT = Text(np.array([2, 2, 2, 0, 0, 1, 3], np.int32), np.array([0, 7]), Vocabulary("abcd"))
SOURCE_RANKS, TARGET_RANKS = {2: 0, 0: 1}, {2: 0, 0: 1, 1: 2}
UNPRUNED = SearchSettings(beam=10**8, threshold=math.inf)
ALL = SparseSettings().templates


def world(seed, templates):
    """A model with random phrases, links and sparse weights, and a sentence with an unknown word and a given phrase."""
    rng = random.Random(seed)
    words = [rng.randrange(4) for _ in range(4)]
    words.insert(rng.randrange(5), -1)

    def entry(source, length):
        links = [(i, j) for i in range(len(source)) for j in range(length) if rng.random() < 0.3]
        return Entry([(w,) for w in source], [(rng.randrange(4),) for _ in range(length)], [-rng.random()], links)

    sources = sorted({tuple(words[s : s + n]) for s in range(5) for n in (1, 2, 3) if -1 not in words[s : s + n]})
    entries = [entry(source, length) for source in sources for length in rng.sample([0, 1, 2, 3, 9], 2)]
    sparse = sparse_feature("sparse", TEXT, TEXT, SparseSettings(templates, 2, 3))
    sparse = sparse.with_weights(np.random.default_rng(seed).standard_normal(len(sparse.model.weights)))
    step = f.Translation("table", table_from_entries(entries, 1, 1), [0], [0], 0)
    model = LogLinearModel([step, f.Distortion("jumps"), sparse, f.UnknownPenalty("unknown")], [Path(("table",))])
    given = [Given(0, 2, [[2, 0]], exclusive=False, links=[(0, 1)])]
    return model, Sentence(np.array([words], np.int32), np.full((1, 5), 99, np.int32), given=given)


def described(sentence, found, rank):
    """Each indicator as its template and its place in that template's block."""
    source = [SOURCE_RANKS.get(word, 2) for word in sentence.words[0].tolist()]
    target = [TARGET_RANKS.get(word, 3) for word in found.words_of(rank)[:, 0].tolist()]
    previous_end = 0
    for start, end, first, last, origin in found.phrases_of(rank).tolist():
        move = 0 if start == previous_end else 1 if start > previous_end else 2
        yield from [("orientation", (0, source[start], move)), ("orientation", (1, source[end - 1], move))]
        previous_end = end
        if origin == Origin.TABLE:
            links = [(i, j) for i, j in found.links_of(rank).tolist() if start <= i < end]
            yield "lengths", (end - start, min(last - first, 7))
            yield from (("pairs", (source[i], target[j])) for i, j in links)
            yield from (("deleted", (source[i],)) for i in set(range(start, end)) - {i for i, _ in links})
            yield from (("inserted", (target[j],)) for j in set(range(first, last)) - {j for _, j in links})


@pytest.mark.parametrize("templates", [ALL, *((name,) for name in ALL)])
@pytest.mark.parametrize("seed", range(4))
def test_the_search_and_the_lists_fire_what_the_templates_say(seed, templates):
    model, sentence = world(seed, templates)
    weights, indicators = np.array([0.3, 0.1, 0.7, 0.01]), model.sparse.model
    [found] = Decoder(model, weights, UNPRUNED).decode([sentence], 200, threads=1)
    ids, offsets = indicators.fired([sentence], [found])
    blocks = indicators.numbering().blocks
    assert len(found) == 200
    assert found.scores == pytest.approx(found.features @ weights, abs=1e-4)
    for rank in range(len(found)):
        places = [(blocks[name], place) for name, place in described(sentence, found, rank) if name in templates]
        expected = sorted(first + np.ravel_multi_index(place, shape) for (first, shape), place in places)
        assert sorted(ids[offsets[rank] : offsets[rank + 1]]) == expected
        assert found.features[rank, 2] == pytest.approx(indicators.weights[expected].sum(), abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_recombination_loses_no_best_translation(seed):
    model, sentence = world(seed, ALL)
    weights = np.array([0.3, 0.1, 0.7, 0.01])
    [every] = Decoder(model, weights * [1, 1, 0, 1], UNPRUNED).decode([sentence], 10**6, threads=1)
    [best] = Decoder(model, weights, UNPRUNED).decode([sentence], threads=1)
    assert best.scores[0] == pytest.approx((every.features @ weights).max(), abs=1e-4)


def test_an_empty_sentence_fires_nothing():
    model, _ = world(0, ALL)
    sentence = Sentence(np.zeros((1, 0), np.int32), np.zeros((1, 0), np.int32))
    ids, offsets = model.sparse.model.fired([sentence], list(Decoder(model, np.ones(4), UNPRUNED).decode([sentence])))
    assert (ids.tolist(), offsets.tolist()) == ([], [0, 0])


def test_weights_that_do_not_fit_the_templates_never_reach_the_search():
    model, _ = world(0, ALL)
    with pytest.raises(ValueError, match="have 3 weights"):
        Decoder(model.with_feature(model.sparse.with_weights(np.ones(3))), np.ones(4), UNPRUNED)
    with pytest.raises(ValueError, match="one Sparse"):
        replace(model, features=[*model.features, replace(model.sparse, name="again")])


@pytest.mark.parametrize(
    "setting", [{"templates": ()}, {"templates": ("pair",)}, {"source_words": -1}, {"target_words": 10**6}]
)
def test_bad_settings_are_named(setting):
    with pytest.raises(SmtError, match=next(iter(setting))):
        SparseSettings(**setting)
