"""Extraction against its definition, written out slowly, on tiny random corpora."""

import random
from collections import Counter, defaultdict
from itertools import combinations_with_replacement, product
from math import log, prod
from statistics import fmean

import numpy as np
import pytest

from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.phrases import (
    PhraseSettings,
    ReorderingModel,
    counting,
    extract_orientations,
    extract_phrases,
    extract_with_counts,
    generation_table,
    parts,
    scoring,
)

COLUMNS = {
    "msd": ["M", "S", "LR"],
    "mslr": ["M", "S", "L", "R"],
    "monotonicity": ["M", "SLR"],
    "leftright": ["MR", "SL"],
}


def random_corpus(seed, factors=1, pairs=25):
    """Each side as Texts, the links, and (source words, target words, links) for each pair."""
    rng = random.Random(seed)

    def sentence():
        return [tuple(rng.randrange(size) for size in (3, 2)[:factors]) for _ in range(rng.randrange(8))]

    def links(n, m):
        near = {(i, min(max(i + rng.randint(-1, 1), 0), m - 1)) for i in range(n) if m and rng.random() < 0.6}
        return near | {link for link in product(range(n), range(m)) if rng.random() < 0.05}

    def texts(side):
        runs = [pair[side] for pair in corpus]
        ids = np.array([word for run in runs for word in run], np.int32).reshape(-1, factors)
        shape = Text.from_sentences([["w"] * len(run) for run in runs])
        return [Text(column, shape.offsets, shape.vocabulary) for column in ids.T]

    corpus = [(s, t, links(len(s), len(t))) for s, t in ((sentence(), sentence()) for _ in range(pairs))]
    return texts(0), texts(1), Links.from_lists(pair[2] for pair in corpus), corpus


def blocks(source, target, links, limit):
    spans = (
        [s for s in combinations_with_replacement(range(len(x)), 2) if s[1] - s[0] < limit] for x in (source, target)
    )
    for (a, b), (c, d) in product(*spans):
        touching = [(a <= i <= b, c <= j <= d) for i, j in links if a <= i <= b or c <= j <= d]
        if touching and all(map(all, touching)):
            yield a, b, c, d


def occurrences(corpus, limit):
    for number, (source, target, links) in enumerate(corpus):
        for a, b, c, d in blocks(source, target, links, limit):
            yield (tuple(source[a : b + 1]), tuple(target[c : d + 1])), number, (a, b, c, d)


def lexical_weigher(corpus):
    """lex(second | first), for a corpus of (first, second, links)."""
    joint = Counter()
    for first, second, links in corpus:
        joint.update((first[i], second[j]) for i, j in links)
        joint.update((None, word) for j, word in enumerate(second) if all(j != link[1] for link in links))
        joint.update((word, None) for i, word in enumerate(first) if all(i != link[0] for link in links))
    totals = Counter(given for given, _ in joint.elements())

    def weigh(first, second, links):
        partners = ([first[i] for i, j in links if j == position] or [None] for position in range(len(second)))
        return log(
            prod(fmean(joint[g, w] / totals[g] for g in given) for w, given in zip(second, partners, strict=True))
        )

    return weigh


def flipped(links):
    return [(j, i) for i, j in links]


def commonest(variants, length):
    return max(variants, key=lambda v: (variants[v], [sorted(i for i, j in v if j == k) for k in range(length)]))


@pytest.mark.parametrize(("seed", "factors", "limit"), [(0, 1, 7), (1, 1, 3), (2, 2, 4), (3, 1, 1), (4, 1, 2)])
def test_pairs_links_counts_and_scores(seed, factors, limit):
    source, target, links, corpus = random_corpus(seed, factors, pairs=60)
    inner = defaultdict(list)
    for pair, number, (a, b, c, _) in occurrences(corpus, limit):
        inner[pair].append(tuple(sorted((i - a, j - c) for i, j in corpus[number][2] if a <= i <= b)))
    sources, targets = (Counter(pair[side] for pair in inner for _ in inner[pair]) for side in (0, 1))
    direct, inverse = lexical_weigher(corpus), lexical_weigher([(t, s, flipped(a)) for s, t, a in corpus])

    table, counts = extract_with_counts(source, target, links, PhraseSettings(limit))
    assert sorted((entry.source, entry.target) for entry in table.entries()) == sorted(inner)
    assert sorted(counts.tolist()) == sorted([targets[t], sources[s], len(seen)] for (s, t), seen in inner.items())
    for s, t, scores, entry_links, orientations in table.entries():
        seen = inner[s, t]
        best_inverse = commonest(Counter(tuple(flipped(variant)) for variant in seen), len(s))
        assert entry_links == commonest(Counter(seen), len(t))
        expected = log(len(seen) / targets[t]), inverse(t, s, best_inverse), log(len(seen) / sources[s])
        assert scores == pytest.approx((*expected, direct(s, t, entry_links)), abs=1e-5)
        assert orientations == ()


def orientation(pair, block, forward, kind, limit):
    source, target, links = pair
    a, b, c, d = block
    row = d + 1 if forward else c - 1
    linked = {i for i, j in links | {(-1, -1), (len(source), len(target))} if j == row}
    words = [a - 1 in linked and b + 1 not in linked, b + 1 in linked and a - 1 not in linked]
    if kind == "wbe":
        near = words
        inside = linked & set(range(len(source)))
        far = [any(i <= a - 1 for i in inside), any(i >= b + 1 for i in inside)]
    else:
        others = [other for other in blocks(*pair, limit if kind == "phrase" else 99) if other[3] == row]
        starts, ends = {other[0] for other in others}, {other[1] for other in others}
        near = [words[0] or a - 1 in ends, words[1] or b + 1 in starts]
        far = [any(end < a - 1 for end in ends), any(b + 1 < start < len(source) - 1 for start in starts)]
    if forward:
        near, far = near[::-1], far[::-1]
    return "M" if near[0] else "S" if near[1] else "L" if far == [False, True] else "R"


@pytest.mark.parametrize("kind", ["wbe", "phrase", "hier"])
@pytest.mark.parametrize(
    "rest", ["mslr-bidirectional-fe", "msd-forward-fe", "monotonicity-backward-f", "leftright-bidirectional-f"]
)
def test_orientations(kind, rest):
    model, limit = ReorderingModel.parse(f"{kind}-{rest}"), 2
    source, target, links, corpus = random_corpus(len(rest), pairs=40)
    directions = {"backward": [False], "forward": [True], "bidirectional": [False, True]}[model.direction]
    seen = defaultdict(Counter)
    for (s, t), number, block in occurrences(corpus, limit):
        key = s, t if model.conditioned == "fe" else ()
        seen[key].update((way, orientation(corpus[number], block, way, kind, limit)) for way in directions)

    def expected(key):
        rows = np.array(
            [[sum(seen[key][w, o] for o in c) + 0.5 for c in COLUMNS[model.orientations]] for w in directions]
        )
        return pytest.approx(np.log(rows / rows.sum(axis=1, keepdims=True)).ravel(), abs=1e-5)

    alone = list(extract_orientations(source, target, links, model, limit).entries())
    assert sorted((entry.source, entry.target) for entry in alone) == sorted(seen)
    for entry in alone:
        assert (entry.scores, entry.links, entry.orientations) == ((), (), expected((entry.source, entry.target)))
    for entry in extract_phrases(source, target, links, PhraseSettings(limit), model).entries():
        assert entry.orientations == expected((entry.source, entry.target if model.conditioned == "fe" else ()))


def test_kneser_ney():
    source, target, links, corpus = random_corpus(5, pairs=150)
    counts = Counter(pair for pair, *_ in occurrences(corpus, 4))
    n = Counter(counts.values())
    amounts = {k: min(k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k], k - 0.1) for k in (1, 2, 3)}
    sources, targets = (Counter(pair[side] for pair in counts.elements()) for side in (0, 1))
    source_types, target_types = (Counter(pair[side] for pair in counts) for side in (0, 1))
    for s, t, scores, *_ in extract_phrases(source, target, links, PhraseSettings(4, "kneser-ney")).entries():
        amount = amounts[min(counts[s, t], 3)]
        count = counts[s, t] - amount + amount * source_types[s] * target_types[t] / len(counts)
        assert scores[::2] == pytest.approx([log(count / targets[t]), log(count / sources[s])], abs=1e-5)


@pytest.mark.parametrize("smoothing", ["none", "good-turing", "kneser-ney"])
@pytest.mark.parametrize("copies", [1, 2, 3, 5, 20])
def test_smoothing_gives_probabilities_where_discounts_are_undefined(smoothing, copies):
    text = [Text.from_tokenized(["a b"] * copies)]
    table = extract_phrases(text, text, Links.from_lists([[(0, 0), (1, 1)]] * copies), PhraseSettings(7, smoothing))
    assert len(table) == 3
    assert np.all((table.scores > -10) & (table.scores <= 0))


@pytest.mark.parametrize("smoothing", ["good-turing", "kneser-ney"])
def test_keep_stores_the_best_entries_with_unchanged_scores(smoothing):
    source, target, links, _ = random_corpus(6, pairs=60)
    runs = [defaultdict(list), defaultdict(list)]
    for run, keep in zip(runs, (0, 3), strict=True):
        for entry in extract_phrases(
            source, target, links, PhraseSettings(3, smoothing, keep), ReorderingModel()
        ).entries():
            run[entry.source].append(entry)
    assert max(map(len, runs[0].values())) > 3
    assert runs[1] == {phrase: entries[:3] for phrase, entries in runs[0].items()}
    for entries in runs[0].values():
        assert [entry.scores[2] for entry in entries] == sorted((entry.scores[2] for entry in entries), reverse=True)


def test_marks():
    source, target, links, corpus = random_corpus(7, pairs=60)
    mark_of = [0, 1 << 63, 5]  # two of the second wrap round to 0
    expected = Counter()
    for (s, t), number, (_, _, c, _) in occurrences(corpus, 4):
        wanted, given = (sum(mark_of[word] for (word,) in phrase) % (1 << 64) for phrase in (s, t))
        stray = any(mark_of[w] and all(j != k for _, j in corpus[number][2]) for k, (w,) in enumerate(t, c))
        expected[s, t] += wanted == given if wanted else not stray
    totals = Counter(s for s, _ in expected.elements())
    marks = tuple(np.array(mark_of, np.uint64)[side[0].ids] for side in (source, target))
    table = extract_phrases(source, target, links, PhraseSettings(4), marks=marks)
    assert 0 < len(table) < len(expected)
    assert {(entry.source, entry.target): entry.scores[2] for entry in table.entries()} == pytest.approx(
        {pair: log(count / totals[pair[0]]) for pair, count in (+expected).items()}, abs=1e-5
    )


def test_threads_and_shards_change_nothing(monkeypatch):
    source, target, links, _ = random_corpus(8, factors=2, pairs=100)
    arguments = source, target, links, PhraseSettings(5, "kneser-ney"), ReorderingModel("hier")
    whole = extract_phrases(*arguments)
    monkeypatch.setattr(parts, "_PART_TOKENS", 100)
    monkeypatch.setattr(counting, "_BAND_WORDS", 200)
    monkeypatch.setattr(scoring, "_POOL_RUNS", 50)
    one, two = (extract_phrases(*arguments, threads=threads) for threads in (1, 2))
    assert sorted(one.entries()) == sorted(whole.entries())
    for name, array in one.pack().arrays.items():
        assert np.array_equal(array, getattr(two, name)), name


@pytest.mark.parametrize(("length", "limit"), [(70_000, 3), (300, 255)])
def test_long_pairs(length, limit):
    text = [Text.from_sentences([[str(n) for n in range(length)]])]
    links = Links.from_lists([[(n, length - 1 - n) for n in range(length)]])
    table = extract_phrases(text, text, links, PhraseSettings(limit), ReorderingModel("hier"))
    assert len(table) == sum(length - n for n in range(limit))
    assert (table.target_length[-1], table.target_start[-1], table.links.max()) == (limit, 0, limit - 1)


@pytest.mark.parametrize("lines", [[], [""], ["a b"]])
@pytest.mark.parametrize("factors", [1, 2])
def test_corpus_without_links_gives_an_empty_table(lines, factors):
    text = [Text.from_tokenized(lines)] * factors
    table = extract_phrases(text, text, Links.from_lists([[]] * len(lines)), reordering=ReorderingModel())
    assert (len(table), table.node_children.tolist(), table.scores.shape) == (0, [1, 1], (0, 4))


def test_generation_table():
    words, tags = Text.from_tokenized(["a b a", "a"]), Text.from_tokenized(["X X Y", "X"])
    entries = [
        (e.source, e.target, *np.exp(e.scores).round(3)) for e in generation_table([words], [tags, words]).entries()
    ]
    assert entries == [(((0,),), ((0, 0),), 0.667, 1), (((0,),), ((1, 0),), 0.333, 1), (((1,),), ((0, 1),), 1, 1)]


def test_unsound_input_is_refused():
    text, other = Text.from_tokenized(["a b", "c"]), Text.from_tokenized(["a", "b c"])
    links = Links.from_lists([[(0, 0), (1, 1)], []])
    for cause, call in {
        "line 2: link 0-1": lambda: extract_phrases([text], [text], Links.from_lists([[], [(0, 1)]])),
        "line 1: link -1-0": lambda: extract_phrases([text], [text], Links.from_lists([[(-1, 0)], []])),
        "alignment has 1": lambda: extract_phrases([text], [text], Links.from_lists([[]])),
        "sorted": lambda: extract_phrases([text], [text], Links(links.pairs[::-1], links.offsets)),
        "same number of words": lambda: extract_phrases([text, other], [text], links),
        "marks": lambda: extract_phrases([text], [text], links, marks=(np.zeros(3, np.uint64), np.zeros(2, np.uint64))),
        "one text": lambda: generation_table([text], [other]),
        "max_length": lambda: PhraseSettings(max_length=256),
        "smoothing": lambda: PhraseSettings(smoothing="laplace"),
        "keep": lambda: PhraseSettings(keep=-1),
    }.items():
        with pytest.raises(SmtError, match=cause):
            call()
