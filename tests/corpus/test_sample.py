"""The sample corpus that `smt demo` trains on."""

import re
import unicodedata
from importlib.resources import files

import pytest

from smt.metrics import canonical_tokens

LEAST_PAIRS = {"train": 1000, "dev": 100, "test": 100}
# Printable ASCII; and Arabic letters, tanwin, digits, punctuation and the capitals of document symbols.
PAIR = re.compile(r'[A-Z][ -~]+[.?]"?\t[ء-غف-ي][ء-غف-يً0-9A-Z ،؛؟.:/"]+[.؟]"?')


def text(part):
    return files("smt.corpora").joinpath(f"sample.{part}.tsv").read_bytes().decode()


def sentences(part, side):
    return [tuple(canonical_tokens(line.split("\t")[side])) for line in text(part).splitlines()]


@pytest.mark.parametrize("part", LEAST_PAIRS)
def test_counts_and_format(part):
    *lines, rest = text(part).split("\n")
    assert not rest
    assert len(lines) >= LEAST_PAIRS[part]
    assert [line for line in lines if not PAIR.fullmatch(line) or "  " in line] == []
    assert [line for line in lines if ("?" in line) != ("؟" in line) or line.count('"') not in (0, 4)] == []
    assert unicodedata.is_normalized("NFKC", text(part))


@pytest.mark.parametrize("side", [0, 1])
def test_no_sentence_occurs_twice_in_or_across_the_parts(side):
    everything = [sentence for part in LEAST_PAIRS for sentence in sentences(part, side)]
    assert len(set(everything)) == len(everything)


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("part", ["dev", "test"])
def test_few_held_out_words_are_unseen(part, side):
    seen = {word for sentence in sentences("train", side) for word in sentence}
    words = [word for sentence in sentences(part, side) for word in sentence]
    assert sum(word not in seen for word in words) < 0.05 * len(words)
