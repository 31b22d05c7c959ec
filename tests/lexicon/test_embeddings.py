import gzip
import sys
from dataclasses import replace

import numpy as np
import pytest

from smt.corpus.text import Text
from smt.errors import SmtError
from smt.lexicon import EmbedSettings, embed, load_embeddings, read_embeddings, save_embeddings
from smt.lexicon.neighbours import unit
from smt.lexicon.subwords import WORD_START, ngram_buckets

SMALL = EmbedSettings(dimensions=20, epochs=20, pieces=120)
STEMS = ["walk", "plough", "timber", "jazz", "كتاب", "مدرس"]


@pytest.fixture(scope="module")
def topics():
    """Each sentence uses the forms of one stem, and words that go with that stem alone."""
    random = np.random.default_rng(0)
    groups = [
        [stem + ending for ending in ("", "s", "ed", "er")]
        + ["".join(random.choice(list("0123456789"), 5)) for _ in range(30)]
        for stem in STEMS
    ]
    return groups, Text.from_sentences(random.choice(groups[i % len(groups)], 40).tolist() for i in range(600))


@pytest.mark.parametrize("method", ["fasttext", "bpe"])
def test_words_lie_with_their_topic_even_if_unseen(topics, method, tmp_path):
    groups, text = topics
    trained = embed(text, method, EmbedSettings(dimensions=20, epochs=20, pieces=900))
    save_embeddings(tmp_path / "e", trained)
    stored = load_embeddings(tmp_path / "e")
    centres = unit(np.stack([stored.vectors_of(group[4:]).mean(axis=0) for group in groups]))
    unseen = [stem + "ly" for stem in STEMS]
    assert not set(unseen) & set(stored.words)
    for words in STEMS, unseen:
        assert (stored.vectors_of(words) @ centres.T).argmax(axis=1).tolist() == list(range(len(STEMS)))
    assert np.array_equal(stored.vectors_of(unseen), trained.vectors_of(unseen))


def test_a_corpus_on_one_line_trains_too(topics):
    groups, text = topics
    trained = embed(replace(text, offsets=text.offsets[[0, -1]]), settings=SMALL)
    centres = unit(np.stack([trained.vectors_of(group[4:]).mean(axis=0) for group in groups]))
    assert (trained.vectors_of(STEMS) @ centres.T).argmax(axis=1).tolist() == list(range(len(STEMS)))


def test_the_seed_decides_the_vectors(topics):
    first, again, other = (embed(topics[1], settings=SMALL, seed=seed).vectors for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_a_bpe_word_is_the_sum_of_sentencepieces_own_pieces(topics):
    sentencepiece = pytest.importorskip("sentencepiece")
    from smt.lexicon.training import train_bpe

    trained = embed(topics[1], "bpe", SMALL)
    oracle = sentencepiece.SentencePieceProcessor(model_proto=train_bpe(topics[1], SMALL.pieces))
    pieces = trained.subwords
    for word in [*trained.words, "walkerjazzed", "0000011111"]:
        parts = oracle.encode(word, out_type=str)
        assert pieces.split(word) == parts
        assert parts[0].startswith(WORD_START)
        total = pieces.vectors[pieces.pieces.lookup(parts)].sum(axis=0)
        assert np.allclose(trained.vectors_of([word])[0], total, atol=1e-5)


def test_rare_words_are_unknown_and_the_rest_come_by_frequency():
    text = Text.from_tokenized(["b a a", "", "rare a b"] + ["a b c a"] * 5)
    assert embed(text, settings=SMALL).words == ["a", "b", "c"]
    with pytest.raises(SmtError, match="min-count"):
        embed(Text.from_tokenized(["too short"]))


@pytest.mark.parametrize("lengths", [(3, 6), (1, 2)])
def test_ngrams_hash_as_in_fasttext(lengths):
    fasttext = pytest.importorskip("gensim.models.fasttext")
    words = ["a", "", "héllo", "الكتاب", "x😀y", "<s>"]
    buckets, owners = ngram_buckets(words, *lengths, 2_000_000)
    for i, word in enumerate(words):
        assert sorted(buckets[owners == i]) == sorted(fasttext.ft_ngram_hashes(word, *lengths, 2_000_000))


@pytest.mark.parametrize("name", ["crime-and-punishment.bin", "lee_fasttext_new.bin"])
def test_a_bin_file_gives_gensims_vectors(shared, name):
    fasttext = pytest.importorskip("gensim.models.fasttext")
    path = shared / "data/formats" / name
    read, oracle = read_embeddings(path), fasttext.load_facebook_vectors(str(path))
    words = [read.words[0], "unseenword", "преступленьице"]
    assert np.allclose(read.vectors_of(words), oracle[words], atol=1e-6)


def test_a_vec_file_agrees_with_its_bin(shared):
    pytest.importorskip("gensim")
    text, binary = (read_embeddings(shared / f"data/formats/crime-and-punishment.{end}") for end in ("vec", "bin"))
    assert text.words == binary.words
    words = [word for word in text.words if word != "</s>"]  # gensim gives that n-grams, and fastText does not
    assert np.allclose(text.vectors_of(words), binary.vectors_of(words), atol=1e-4)


@pytest.mark.parametrize(
    "data",
    [
        b"2 2\nthe 1 2\ncat 3 4\n",
        b"the 1 2 \ncat 3 4",
        b"\xef\xbb\xbf3 2\r\n\r\nThe\t1 2\r\nthe 9 9\r\ncat 3 4e0\r\n",
    ],
)
def test_text_vectors_as_users_save_them(tmp_path, data):
    (tmp_path / "v.vec.gz").write_bytes(gzip.compress(data))
    read = read_embeddings(tmp_path / "v.vec.gz")
    assert read.words == ["the", "cat"]
    assert read.vectors_of(["cat", "dog", "the"]).tolist() == [[3, 4], [0, 0], [1, 2]]
    assert read_embeddings(tmp_path / "v.vec.gz", max_words=1).words == ["the"]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("v.vec", "a 1 2\nb 3", "line 2: should be a word and 2 numbers"),
        ("v.vec", "a 1 2\nb nan 1\n", "line 2"),
        ("v.vec", "plain words of text\n", "line 1"),
        ("v.vec", "3 2\na 1 2\n", "line 1 announces 3"),
        ("v.vec", "", "has 0 vectors"),
        ("v.bin", "a 1 2\n", "v.bin: cannot be read as a fastText model"),
    ],
)
def test_damaged_vectors_are_named(tmp_path, name, data, message):
    (tmp_path / name).write_text(data)
    with pytest.raises(SmtError, match=message):
        read_embeddings(tmp_path / name)


def test_a_missing_extra_is_named(topics, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentencepiece", None)
    monkeypatch.setitem(sys.modules, "gensim.models.fasttext", None)
    for needs_it in lambda: embed(topics[1], "bpe"), lambda: read_embeddings("v.bin"):
        with pytest.raises(SmtError, match=r"factored-smt\[lexicon\]"):
            needs_it()
