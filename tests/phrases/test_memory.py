import random

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from smt.corpus.links import Links
from smt.corpus.splitting import split_long_pairs
from smt.corpus.text import Text
from smt.phrases.memory import Archive, Examples


@pytest.mark.parametrize("seed", range(5))
def test_the_index_finds_the_nearest_sentence(seed):
    rng = random.Random(seed)
    sentences = [rng.choices("abcdefghijklmnopqrst", k=rng.randint(12, 20)) for _ in range(300)]
    text = Text.from_sentences(sentences)
    finder = Examples.of(text, [text], Links.from_lists([[]] * 300), np.arange(300)).finder
    for stored in rng.sample(sentences, 20):
        query = [word for word in stored if rng.random() > 0.1]
        query.insert(rng.randrange(len(query)), "new")
        words = text.vocabulary.lookup(query)
        row, similarity = finder.nearest(words, 0.3)[0]
        assert similarity == pytest.approx(max(Levenshtein.normalized_similarity(query, other) for other in sentences))
        pairs = [(i, j) for i, j in enumerate(finder.pairing(words, row).tolist()) if j >= 0]
        assert all(query[i] == sentences[row][j] for i, j in pairs)
        assert len(pairs) >= similarity * max(len(query), len(sentences[row])) - 1e-3


def test_the_archive_gives_the_newest_pair_and_ignores_only_typing():
    archive = Archive.of(["The State’s duty", "b a", "same"], ["1", "2", "old"]) + Archive.of(["same"], ["new"])
    found = archive.find(["The  State's duty ", "a b", "same", "the state's duty", ""])
    assert [number if number is None else archive.pair(number)[1] for number in found] == ["1", None, "new", None, None]


def test_long_pairs_are_cut_only_where_no_link_crosses():
    source, target = Text.from_tokenized(["a b , c d ; e f . g"]), Text.from_tokenized(["C A B , D ; E F . G"])
    links = Links.from_lists([[(0, 1), (1, 2), (2, 3), (3, 0), *((i, i) for i in range(4, 10))]])
    pieces = split_long_pairs(source, target, links, 3)
    assert pieces.source_offsets.tolist() == pieces.target_offsets.tolist() == [0, 6, 9, 10]
    assert list(pieces.links)[1:] == [[(0, 0), (1, 1), (2, 2)], [(0, 0)]]
    assert pieces.origins.tolist() == [0, 0, 0]
