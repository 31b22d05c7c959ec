import random

import pytest

from smt.corpus.text import Text, split_tokens
from smt.corpus.vocabulary import Vocabulary


@pytest.mark.parametrize("seed", range(5))
def test_lines_are_parted_as_python_parts_them(seed):
    rng = random.Random(seed)
    alphabets = ["ab  \t\r\x1c\0", "aé \xa0\x85", "aب \u2028\u200f\ud800", "a😀 \u3000"]
    lines = ["".join(rng.choices(rng.choice(alphabets), k=rng.randrange(30))) for _ in range(1000)]
    for text, split in (Text.from_chunks(lines), str.split), (Text.from_tokenized(lines), split_tokens):
        assert list(text.sentences()) == list(map(split, lines))
        assert text.ids.tolist() == Text.from_sentences(map(split, lines)).ids.tolist()


def test_a_given_vocabulary_grows():
    vocabulary = Vocabulary(["b"])
    assert Text.from_tokenized(["a b", "", "a"], vocabulary).ids.tolist() == [1, 0, 1]
    assert vocabulary.words == ["b", "a"]
