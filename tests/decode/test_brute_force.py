"""With pruning off, the decoder must list exactly the translations that enumeration finds, with the same features."""

import itertools
import math
import random
from dataclasses import replace

import numpy as np
import pytest

from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.decode import Decoder, Given, LogLinearModel, Origin, Path, SearchSettings, Sentence
from smt.decode import features as f
from smt.lm import estimate
from smt.phrases import Entry, ReorderingModel, table_from_entries

WORDS = 4
COPY = 99
UNPRUNED = SearchSettings(beam=10**8, threshold=math.inf, step_limit=0)
REORDERINGS = [
    "msd-bidirectional-fe",
    "hier-mslr-bidirectional-fe",
    "phrase-monotonicity-forward-fe",
    "hier-msd-backward-fe",
    "mslr-bidirectional-f",
    "leftright-bidirectional-fe",
]


def as_text(sentences):
    lengths = np.cumsum([0, *map(len, sentences)])
    ids = np.array([word for sentence in sentences for word in sentence], np.int32)
    return Text(ids, lengths, Vocabulary(map(str, range(WORDS))))


class World:
    """A tiny random model with two factors a side, and a plain statement of what it means."""

    def __init__(self, seed, setup):
        self.rng = rng = random.Random(seed)
        self.length = rng.randint(1, 5 if setup in ("surface", "pos") else 4)
        self.source = [(rng.randrange(WORDS), rng.randrange(2)) for _ in range(self.length)]
        self.limit = rng.choice([0, 1, 2, 3, 63])
        self.entries = {}
        features = [f.WordPenalty("words"), f.PhrasePenalty("phrases"), f.Distortion("jumps"), f.UnknownPenalty("unk")]
        features.append(f.Ngrams("lm0", self.language_model(rng.randint(1, 4)), 0))
        if setup != "surface":
            features.append(f.Ngrams("lm1", self.language_model(rng.randint(2, 6)), 1))
        steps, paths = {
            "surface": lambda: ([self.translation("a", [0], [0])], [Path(("a",))]),
            "pos": lambda: ([self.translation("a", [0, 1], [0, 1])], [Path(("a",))]),
            "generation": lambda: (
                [self.translation("a", [0], [0]), self.generation("g", [0], [1])],
                [Path(("a", "g"))],
            ),
            "two steps": lambda: (
                [self.translation("a", [0], [0]), self.translation("b", [1], [1]), self.generation("g", [1], [0])],
                [Path(("a", "b")), Path(("b", "a", "g"))],
            ),
            "backoff": lambda: (
                [self.translation("a", [0], [0, 1]), self.translation("b", [1], [1]), self.generation("g", [1], [0])],
                [Path(("a",)), Path(("b", "g"), backoff=rng.randint(1, 2))],
            ),
        }[setup]()
        features += [*steps, self.reordering(ReorderingModel.parse(REORDERINGS[seed % len(REORDERINGS)]))]
        self.model = LogLinearModel(features, paths, 2, 1 if setup == "surface" else 2)
        self.features = {feature.name: feature for feature in features}
        self.weights = np.array([rng.uniform(-0.5, 1) for _ in self.model.tunable])
        self.weights[~self.model.tunable] = 0.05

    def words(self, length):
        return [self.rng.randrange(WORDS) for _ in range(length)]

    def logs(self, count):
        return tuple(-self.rng.choice([0.25, 0.5, 1.0, self.rng.uniform(0, 3)]) for _ in range(count))

    def language_model(self, order):
        return estimate(as_text([self.words(self.rng.randint(1, 7)) for _ in range(15)]), order, threads=1)

    def phrase(self, start, end, factors):
        return tuple(tuple(word[factor] for factor in factors) for word in self.source[start:end])

    def spans(self):
        return [(s, e) for s in range(self.length) for e in range(s + 1, min(s + 3, self.length) + 1)]

    def table(self, name, entries, inputs, outputs):
        self.entries[name] = list({(entry.source, entry.target): entry for entry in entries}.values())
        return table_from_entries(self.entries[name], len(inputs), len(outputs)), inputs, outputs

    def translation(self, name, inputs, outputs):
        def entry(source):
            length = self.rng.choice([0, 1, 1, 1, 1, 2, 2, 3])
            return Entry(source, tuple(tuple(self.words(len(outputs))) for _ in range(length)), self.logs(2))

        sources = sorted({self.phrase(*span, inputs) for span in self.spans()})
        entries = [entry(source) for source in sources for _ in range(self.rng.choice([0, 1, 1, 2]))]
        return f.Translation(name, *self.table(name, [*entries, entry(((9,) * len(inputs),))], inputs, outputs), 0)

    def generation(self, name, inputs, outputs):
        entries = [Entry(((a,),), ((b,),), self.logs(2)) for a, b in zip(self.words(6), self.words(6), strict=True)]
        return f.Generation(name, *self.table(name, entries, inputs, outputs), 0)

    def reordering(self, model):
        targets = [t for n in range(3) for t in itertools.product([(w,) for w in range(WORDS)], repeat=n)]
        entries = [
            Entry(self.phrase(*span, [0]), target, (), (), self.logs(model.columns))
            for span in self.spans()
            for target in ([()] if model.conditioned == "f" else self.rng.sample(targets, 15))
        ]
        return f.Reordering("reordering", *self.table("reordering", entries, [0], [0]), model)

    def vector(self, **values):
        vector = np.zeros(len(self.weights))
        for name, value in values.items():
            vector[self.model.columns[name]] = value
        return vector

    def apply(self, step, words, start, end):
        """Each (words, scores) that a step makes of `words`, a list of {factor: id}; None before the first step."""
        if words == []:
            yield words, 0
            return
        if isinstance(step, f.Translation):
            key = self.phrase(start, end, step.inputs)
            found = [(e.target, np.array(e.scores)) for e in self.entries[step.name] if e.source == key]
        else:
            keys = [(tuple(word[factor] for factor in step.inputs),) for word in words]
            choices = itertools.product(*([e for e in self.entries[step.name] if e.source == key] for key in keys))
            found = [([e.target[0] for e in chosen], np.sum([e.scores for e in chosen], 0)) for chosen in choices]
        for target, scores in found:
            new = [dict(zip(step.outputs, word, strict=True)) for word in target]
            if words is None:
                yield new, scores
            elif len(new) == len(words) and all(a | b == b | a for a, b in zip(words, new, strict=True)):
                yield [a | b for a, b in zip(words, new, strict=True)], scores

    def options(self, start, end):
        found = []
        for path in self.model.paths:
            if path.backoff and (found or end - start > path.backoff):
                continue
            drafts = [(None, self.vector())]
            for name in path.steps:
                drafts = [
                    (new, values + self.vector(**{name: scores}))
                    for words, values in drafts
                    for new, scores in self.apply(self.features[name], words, start, end)
                ]
            found += drafts
        if not found and end == start + 1:
            found = [([{0: COPY, 1: COPY}], self.vector(unk=-100))]
        return found

    def orders(self, left, position=0):
        if not left:
            yield []
        for start, end in self.spans():
            gap = min(left, default=0)
            reachable = abs(start - position) <= self.limit and (start == gap or end - gap <= self.limit)
            if reachable and set(range(start, end)) <= left:
                for rest in self.orders(left - set(range(start, end)), end):
                    yield [(start, end), *rest]

    def orientation_values(self, order, targets):
        model = self.features["reordering"].model
        kinds = {"msd": "0122", "mslr": "0123", "monotonicity": "0111", "leftright": "0110"}[model.orientations]
        rows = {(e.source, e.target): e.orientations for e in self.entries["reordering"]}
        values = np.zeros(model.columns)

        def add(place, first, move):
            target = () if model.conditioned == "f" else tuple((word[0],) for word in targets[place])
            if row := rows.get((self.phrase(*order[place], [0]), target)):
                column = first + int(kinds["MSLR".index(move)])
                values[column] += row[column]

        def move(before, start, end):
            return "M" if start == before[1] else "S" if end == before[0] else "R" if start > before[0] else "L"

        for place, (start, end) in enumerate(order):
            before = block = order[place - 1] if place else (-1, 0)
            done = {word for span in order[: place + 1] for word in range(*span)}
            forth = move(before, start, end)
            if model.kind == "hier":
                block = largest_block(order[:place]) if place else before
                if forth == "R" and before[1] not in done:
                    forth = "M"
                if forth == "L" and before[0] - 1 not in done:
                    forth = "S"
            if model.direction != "forward":
                add(place, 0, move(block, start, end))
            if model.direction != "backward" and place:
                add(place - 1, model.columns // 2 if model.direction == "bidirectional" else 0, forth)
        return values

    def translations(self):
        """(spans, words, feature values) of every derivation."""
        options = {span: self.options(*span) for span in self.spans()}
        for order in self.orders(set(range(self.length))):
            jumps = sum(abs(start - before[1]) for before, (start, _) in zip([(0, 0), *order], order, strict=False))
            for chosen in itertools.product(*(options[span] for span in order)):
                targets = [words for words, _ in chosen]
                factors = [[w[k] for words in targets for w in words] for k in range(self.model.target_factors)]
                values = sum(values for _, values in chosen) + self.vector(
                    words=-len(factors[0]),
                    phrases=len(order),
                    jumps=-jumps,
                    reordering=self.orientation_values(order, targets),
                    **{f"lm{k}": self.features[f"lm{k}"].model.score(as_text([ids])) for k, ids in enumerate(factors)},
                )
                yield order, factors, values

    def sentence(self):
        words = np.array(self.source, np.int32).T.copy()
        return Sentence(words, np.full((self.model.target_factors, self.length), COPY, np.int32))

    def decode(self, count, settings=UNPRUNED, sentence=None, **options):
        decoder = Decoder(self.model, self.weights, replace(settings, distortion_limit=self.limit))
        return next(decoder.decode([sentence or self.sentence()], count, threads=1, **options))


def largest_block(spans):
    """The last block left when neighbours in the order of translation that touch in the source are merged."""
    blocks = list(spans)
    for i in range(len(blocks) - 1):
        (a, b), (c, d) = blocks[i : i + 2]
        if b == c or d == a:
            return largest_block([*blocks[:i], (min(a, c), max(b, d)), *blocks[i + 2 :]])
    return blocks[-1]


@pytest.mark.parametrize("setup", ["surface", "pos", "generation", "two steps", "backoff"])
@pytest.mark.parametrize("seed", range(18))
def test_every_search_lists_every_derivation(setup, seed):
    world = World(seed, setup)
    expected = {}
    for order, factors, values in world.translations():
        expected.setdefault(str((order, factors)), []).append(values)
    scores = sorted((values @ world.weights for group in expected.values() for values in group), reverse=True)
    for algorithm in ("stack", "cube", "screen", "refine"):
        found = world.decode(len(scores) + 1, replace(UNPRUNED, algorithm=algorithm))
        np.testing.assert_allclose(found.scores, scores, atol=1e-3)
        np.testing.assert_allclose(found.features @ world.weights, found.scores, atol=1e-3)
        for rank in range(0, len(found), 1 + len(found) // 50):
            order = [(start, end) for start, end, *_ in found.phrases_of(rank).tolist()]
            candidates = expected[str((order, found.words_of(rank).T.tolist()))]
            assert np.abs(np.array(candidates) - found.features[rank]).max(axis=1).min() < 1e-3
        assert world.decode(1, replace(UNPRUNED, algorithm=algorithm)).scores[0] == pytest.approx(scores[0], abs=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_distinct_lists_keep_the_best_derivation_of_each_output(seed):
    world = World(seed, "generation")
    best = {}
    for _, factors, values in world.translations():
        best[tuple(factors[0])] = max(values @ world.weights, best.get(tuple(factors[0]), -math.inf))
    found = world.decode(10**6, distinct=[0])
    assert {tuple(found.words_of(i)[:, 0]): s for i, s in enumerate(found.scores)} == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize("algorithm", ["stack", "cube", "screen", "refine"])
@pytest.mark.parametrize("seed", range(12))
def test_the_narrowest_search_still_ends_in_a_true_derivation(algorithm, seed):
    world = World(seed, "pos")
    found = world.decode(3, SearchSettings(algorithm, beam=1, threshold=1e-6))
    scores = np.array([values @ world.weights for *_, values in world.translations()])
    assert all(np.abs(scores - score).min() < 1e-3 for score in found.scores)


@pytest.mark.parametrize("seed", range(12))
def test_an_exclusive_option_is_in_every_translation(seed):
    world = World(seed, "pos")
    start = world.rng.randrange(world.length)
    end = world.rng.randint(start + 1, world.length)
    found = world.decode(1000, sentence=replace(world.sentence(), given=[Given(start, end, [[50, 51], [1, 1]])]))
    for rank in range(len(found)):
        (phrase,) = [p for p in found.phrases_of(rank).tolist() if p[0] < end and p[1] > start]
        assert (phrase[0], phrase[1], phrase[4]) == (start, end, Origin.GIVEN)
        assert found.words_of(rank)[phrase[2] : phrase[3], 0].tolist() == [50, 51]
