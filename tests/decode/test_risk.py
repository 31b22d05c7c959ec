import math
import random
from collections import Counter

import numpy as np
import pytest

from smt._ext.decode_risk import consensus_bleu
from smt.arrays import offsets_of
from smt.decode import Decoder, LogLinearModel, Path, SearchSettings, Sentence
from smt.decode import features as f
from smt.errors import SmtError
from smt.phrases import Entry, table_from_entries

# The best score belongs to a loner; the other three nearly agree.
TARGETS = [[7, 8, 9, 10, 11], [1, 2, 3, 4, 5, 0], [1, 2, 3, 4, 5], [6, 2, 3, 4, 5]]


def ngrams(tokens, n):
    return Counter(tuple(tokens[i : i + n]) for i in range(len(tokens) - n + 1))


def direct(tokens, weighted):
    if not tokens:
        return sum(p for other, p in weighted if not other)
    precisions = [
        sum(min(count, sum(p * ngrams(other, n)[gram] for other, p in weighted)) for gram, count in own.items())
        / own.total()
        for n in range(1, 5)
        if (own := ngrams(tokens, n))
    ]
    length = sum(p * len(other) for other, p in weighted)
    return math.prod(precisions) ** (1 / len(precisions)) * min(1, math.exp(1 - length / len(tokens)))


@pytest.mark.parametrize("seed", range(20))
def test_consensus_bleu_equals_the_direct_calculation(seed):
    rng = random.Random(seed)
    lists = [rng.choices(range(-1, 2), k=rng.randrange(12)) for _ in range(rng.randint(1, 10))]
    posterior = np.random.default_rng(seed).dirichlet(np.ones(len(lists)))
    tokens = np.array([token for tokens in lists for token in tokens], np.int32)
    expected = [direct(tokens, list(zip(lists, posterior, strict=True))) for tokens in lists]
    assert consensus_bleu(tokens, offsets_of(list(map(len, lists))), posterior) == pytest.approx(expected)


def order(count=4, weight=1.0, words=(0,), **settings):
    entries = [Entry([(0,)], [(word,) for word in target], [-0.01 * rank]) for rank, target in enumerate(TARGETS)]
    step = f.Translation("table", table_from_entries(entries, 1, 1), [0], [0])
    model = LogLinearModel([step, f.UnknownPenalty("unknown")], [Path(("table",))])
    sentence = Sentence(np.array([words], np.int32), np.array([words], np.int32))
    [found] = Decoder(model, np.array([weight, 1]), SearchSettings(**settings)).decode([sentence], count, [0])
    translations = [found.words_of(rank)[:, 0].tolist() for rank in range(len(found))]
    return [TARGETS.index(translation) if translation else None for translation in translations]


def test_the_consensus_comes_first_and_the_rest_keep_their_order():
    assert order() == [0, 1, 2, 3]
    assert order(mbr=10) == [2, 0, 1, 3]
    assert order(count=1, mbr=10) == [2]


def test_only_the_first_translations_have_a_say():
    assert order(mbr=1) == [0, 1, 2, 3]


def test_a_sharp_posterior_gives_the_best_score_whatever_the_size_of_the_weights():
    assert order(mbr=10, mbr_scale=1e6) == order(mbr=10, mbr_scale=500, weight=0.001) == [0, 1, 2, 3]
    assert order(mbr=10, weight=1000) == [2, 0, 1, 3]


def test_an_empty_sentence_has_its_empty_translation():
    assert order(words=(), mbr=10) == [None]


@pytest.mark.parametrize("setting", [{"mbr": -1}, {"mbr_scale": 0}, {"mbr_scale": math.nan}])
def test_bad_settings_are_named(setting):
    with pytest.raises(SmtError, match=next(iter(setting))):
        SearchSettings(**setting)
