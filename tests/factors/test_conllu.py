import gzip

import pytest

from smt.corpus.conllu import Word, fuse, read_factored, read_treebank
from smt.errors import SmtError


def row(name, form, lemma="_", upos="_", xpos="_", feats="_"):
    return f"{name}\t{form}\t{lemma}\t{upos}\t{xpos}\t{feats}\t_\t_\t_\t_\n"


def first_sentences(path):
    return {factor: next(text.sentences()) for factor, text in read_factored(path).items()}


def test_a_token_of_several_words_gets_fused_factors(arabic_conllu):
    assert first_sentences(arabic_conllu) == {
        "surface": ["وزار", "مدرستها", "."],
        "pos": ["CCONJ+VERB", "NOUN+PRON", "PUNCT"],
        "lemma": ["زار", "مدرسة", "."],
        "morph": ["و+Aspect=Perf", "Gender=Fem;Number=Sing+ها", "_"],
    }


def test_penn_tags_are_preferred(english_conllu):
    assert first_sentences(english_conllu)["pos"] == ["DT", "NN", "VBZ", "."]


@pytest.mark.parametrize(
    ("form", "upos", "tag"),
    [("الكتاب", "NOUN", "DTNOUN"), ("الكبير", "ADJ", "DTADJ"), ("التزامات", "NOUN", "NOUN"), ("الذي", "DET", "DET")],
)
def test_the_article_is_marked(form, upos, tag):
    assert fuse([Word(form, upos=upos)], "pos", penn=False) == tag


def test_only_filled_factors_are_given_and_none_holds_a_separator(tmp_path):
    (tmp_path / "t").write_text(row(1, "10 000", "10 000") + row("1.1", "gap") + row(2, "a|b") + row(3, "#"))
    assert first_sentences(tmp_path / "t") == {"surface": ["10_000", "a|b", "#"], "lemma": ["10_000", "a¦b", "#"]}


@pytest.mark.parametrize(
    "respell",
    [
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.rstrip(),
        lambda data: b"\n" + data.replace(b"\n\n", b"\n \n\n"),
        lambda data: data.replace(b"NOUN", b"noun"),
        gzip.compress,
    ],
)
def test_untidy_files_read_alike(arabic_conllu, tmp_path, respell):
    (tmp_path / "t").write_bytes(respell(arabic_conllu.read_bytes()))
    assert read_treebank(tmp_path / "t") == read_treebank(arabic_conllu)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# only a comment\n", "holds no sentence"),
        (row(1, "a") + "plain text\n", "line 2: expected 10 columns"),
        (row(1, "a") + row(1, "b"), "line 2: found the ID '1' where word 2"),
        (row("x", "a"), "line 1: found the ID 'x'"),
        (row("1-1", "a") + row(1, "a"), "line 1: found the ID '1-1'"),
        (row("1-3", "abc") + row(1, "a") + row("2-3", "bc"), "line 3: found the ID '2-3'"),
        (row("1-2", "ab") + row("1-2", "ab") + row(1, "a") + row(2, "b"), "line 2: found the ID '1-2'"),
        (row("1-2", "ab") + row(1, "a"), "line 1: the sentence ends before word 2"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    (tmp_path / "t").write_text(content)
    with pytest.raises(SmtError, match=message):
        read_treebank(tmp_path / "t")
