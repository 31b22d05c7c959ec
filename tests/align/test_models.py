"""The kernels against sums over every alignment of tiny pairs, with each probability worked out from its definition."""

import math
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

from smt._ext import align_fertility, align_hmm, align_positional
from smt._ext.align_model import POSITION_TABLE
from smt._ext.align_pass import Pass
from smt.align.bitext import Bitext
from smt.corpus.text import Text

BINS = POSITION_TABLE[0]
WORDS, CLASSES = 5, 3
CLASS_OF = np.array([0, 1, 2, 0, 1], np.int32)
SIZES = [(1, 1), (1, 4), (3, 1), (2, 3), (4, 3), (3, 5)]


class Case:
    """A random pair and random word probabilities. Lists of words start with the empty word."""

    def __init__(self, columns, rows, seed=0):
        self.random = np.random.default_rng([columns, rows, seed])
        texts = [Text.from_sentences([self.random.choice(list("abcd"), n).tolist()]) for n in (columns, rows)]
        self.bitext, entries = Bitext.of(*texts)
        self.table = self.random.uniform(0.05, 1, (len(entries.sources), 2)).astype(np.float32) ** 3
        words = zip(entries.sources.tolist(), entries.targets.tolist(), strict=True)
        self.entry = {pair: n for n, pair in enumerate(words)}
        self.given, self.generated = self.bitext.source.ids.tolist(), self.bitext.target.ids.tolist()
        self.columns, self.rows = columns, rows

    def distributions(self, *shape):
        values = self.random.uniform(0.1, 1, shape)
        return values / values.sum(axis=-1, keepdims=True)

    def alignments(self):
        return list(product(range(self.columns + 1), repeat=self.rows))

    def entries(self, links):
        return [self.entry[self.given[i], word] for i, word in zip(links, self.generated[1:], strict=True)]

    def emission(self, links):
        return math.prod(float(self.table[entry, 0]) for entry in self.entries(links))

    def run(self, model, reverse=None, agreement=0):
        work = Pass(self.bitext, self.table, model, reverse or align_positional.Model1())
        counts, (model_counts, _) = work.count(agreement)
        return work.link()[1][0, 0], counts, model_counts

    def expected(self, paths, size):
        """`paths` has each way to generate the words: its links, its probability and the parameters that it uses."""
        weights = [probability * self.emission(links) for links, probability, _ in paths]
        total, counts, model_counts = sum(weights), np.zeros(len(self.table)), np.zeros(size)
        for weight, (links, _, used) in zip(weights, paths, strict=True):
            np.add.at(counts, self.entries(links), weight / total)
            np.add.at(model_counts, np.array(used, int), weight / total)
        return math.log(total), counts, model_counts

    def agrees(self, model, paths):
        log_probability, counts, model_counts = self.run(model)
        found = log_probability, counts[:, 0], model_counts
        return all(np.allclose(a, b, 1e-4, 2e-6) for a, b in zip(found, self.expected(paths, model.size), strict=True))


def position_parameter(position, length, known, known_length):
    """The index in a POSITION_TABLE, and the number of positions that share it."""
    bins = min(length, BINS)
    bin_of = [-(-p * bins // length) for p in range(length + 1)]
    index = np.ravel_multi_index((bins - 1, -(-known * bins // known_length) - 1, bin_of[position]), POSITION_TABLE)
    return index, bin_of.count(bin_of[position])


@pytest.mark.parametrize("size", [*SIZES, (20, 2)])
def test_model_1(size):
    case = Case(*size)
    paths = [(links, (case.columns + 1) ** -case.rows, []) for links in case.alignments()]
    assert case.agrees(align_positional.Model1(), paths)


@pytest.mark.parametrize("size", [*SIZES, (BINS + 23, 1)])
def test_model_2(size):
    case = Case(*size)
    table = case.distributions(*POSITION_TABLE).ravel()
    paths = []
    for links in case.alignments():
        used = [position_parameter(i, case.columns, j, case.rows) for j, i in enumerate(links, 1)]
        paths.append((links, math.prod(table[n] / width for n, width in used), [n for n, _ in used]))
    assert case.agrees(align_positional.Model2(table.astype(np.float32)), paths)


@pytest.mark.parametrize("size", SIZES)
def test_diagonal_model(size):
    case, tension, empty = Case(*size), 3.0, 0.1
    distance = np.abs(np.arange(1, case.rows + 1)[:, None] / case.rows - np.arange(1, case.columns + 1) / case.columns)
    linked = np.exp(-tension * distance) / np.exp(-tension * distance).sum(axis=1, keepdims=True)
    prior = np.column_stack([np.full(case.rows, empty), (1 - empty) * linked])
    paths = [
        (links, prior[range(case.rows), links].prod(), [j * (case.columns + 1) + i for j, i in enumerate(links)])
        for links in case.alignments()
    ]
    log_probability, counts, posterior = case.expected(paths, prior.size)
    posterior = posterior.reshape(prior.shape)[:, 1:]
    mean = (linked * distance).sum(axis=1, keepdims=True)
    variance = (linked * (distance - mean) ** 2).sum(axis=1, keepdims=True)
    found = case.run(align_positional.Diagonal(tension, empty))
    assert found[0] == pytest.approx(log_probability, abs=1e-5)
    assert found[1][:, 0] == pytest.approx(counts, abs=1e-5)
    assert found[2] == pytest.approx([(posterior * x).sum() for x in (distance, mean, variance)], abs=1e-5)


@pytest.mark.parametrize("size", [*SIZES, (14, 2), (15, 2), (33, 2)])
def test_hmm(size):
    case, near = Case(*size), align_hmm.NEAR_JUMPS
    choices = case.distributions(CLASSES, len(near) + 2)
    paths = []
    for links in case.alignments():
        state, steps = 0, []
        for word_before, i in zip(case.generated, [*links, case.columns + 1], strict=True):
            ways = [(len(near), 1 / (case.columns + 1))] if i else [(len(near) + 1, 1)]
            if i and i - state in near:
                ways.append((near.index(i - state), 1))
            steps.append([(CLASS_OF[word_before] * choices.shape[1] + choice, share) for choice, share in ways])
            state = i or state
        for path in product(*steps):
            paths.append((links, math.prod(choices.flat[n] * share for n, share in path), [n for n, _ in path]))
    assert case.agrees(align_hmm.Hmm(choices.astype(np.float32), CLASS_OF), paths)


def model_3_placement(case, cepts):
    used = [position_parameter(j, case.rows, i, case.columns) for i, cept in cepts.items() for j in cept]
    orders = math.prod(math.factorial(len(cept)) for cept in cepts.values())
    return [n for n, _ in used], orders / math.prod(width for _, width in used)


def model_4_placement(case, cepts):
    shape, reach = (CLASSES + 1, CLASSES, align_fertility.OFFSET_COUNT), align_fertility.OFFSET_COUNT // 2
    used, before, centre = [], 0, 0
    for i, cept in cepts.items():
        if cept:
            steps = [(CLASS_OF[case.given[before]], cept[0], cept[0] - centre)]
            steps += [(CLASSES, j, j - previous) for previous, j in pairwise(cept)]
            used += [np.ravel_multi_index((c, CLASS_OF[case.generated[j]], reach + d), shape) for c, j, d in steps]
            before, centre = i, math.ceil(sum(cept) / len(cept))
    return used, 1


def fertility_path(case, links, parameters, placement):
    """Brown et al. 1993, equations 32 and 45 to 46."""
    inserted, fertilities = links.count(0), align_fertility.FERTILITY_COUNT
    if 2 * inserted > case.rows:
        return links, 0, []
    cepts = {i: [j for j, link in enumerate(links, 1) if link == i] for i in range(1, case.columns + 1)}
    placed, factor = placement(case, cepts)
    used = [0] * (case.rows - 2 * inserted) + [1] * inserted
    used += [2 + case.given[i] * fertilities + len(cept) for i, cept in cepts.items()]
    used += [2 + WORDS * fertilities + n for n in placed]
    return links, math.comb(case.rows - inserted, inserted) * factor * parameters[used].prod(), used


def are_neighbours(first, second):
    changed = [j for j, (a, b) in enumerate(zip(first, second, strict=True)) if a != b]
    return len(changed) < 2 or (len(changed) == 2 and Counter(first) == Counter(second))


@pytest.mark.parametrize("number", [3, 4])
@pytest.mark.parametrize(("size", "seed"), list(product([*SIZES, (5, 3), (4, 4)], range(3))))
def test_fertility_models(number, size, seed):
    case, start = Case(*size, seed), align_positional.Model1()
    shape = POSITION_TABLE if number == 3 else (CLASSES + 1, CLASSES, align_fertility.OFFSET_COUNT)
    tables = [case.distributions(*s) for s in [(2,), (WORDS, align_fertility.FERTILITY_COUNT), shape]]
    parameters = np.concatenate([tables[0], tables[1], tables[2] * 10], axis=None)
    placement = model_3_placement if number == 3 else model_4_placement

    def model(trained):
        if number == 3:
            return align_fertility.Model3(start, np.log(parameters), WORDS, 0, trained)
        return align_fertility.Model4(start, np.log(parameters), WORDS, 0, trained, CLASS_OF, CLASS_OF, CLASSES)

    paths = {links: fertility_path(case, links, parameters, placement) for links in case.alignments()}
    probability = {links: path[1] * case.emission(links) for links, path in paths.items() if path[1]}

    # Without climbing, it gives the probability and the counts of one alignment: the start's.
    first = []
    for word in case.generated[1:]:
        allowed = range(2 * (first.count(0) + 1) > case.rows, case.columns + 1)
        first.append(max(allowed, key=lambda i, word=word: case.table[case.entry[case.given[i], word], 0]))
    log_probability, _, counts = case.run(model(False))
    assert log_probability == pytest.approx(math.log(probability[tuple(first)]))
    assert np.array_equal(counts, np.bincount(paths[tuple(first)][2], minlength=len(counts)))

    # With it, the sums over the neighbours of a peak that is no lower than that start.
    peaks = [
        links
        for links, value in probability.items()
        if value >= probability[tuple(first)]
        and not any(other > value * (1 + 1e-6) and are_neighbours(links, b) for b, other in probability.items())
    ]
    assert any(case.agrees(model(True), [paths[b] for b in probability if are_neighbours(peak, b)]) for peak in peaks)


@pytest.mark.parametrize("agreement", [0, 0.5, 0.9])
def test_agreement_weighs_a_link_by_the_other_direction(agreement):
    case = Case(4, 5)
    case.table = case.random.uniform(0.8, 1, case.table.shape).astype(np.float32)  # so that no count is dropped
    entries = np.array([[case.entry[source, target] for target in case.generated] for source in case.given])
    forward = case.table[entries, 0] / case.table[entries, 0].sum(axis=0)
    reverse = case.table[entries, 1] / case.table[entries, 1].sum(axis=1, keepdims=True)
    expected = np.zeros(case.table.shape)
    np.add.at(expected[:, 0], entries[0, 1:], forward[0, 1:])
    np.add.at(expected[:, 1], entries[1:, 0], reverse[1:, 0])
    for number, (own, other) in enumerate([(forward, reverse), (reverse, forward)]):
        np.add.at(expected[:, number], entries[1:, 1:], (own * (1 - agreement + agreement * other))[1:, 1:])
    assert case.run(align_positional.Model1(), agreement=agreement)[1] == pytest.approx(expected, abs=1e-6)
