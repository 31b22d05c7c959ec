import math
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.errors import SmtError
from smt.factors import induce_classes, stemmer


def log_likelihood(text, classes):
    """Of the text under P(class | previous class) P(word | class), with -1 as the sentence boundary."""
    sentences = [[-1, *ids, -1] for ids in np.split(text.ids, text.offsets[1:-1]) if len(ids)]
    bigrams = [pair for sentence in sentences for pair in pairwise(sentence)]
    classes = [*classes, -1]
    pairs = Counter((classes[a], classes[b]) for a, b in bigrams)
    sizes, words = Counter(classes[b] for _, b in bigrams), Counter(b for _, b in bigrams)
    return sum(
        math.log(pairs[classes[a], classes[b]] / sizes[classes[a]] * words[b] / sizes[classes[b]]) for a, b in bigrams
    )


@pytest.mark.parametrize("seed", range(6))
def test_no_single_move_makes_the_text_likelier(seed):
    random = np.random.default_rng(seed)
    text = Text.from_sentences([f"w{i}" for i in random.zipf(1.5, random.integers(7)) % 12] for _ in range(40))
    classes = induce_classes(text, 3, seed=seed).tolist()
    reached = log_likelihood(text, classes)
    for word, other in product(range(len(classes)), range(3)):
        assert log_likelihood(text, [*classes[:word], other, *classes[word + 1 :]]) <= reached + 1e-6


def test_words_with_different_contexts_get_different_classes():
    kinds = [("the", "a"), ("cat", "dog", "bird", "child", "fox"), ("runs", "sings", "eats", "sleeps")]
    text = Text.from_sentences(product(*kinds))
    classes = induce_classes(text, 5)
    assert sum(len(set(classes[text.vocabulary.lookup(kind)])) for kind in kinds) == len(set(classes))


def test_classes_do_not_depend_on_threads():
    text = Text.from_sentences(np.random.default_rng(0).integers(200, size=(300, 9)).astype(str).tolist())
    assert np.array_equal(induce_classes(text, 10, threads=1), induce_classes(text, 10, threads=2))


@pytest.mark.parametrize("sentences", [[], [[]], [["a"]], [["a", "a"], [], ["b"]]])
def test_every_id_of_a_tiny_text_gets_a_class(sentences):
    text = Text.from_sentences(sentences, Vocabulary(["unused"]))
    classes = induce_classes(text, 5)
    assert len(classes) == len(text.vocabulary)
    assert set(classes) <= set(range(5))


@pytest.mark.parametrize("count", [0, 10**6])
def test_an_impossible_class_count_is_refused(count):
    with pytest.raises(SmtError, match="Ask for 1 to"):
        induce_classes(Text.from_sentences([["a"]]), count)


@pytest.mark.parametrize(
    ("lang", "word", "stem"),
    [("en", "Reaffirming", "reaffirm"), ("ar", "الحكومات", "حكوم"), ("es", "naciones", "nacion"), ("ar", "ـ", "ـ")],
)
def test_stems(lang, word, stem):
    assert stemmer(lang)(word) == stem


def test_a_language_without_a_stemmer_is_refused():
    with pytest.raises(SmtError, match=r"no stemmer for 'zz'.*arabic"):
        stemmer("zz")
