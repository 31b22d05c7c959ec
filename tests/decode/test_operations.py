"""The operation sequence model against a plain statement of it, in training and in the search."""

import itertools
import math
import random
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest

from smt.corpus.links import Links
from smt.corpus.store import load_folder, save_folder
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.decode import Decoder, Given, LogLinearModel, Path, SearchSettings, Sentence
from smt.decode import features as f
from smt.decode.operations import estimate_operations
from smt.decode.storage import pack_model, unpack_model
from smt.lm import estimate
from smt.phrases import Entry, table_from_entries
from smt.phrases.operations import operation_keys

WORDS = 2
COPY = 99
UNPRUNED = SearchSettings(beam=10**8, threshold=math.inf, distortion_limit=63)


class Phrase(NamedTuple):
    start: int
    end: int
    target: list
    links: list


class Story:
    """The operations that write some phrases in turn, and their counts. A training pair is one phrase."""

    def __init__(self, source, phrases):
        self.source, self.done, self.position = source, set(), 0
        self.operations, self.counts = [], dict.fromkeys(["width", "gaps", "early", "deletions"], 0)
        for phrase in phrases:
            self.write(phrase)

    def write(self, phrase):
        links = [(phrase.start + i, j) for i, j in phrase.links]
        unlinked = set(range(phrase.start, phrase.end)) - {i for i, _ in links}
        if phrase.start in unlinked:
            self.jump(phrase.start)
            self.delete(unlinked)
        waiting = []
        for j, word in enumerate(phrase.target):
            sources, targets = unit_of(j, links)
            if not sources:
                waiting.append(f"insert {word}")
            elif j > targets[0]:
                self.operations += waiting
                waiting = []
            else:
                self.jump(sources[0])
                words = [self.source[i] for i in sources], [phrase.target[k] for k in targets]
                self.operations += [*waiting, "generate {} {}".format(*words)]
                waiting = []
                for i in sources:
                    if i != sources[0] and i - 1 not in sources:
                        self.jump(i)
                        self.operations.append("continue")
                    self.cover()
                    self.delete(unlinked)
        self.operations += waiting

    def jump(self, word):
        if word != self.position:
            forward = word > self.position
            passed = range(self.position, word) if forward else range(word + 1, self.position - 1)
            runs = [done for done, _ in itertools.groupby(i in self.done for i in passed[:63])]
            gaps = min(runs.count(False), 3)
            self.operations.append(f"{'forward' if forward else 'back'} {gaps}{'+' * any(runs)}")
            self.counts["width"] += abs(word - self.position)
            self.counts["gaps"] += gaps * forward
            self.position = word

    def cover(self):
        self.counts["early"] += not self.done >= set(range(self.position))
        self.done.add(self.position)
        self.position += 1

    def delete(self, unlinked):
        while self.position in unlinked:
            self.operations.append(f"delete {self.source[self.position]}")
            self.counts["deletions"] += 1
            self.cover()


def unit_of(target_word, links):
    sources, targets = set(), {target_word}
    for _ in links:
        sources |= {i for i, j in links if j in targets}
        targets |= {j for i, j in links if i in sources}
    return sorted(sources), sorted(targets)


def story_of(source, target, links):
    return Story(source, [Phrase(0, len(source), target, links)])


def as_corpus(pairs):
    sources, targets, links = zip(*pairs, strict=True)
    texts = (
        Text.from_sentences(([str(word) for word in words] for words in side), Vocabulary(map(str, range(WORDS))))
        for side in (sources, targets)
    )
    return *texts, Links.from_lists(links)


class World:
    """A model of random pairs. It reads the second factor of each side; the first is always 0."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.pairs = [self.pair(rng.randint(0, 9), rng.randint(0, 9)) for _ in range(150)]
        order = 1 + seed % 5
        self.feature = estimate_operations("osm", *as_corpus(self.pairs), order, 1, 1, threads=1)
        self.spelt = Text.from_sentences(story_of(*pair).operations for pair in self.pairs)
        self.ngrams = estimate(self.spelt, order, threads=1)
        self.weights = [rng.uniform(-0.5, 1) for _ in range(5)]

    def words(self, count):
        return [self.rng.randrange(WORDS) for _ in range(count)]

    def pair(self, sources, targets):
        count = self.rng.randint(0, max(sources, targets)) if sources and targets else 0
        links = {(self.rng.randrange(sources), self.rng.randrange(targets)) for _ in range(count)}
        return self.words(sources), self.words(targets), sorted(links)

    def values(self, story):
        ids = self.spelt.vocabulary.lookup(story.operations)
        return [self.ngrams.score(Text(ids, np.array([0, len(ids)]), Vocabulary()))[0], *story.counts.values()]

    def model(self, entries=()):
        entries = [*entries, Entry(((7,),), ((0, 0),), (0.0,))]
        table = f.Translation("table", table_from_entries(entries, 1, 2), [1], [0, 1], 0)
        return LogLinearModel([self.feature, table, f.UnknownPenalty("unknown")], [Path(("table",))], 2, 2)

    def decode(self, model, source, count, phrases=(), settings=UNPRUNED):
        given = [Given(p.start, p.end, [[0] * len(p.target), p.target], links=p.links) for p in phrases]
        words = np.array([[0] * len(source), source], np.int32)
        decoder = Decoder(model, model.weights({"osm": self.weights, "unknown": [0]}), settings)
        return next(decoder.decode([Sentence(words, np.full_like(words, COPY), given=given)], count, threads=1))


def spans_of(found, rank):
    return [(start, end) for start, end, *_ in found.phrases_of(rank).tolist()]


def test_the_plain_statement_gives_the_documented_example():
    story = story_of(["the", "general", "assembly", "meets"], ["V", "N", "ADJ"], [(1, 2), (2, 1), (3, 0)])
    assert story.operations == [
        "delete the",
        "forward 1",
        "generate ['meets'] ['V']",
        "back 0",
        "generate ['assembly'] ['N']",
        "back 0",
        "generate ['general'] ['ADJ']",
    ]
    assert story.counts == {"width": 6, "gaps": 1, "early": 2, "deletions": 1}


@pytest.mark.parametrize("seed", range(4))
def test_training_gives_each_operation_a_key_of_its_own(seed):
    world = World(seed)
    pairs = [*world.pairs, world.pair(150, 100)]
    keys, offsets = operation_keys(*as_corpus(pairs))
    spelt = Text.from_sentences(story_of(*pair).operations for pair in pairs)
    assert offsets.tolist() == spelt.offsets.tolist()
    assert len(set(zip(keys, spelt.ids, strict=True))) == len(set(keys)) == len(spelt.vocabulary)


@pytest.mark.parametrize("seed", range(10))
def test_the_search_scores_a_translation_as_training_would(seed):
    """Whatever the phrases, if none begins with an unlinked source word or ends with an unlinked target word."""
    world = World(seed)
    source, phrases = [], {}
    for _ in range(5):
        words, target, links = world.pair(world.rng.randint(1, 4), world.rng.randint(1, 4))
        links += [(0, world.rng.randrange(len(target))), (world.rng.randrange(len(words)), len(target) - 1)]
        phrases[len(source), len(source) + len(words)] = Phrase(len(source), len(source) + len(words), target, links)
        source += words
    found = world.decode(world.model(), source, 1000, phrases.values())
    assert len(found) == math.factorial(5)
    for rank in range(len(found)):
        story = story_of(source, found.words_of(rank)[:, 1].tolist(), found.links_of(rank).tolist())
        np.testing.assert_allclose(found.features[rank, :5], world.values(story), atol=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_every_search_equals_enumeration(seed):
    world = World(seed)
    source = world.words(4)
    spans = [(start, end) for start in range(4) for end in range(start + 1, 5)]
    table = {}
    for start, end in spans:
        drawn = (world.pair(end - start, length)[1:] for length in world.rng.sample(range(4), world.rng.randint(0, 2)))
        table.setdefault(tuple(source[start:end]), list(drawn))
    model = world.model(
        Entry([(word,) for word in key], [(0, word) for word in target], (0.0,), links)
        for key, options in table.items()
        for target, links in options
    )

    def derivations(left):
        if not left:
            yield []
        for start, end in spans:
            if set(range(start, end)) <= left:
                for option in table[tuple(source[start:end])] or [([COPY], [(0, 0)])] * (end == start + 1):
                    for rest in derivations(left - set(range(start, end))):
                        yield [Phrase(start, end, *option), *rest]

    scores = sorted(np.dot(world.values(Story(source, d)), world.weights) for d in derivations(set(range(4))))[::-1]
    for algorithm in ("stack", "cube"):
        found = world.decode(model, source, len(scores) + 1, settings=replace(UNPRUNED, algorithm=algorithm))
        np.testing.assert_allclose(found.scores, scores, atol=1e-3)
        np.testing.assert_allclose(found.features[:, :5] @ world.weights, scores, atol=1e-3)


def test_jumps_beyond_the_coverage_window():
    world = World(3)
    source = world.words(200)
    phrases = [
        Phrase(0, 100, [0, 1], [(0, 1), *((i, 0) for i in range(1, 100))]),
        Phrase(100, 101, [1], [(0, 0)]),
        Phrase(101, 102, [0], [(0, 0)]),
        Phrase(102, 200, [1, 0], [(0, 1), (97, 0)]),
    ]
    found = world.decode(world.model(), source, 10, phrases)
    assert len(found) == 2
    for rank in range(2):
        story = Story(source, [next(p for p in phrases if p[:2] == span) for span in spans_of(found, rank)])
        np.testing.assert_allclose(found.features[rank, :5], world.values(story), atol=1e-2)


@pytest.mark.parametrize(
    ("links", "meant"),
    [([], [(0, 0), (0, 1), (1, 0)]), ([(0, 1), (2, 0), (1, 2), (255, 255)], [(0, 1)])],
    ids=["none: one unit", "outside the phrase: ignored"],
)
def test_odd_links_of_a_given_option(links, meant):
    world = World(2)
    found = world.decode(world.model(), [0, 1], 1, [Phrase(0, 2, [1, 0], links)])
    np.testing.assert_allclose(found.features[0, :5], world.values(story_of([0, 1], [1, 0], meant)), atol=1e-3)


def test_a_stored_model_scores_alike(tmp_path):
    world = World(4)
    model = world.model([Entry([(0,), (1,)], [(0, 1), (0, 0)], (0.0,), [(0, 1), (1, 0)])])
    save_folder(tmp_path / "model", "model", pack_model(model))
    loaded = unpack_model(load_folder(tmp_path / "model", "model"), print)
    before, after = (world.decode(m, [0, 1, 0, 1], 50).features for m in (model, loaded))
    np.testing.assert_array_equal(before, after)


def test_a_table_of_operations_without_a_free_slot_ends_every_search():
    world = World(4)
    damaged = replace(world.feature.model, table=np.full_like(world.feature.model.table, 2))
    world.feature = replace(world.feature, model=damaged)
    assert np.isfinite(world.decode(world.model(), [0, 1], 1).scores[0])


@pytest.mark.parametrize("factor", ["source_factor", "target_factor"])
def test_a_factor_that_the_words_lack_is_refused(factor):
    world = World(0)
    world.feature = replace(world.feature, **{factor: 2})
    with pytest.raises(ValueError, match="factor"):
        world.model()
