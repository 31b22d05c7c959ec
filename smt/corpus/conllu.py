"""CoNLL-U treebanks, and the factors of a written token that holds several words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeAlias

from smt.corpus.files import StrPath, display_name, read_lines
from smt.corpus.text import Text, split_tokens
from smt.errors import SmtError
from smt.text.clitics import FALSE_ARTICLE

NONE = "_"
FACTORS = ("pos", "lemma", "morph")

_PENN_TAGS = frozenset(
    split_tokens(
        "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG VBN "
        "VBP VBZ WDT WP WP$ WRB HYPH NFP ADD AFX GW XX -LRB- -RRB- `` '' , . : $ #"
    )
)
_CONTENT_TAGS = frozenset({"NOUN", "PROPN", "ADJ", "VERB", "ADV", "NUM", "X"})
_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_BLANKS = re.compile(r"\s")


class Word(NamedTuple):
    """A syntactic word. NONE stands for a column that is not filled."""

    form: str
    lemma: str = NONE
    upos: str = NONE
    xpos: str = NONE
    feats: str = NONE


class Token(NamedTuple):
    """What is written between spaces or punctuation: one word, or several such as a noun and its clitics."""

    form: str
    words: tuple[Word, ...]


Sentence: TypeAlias = list[Token]


def read_treebank(path: StrPath | None, encoding: str = "utf-8") -> list[Sentence]:
    """The sentences of a CoNLL-U file, without their syntax and empty nodes."""
    return [_tokens_of(rows, path) for rows in read_rows(path, encoding)]


def read_rows(path: StrPath | None, encoding: str = "utf-8") -> Iterator[list[tuple[int, list[str]]]]:
    """For each sentence, the line number and the ten columns of each line that is no comment."""
    found = False
    for filled, lines in groupby(enumerate(read_lines(path, encoding), 1), lambda line: bool(line[1].strip())):
        if filled and (rows := [(n, _columns(line, n, path)) for n, line in lines if not line.startswith("#")]):
            found = True
            yield rows
    if not found:
        raise SmtError(f"{display_name(path)}: holds no sentence. Give a CoNLL-U file.")


def read_factored(path: StrPath | None, encoding: str = "utf-8") -> dict[str, Text]:
    """The "surface" of each written token, and those of its "pos", "lemma" and "morph" that the file fills."""
    sentences = read_treebank(path, encoding)
    words = words_in(sentences)
    penn = has_penn_tags(words)
    texts = {"surface": Text.from_sentences([_BLANKS.sub("_", token.form) for token in s] for s in sentences)}
    for factor in filled_factors(words):
        texts[factor] = Text.from_sentences([fuse(token.words, factor, penn) for token in s] for s in sentences)
    return texts


def words_in(sentences: Iterable[Sentence]) -> list[Word]:
    return [word for sentence in sentences for token in sentence for word in token.words]


def filled_factors(words: Sequence[Word]) -> list[str]:
    filled = {
        "pos": any(word.upos != NONE or word.xpos != NONE for word in words),
        "lemma": any(word.lemma != NONE for word in words),
        "morph": any(word.feats != NONE for word in words),
    }
    return [factor for factor in FACTORS if filled[factor]]


def has_penn_tags(words: Sequence[Word]) -> bool:
    return sum(word.xpos in _PENN_TAGS for word in words) > 0.97 * len(words)


def fuse(words: Sequence[Word], factor: str, penn: bool) -> str:
    """One value of `factor` for a token's words, without white space or "|".

    The lemma is the host word's alone and the clitics are spelt out in "morph", so that the two together say how to
    write the token. "pos" joins the Penn tags if `penn`, and otherwise the universal ones.
    """
    if factor == "pos":
        value = "+".join(word.xpos if penn or word.upos == NONE else _with_article(word) for word in words)
    else:
        host = max(range(len(words)), key=lambda i: _host_rank(words[i])) if len(words) > 1 else 0
        if factor == "lemma":
            value = words[host].form if words[host].lemma == NONE else words[host].lemma
        else:
            value = "+".join(w.feats.replace("|", ";") if i == host else w.form for i, w in enumerate(words))
    return _BLANKS.sub("_", value).replace("|", "¦") or NONE


def _host_rank(word: Word) -> tuple[bool, bool, int]:
    return word.upos in _CONTENT_TAGS, word.upos not in ("PRON", "CCONJ"), len(word.form)


def _with_article(word: Word) -> str:
    article = word.form.startswith("ال") and len(word.form) > 3 and not FALSE_ARTICLE.match(word.form)
    return f"DT{word.upos}" if article and word.upos in ("NOUN", "PROPN", "ADJ") else word.upos


def _tokens_of(rows: Iterable[tuple[int, list[str]]], path: StrPath | None) -> Sentence:
    """One sentence of `read_rows`, with each range of words gathered into its token."""
    tokens: list[tuple[str, list[Word]]] = []
    expected, last_in_range, range_line = 1, 0, 0
    for line, (name, form, lemma, upos, xpos, feats, *_) in rows:
        match = _ID.fullmatch(name)
        if match and match[2] == ".":
            continue
        if not match or int(match[1]) != expected or (match[2] and not last_in_range < expected < int(match[3])):
            raise _malformed(path, line, f"found the ID {name!r} where word {expected} should be")
        if expected > last_in_range:
            tokens.append((form, []))
        if match[2]:
            last_in_range, range_line = int(match[3]), line
        else:
            tokens[-1][1].append(Word(form, lemma, upos.upper(), xpos, feats))
            expected += 1
    if last_in_range >= expected:
        raise _malformed(path, range_line, f"the sentence ends before word {last_in_range} of this range")
    return [Token(form, tuple(words)) for form, words in tokens]


def _columns(line: str, number: int, path: StrPath | None) -> list[str]:
    columns = [column.strip() or NONE for column in line.rstrip().split("\t")]
    if len(columns) != 10:
        raise _malformed(path, number, f"expected 10 columns separated by tabs, found {len(columns)}")
    return columns


def _malformed(path: StrPath | None, line: int, problem: str) -> SmtError:
    return SmtError(
        f"{display_name(path)}, line {line}: {problem}. Give CoNLL-U, with a blank line after each sentence."
    )
