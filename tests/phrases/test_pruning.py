"""Significance pruning against Fisher's test written out, and quantized scores."""

import math
import random
from collections import Counter

import numpy as np
import pytest

import smt
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.phrases import PhraseSettings, PhraseTable, counting, extract_phrases, parts


def corpus(seed):
    """Monotone pairs whose words mostly translate alike. Some have no link."""
    rng = random.Random(seed)
    source = [[f"w{int(rng.paretovariate(0.5)) % 30}" for _ in range(rng.randint(1, 6))] for _ in range(150)]
    target = [[word if rng.random() < 0.8 else f"w{rng.randrange(30)}" for word in words] for words in source]
    links = [[(i, i) for i in range(len(words)) if rng.random() < 0.85] for words in source]
    return Text.from_sentences(source), Text.from_sentences(target), links


def significances(source, target, links, limit):
    pairs, places = Counter(), (set(), set())
    for row, linked in enumerate(links):
        ids = [text.ids[text.offsets[row] : text.offsets[row + 1]].tolist() for text in (source, target)]
        spans = [(a, b) for a in range(len(ids[0])) for b in range(a + 1, min(a + limit, len(ids[0])) + 1)]
        inside = {span: [i for i, _ in linked if span[0] <= i < span[1]] for span in spans}
        for both in ((first, second) for first in spans for second in spans if inside[first] == inside[second] != []):
            pair = tuple(tuple((word,) for word in words[a:b]) for words, (a, b) in zip(ids, both, strict=True))
            pairs[pair] += 1
            for side in 0, 1:
                places[side].add((pair[side], row, both[side]))
    seen = [Counter(phrase for phrase, *_ in side) for side in places]

    def fisher(both, first, second, trials=len(source.ids)):  # noqa: B008
        first, second = max(first, both), max(second, both)
        trials = max(trials, first + second)
        ways = sum(math.comb(first, k) * math.comb(trials - first, second - k) for k in range(both, second + 1))
        return math.log(math.comb(trials, second)) - math.log(ways)

    return {(s, t): fisher(count, seen[0][s], seen[1][t]) for (s, t), count in pairs.items()}


@pytest.mark.parametrize("level", ["a-e", "A+E", 3, 12.5])
@pytest.mark.parametrize("seed", range(3))
def test_the_pairs_that_pass_fishers_test_stay_with_their_scores(seed, level, monkeypatch):
    monkeypatch.setattr(parts, "_PART_TOKENS", 300)
    monkeypatch.setattr(counting, "_BAND_WORDS", 1000)
    source, target, links = corpus(seed)
    whole, pruned = (
        extract_phrases([source], [target], Links.from_lists(links), PhraseSettings(3, significance=chosen))
        for chosen in (0, level)
    )
    alpha, found = math.log(len(source.ids)), significances(source, target, links, 3)
    least = {"a-e": alpha - 0.01, "A+E": alpha + 0.01}.get(level, level)
    passing = {entry.source for entry in whole.entries() if found[entry[:2]] > least}
    best = {entry.source: entry for entry in reversed(list(whole.entries())) if len(entry.source) == 1}
    expected = [
        entry
        for entry in whole.entries()
        if found[entry[:2]] > least or (entry.source not in passing and best.get(entry.source) == entry)
    ]
    assert list(pruned.entries()) == expected
    assert len(best) < len(pruned) < len(whole)
    assert len(pruned.node_key) - 1 == len({e.source[:n] for e in expected for n in (1, 2, 3)})


@pytest.mark.parametrize("level", ["alpha", -1, 0.5, math.nan])
def test_a_wrong_level_is_refused(sample, level):
    with pytest.raises(smt.SmtError, match='Give "a-e", "a\\+e"'):
        smt.train(*sample["dev"], system={"base": "surface", "phrases": {"significance": level}})


def test_quantized_scores_are_near_and_take_a_byte():
    source, target, links = corpus(0)
    exact, small = (
        extract_phrases([source], [target], Links.from_lists(links), PhraseSettings(quantize=on))
        for on in (False, True)
    )
    stored = PhraseTable.unpack(small.pack())
    assert (exact.pack().version, small.pack().version, stored.scores.itemsize) == (1, 2, 1)
    steps = np.ptp(exact.scores, axis=0) / 255
    assert (np.abs(stored.widened().scores - exact.scores) <= steps).all()
    assert sorted(entry.scores for entry in stored.entries()) == sorted(map(tuple, stored.widened().scores.tolist()))


def test_a_small_model_translates_and_exports_with_its_own_scores(sample, smt_cli, tmp_path):
    system = {
        "base": "surface",
        "phrases": {"significance": "a-e", "quantize": True},
        "lm": {"surface": {"prune": [0, 1]}},
    }
    smt.train(*sample["train"], tmp_path / "model", system=system, tune=False)
    lines = sample["test"][0][:20]
    found = [best for (best,) in smt.load(tmp_path / "model").n_best(lines, 1)]
    assert smt.score([best.text for best in found], sample["test"][1][:20]).bleu > 40
    smt_cli("export", tmp_path / "model", "-o", tmp_path / "moses")
    tokens = smt_cli("tokenize", "--model", tmp_path / "model", stdin="\n".join(lines)).stdout
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path))
        output = smt_cli("decode", "-f", tmp_path / "moses/moses.ini", "-output-hypo-score", stdin=tokens).stdout
    assert [float(line.split()[0]) for line in output.splitlines()] == pytest.approx([b.score for b in found], abs=0.01)
