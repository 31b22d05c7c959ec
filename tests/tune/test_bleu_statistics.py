import numpy as np
import pytest
from sacrebleu.metrics import BLEU

from smt._ext.tune_bleu import corpus_bleu
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.tune import Candidates
from smt.tune.pool import Pool, References

ORACLE = BLEU(tokenize="none", effective_order=True)


def candidates_of(lines, lists, vocabulary, features=None):
    text = Text.from_tokenized(lines)
    ids = vocabulary.lookup(text.vocabulary)[text.ids]
    features = np.zeros((len(lines), 1)) if features is None else features
    return Candidates(np.array(features, np.float32), ids, text.offsets, np.array(lists))


@pytest.mark.parametrize("seed", range(30))
def test_statistics_and_score_equal_sacrebleus(seed):
    random = np.random.default_rng(seed)
    sentences, longest = random.integers(1, 6), random.choice([4, 15])

    def lines(count, letters, shortest):
        return [" ".join(random.choice(list(letters), random.integers(shortest, longest))) for _ in range(count)]

    vocabulary = Vocabulary()
    references = [lines(sentences, "abc", 1) for _ in range(1 + seed % 3)]
    targets = References([Text.from_tokenized(reference, vocabulary) for reference in references])
    hypotheses = lines(3 * sentences, "abcxy", 0)
    rows = targets.statistics(candidates_of(hypotheses, range(0, len(hypotheses) + 1, 3), vocabulary))
    for number, (hypothesis, row) in enumerate(zip(hypotheses, rows, strict=True)):
        expected = ORACLE.sentence_score(hypothesis, [reference[number // 3] for reference in references])
        assert row.tolist() == [*expected.counts, *expected.totals, expected.ref_len]
    assert corpus_bleu(rows[::3]) == pytest.approx(ORACLE.corpus_score(hypotheses[::3], references).score)


def test_negative_ids_match_nothing_even_in_the_reference():
    ids, offsets = np.array([-1, -1], np.int32), np.array([0, 2])
    candidates = Candidates(np.zeros((1, 1), np.float32), ids, offsets, np.array([0, 1]))
    assert corpus_bleu(References([Text(ids, offsets, Vocabulary())]).statistics(candidates)) == 0


def test_merging_drops_repeats_within_a_sentence_only():
    reference = Text.from_tokenized(["a b", "a b"])

    def pool(lines, lists, features):
        return Pool.of(candidates_of(lines, lists, reference.vocabulary, features), References([reference]))

    first = pool(["a b", "a b", "a", "a b"], [0, 3, 4], [[1], [1], [1], [1]])
    merged = first.merged(pool(["a b", "a", "b", "a b"], [0, 2, 4], [[2], [1], [3], [1]]))
    assert merged.lists.tolist() == [0, 3, 5]
    assert merged.columns.tolist() == [[1, 1, 2, 1, 3]]
    assert merged.statistics[:, 0].tolist() == [2, 1, 2, 2, 1]
