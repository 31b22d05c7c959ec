"""The joined, memory and neural features give each translation the value that a plain calculation does."""

import math
import random

import numpy as np
import pytest

from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.decode import Decoder, Hint, LogLinearModel, Origin, Path, SearchSettings, Sentence
from smt.decode import features as f
from smt.decode.joined import JoinedNgrams
from smt.decode.memory import MemoryNgrams, MemoryOptions
from smt.decode.neural import Neural
from smt.lm import estimate
from smt.lm.network import BORDER, HISTORY, RARE, Network
from smt.phrases import Entry, table_from_entries

UNPRUNED = SearchSettings(beam=10**8, threshold=math.inf)
WORDS = [0, 1, 2, 3]
PROCLITIC, ENCLITIC = 3, 4


def translations(seed, features, hints=()):
    """Every translation of WORDS under a random table, once the best of them is known to be what the search finds."""
    rng = random.Random(seed)

    def entry(source):
        target = [rng.randrange(5) for _ in range(rng.randint(1, 3))]
        links = [(i, j) for i in range(len(source)) for j in range(len(target)) if rng.random() < 0.5]
        return Entry([(w,) for w in source], [(w,) for w in target], [-rng.random()], links)

    entries = [entry(WORDS[start : start + size]) for size in (1, 1, 2) for start in range(5 - size)]
    step = f.Translation("table", table_from_entries(entries), [0], [0], 0)
    model = LogLinearModel([*features, step, f.UnknownPenalty("unknown")], [Path(("table",))])
    weights = np.array([rng.uniform(-0.5, 1) for _ in model.tunable])
    sentence = Sentence(np.array([WORDS], np.int32), np.full((1, 4), 99, np.int32), hints=hints)
    decoder = Decoder(model, weights, UNPRUNED)
    [every], [best] = decoder.decode([sentence], 10**6), decoder.decode([sentence])
    assert len(every) >= 4 * 3 * 2 * 2**4
    assert every.scores == pytest.approx(every.features @ weights, abs=1e-3)
    assert best.scores[0] == pytest.approx(every.scores.max(), abs=1e-4)
    return every


def whole_words(pieces):
    words = []
    for piece in pieces:
        if words and (words[-1][-1] == PROCLITIC or piece == ENCLITIC):
            words[-1] += (piece,)
        else:
            words.append((piece,))
    return words


@pytest.mark.parametrize("seed", range(4))
def test_the_joined_model_scores_whole_words(seed):
    rng = random.Random(seed)
    known = [(0,), (1,), (2,), (PROCLITIC, 0), (1, ENCLITIC), (PROCLITIC, 2, ENCLITIC), (PROCLITIC, PROCLITIC, 1)]
    vocabulary = Vocabulary(map(str, known))
    lm = estimate(Text.from_sentences([rng.choices(vocabulary.words, k=6) for _ in range(30)], vocabulary), 3)
    table = table_from_entries(Entry([(p,) for p in word], [(n,)], ()) for n, word in enumerate(known))
    feature = JoinedNgrams("joined", table, [0], [0], lm, [PROCLITIC], [ENCLITIC])
    found = translations(seed, [feature])
    for rank in range(0, len(found), 7):
        words = whole_words(found.words_of(rank)[:, 0].tolist())
        ids = vocabulary.lookup(map(str, words))
        expected = lm.score(Text(ids, np.array([0, len(ids)]), vocabulary))[0], np.count_nonzero(ids < 0)
        assert found.features[rank, :2] == pytest.approx(expected, abs=1e-3)


def hint(target, similarity, share):
    links = np.array([(i, i) for i in range(4)], np.int32)
    return Hint(similarity, share, np.array([0, 1, -1, 3], np.int32), 4, np.array([target], np.int32), links)


@pytest.mark.parametrize("seed", range(4))
def test_the_memory_counts_shared_ngrams(seed):
    hints = [hint([0, 1, 0, 1, 2, 3], 0.9, 0.75), hint([1, 0, 1, 4, 4], 0.5, 0.25)]
    found = translations(seed, [MemoryNgrams("ngrams")], hints)

    def ngrams(words, n):
        return [tuple(words[i : i + n]) for i in range(len(words) - n + 1)]

    for rank in range(0, len(found), 7):
        words, expected = found.words_of(rank)[:, 0].tolist(), np.zeros(5)
        for match in hints:
            held = [sum(g in ngrams(match.words[0].tolist(), n) for g in ngrams(words, n)) for n in (1, 2, 3, 4)]
            expected += match.share * match.similarity**2 * np.array([*held, len(words)])
        assert found.features[rank, :5] == pytest.approx(expected, abs=1e-3)


def test_the_memory_offers_the_stretches_that_match():
    found = translations(0, [MemoryOptions("options")], [hint([10, 11, 12, 13], 0.75, 1)])
    offered = {
        (start, end, *found.words_of(rank)[first:last, 0].tolist())
        for rank in range(len(found))
        for start, end, first, last, origin in found.phrases_of(rank).tolist()
        if origin == Origin.MEMORY
    }
    assert offered == {(0, 1, 10), (1, 2, 11), (0, 2, 10, 11), (3, 4, 13)}
    for rank in range(0, len(found), 7):
        words = np.count_nonzero(found.words_of(rank) >= 10)
        phrases = np.count_nonzero(found.phrases_of(rank)[:, 4] == Origin.MEMORY)
        assert found.features[rank, :5] == pytest.approx([words, 0.75 * words, 0.75**4 * words, phrases, words])


def centres(start, links, first, last):
    """The source position that each target word of one phrase looks at."""
    linked = {j: [i for i, other in links if other == j] for j in range(first, last)}
    middles = {j: start + (min(s) + max(s) - 2 * start) // 2 for j, s in linked.items() if s}
    for j in range(first, last):
        yield middles[min((k for k in middles if k >= j), default=max(middles))] if middles else start


@pytest.mark.parametrize("seed", range(4))
def test_the_network_sees_the_window_and_the_history(seed):
    def floats(*shape):
        return draw.normal(0, 0.5, shape).astype(np.float32)

    draw, rows = np.random.default_rng(seed), np.array([2, 3, RARE, 4], np.int32)
    network = Network(
        rows, rows, floats(5, 3), floats(5, 3), floats(3 + HISTORY, 3, 32), floats(32), floats(5, 32), floats(5)
    )
    found, source = translations(seed, [Neural("neural", network)]), [BORDER, *rows, BORDER]
    for rank in range(0, len(found), 7):
        target = [BORDER] * HISTORY + [[*rows, RARE][word] for word in found.words_of(rank)[:, 0]]
        links, expected = found.links_of(rank).tolist(), 0
        for start, _, first, last, _ in found.phrases_of(rank).tolist():
            for place, centre in enumerate(centres(start, links, first, last), first):
                window, history = source[centre : centre + 3], target[place : place + HISTORY]
                inputs = np.vstack([network.source_embeddings[window], network.target_embeddings[history]])
                hidden = np.maximum(np.einsum("pe,peh->h", inputs, network.hidden) + network.hidden_bias, 0)
                word = target[place + HISTORY]
                expected += hidden @ network.output[word] + network.output_bias[word] + 1
        assert found.features[rank, 0] == pytest.approx(expected, abs=1e-3)
