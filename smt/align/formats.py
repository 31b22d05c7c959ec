"""The text files of word alignment."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise, starmap

import numpy as np

from smt._ext.phrase_numbering import number_keys
from smt.align.evaluation import Gold
from smt.arrays import even_ranges
from smt.corpus.files import StrPath, display_name, read_lines, require_same_length, stream_lines
from smt.corpus.links import Links
from smt.corpus.packed import PackedLines
from smt.corpus.text import Text
from smt.errors import SmtError

_BATCH = 1 << 18  # links
_LINK = re.compile(r"[0-9]{1,9}-[0-9]{1,9}")
_POSSIBLE = re.compile(r"([0-9]+)[?pP]([0-9]+)")
_SEPARATOR = re.compile(r"\|\|\|(?<![^ \t\r]...)(?![^ \t\r])")


def read_links(path: StrPath | None, encoding: str = "utf-8") -> Links:
    """A file with one line of "i-j" links for each pair, in any order. A blank line is a pair without links."""
    return parse_links(stream_lines(path, encoding), display_name(path))


def parse_links(lines: Iterable[str], name: str) -> Links:
    """The links on the lines of the file called `name`."""
    text = Text.from_tokenized(lines)
    for number, word in enumerate(text.vocabulary):
        if not _LINK.fullmatch(word):
            line = np.searchsorted(text.offsets, np.argmax(text.ids == number), side="right")
            raise SmtError(
                f"{name}, line {line}: {word[:40]!r} is not a link. Write each as i-j, "
                "the positions from 0 of a source word and a target word."
            )
    written = np.array([word.split("-") for word in text.vocabulary], np.int32).reshape(-1, 2)
    distinct, ranks = np.unique(written, axis=0, return_inverse=True)
    keys = np.repeat(np.arange(len(text)) << 32, text.lengths) | ranks.ravel()[text.ids]
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return Links(distinct.take(keys & 0xFFFFFFFF, axis=0), np.searchsorted(keys, np.arange(len(text) + 1) << 32))


def format_links(links: Links) -> Iterator[str]:
    """One line of "i-j" links for each pair."""
    ranges = even_ranges(links.offsets, _BATCH, spread=1)
    return chain.from_iterable(_format_part(links.part(*rows)) for rows in ranges)


def _format_part(links: Links) -> Iterator[str]:
    distinct, numbers = number_keys(links.pairs[:, 0].astype(np.int64) << 32 | links.pairs[:, 1])
    names = np.array([f"{key >> 32}-{key & 0xFFFFFFFF}" for key in distinct.tolist()], object)
    written = names[numbers].tolist()
    for start, end in pairwise(links.offsets.tolist()):
        yield " ".join(written[start:end])


def require_links_fit(links: Links, source: Text, target: Text, name: str = "the alignment") -> None:
    """Refuse links, from the file called `name`, that cannot be those of `source` and `target`."""
    require_same_length({"the source": source, "the target": target, name: links})
    rows = np.repeat(np.arange(len(links)), np.diff(links.offsets))
    lengths = np.column_stack([source.lengths, target.lengths])[rows]
    outside = np.flatnonzero(((links.pairs < 0) | (links.pairs >= lengths)).any(axis=1))
    if len(outside):
        (i, j), (width, height) = links.pairs[outside[0]], lengths[outside[0]]
        raise SmtError(
            f"{name}, line {rows[outside[0]] + 1}: link {i}-{j} lies outside a pair of {width} source and {height} "
            "target words. Links count from 0, source first, and must be made on the same tokens."
        )


def read_gold(path: StrPath, source: Text, target: Text, encoding: str = "utf-8") -> Gold:
    """Reference links for the first pairs of a corpus: "i-j" is sure, and "i?j" or "ipj" is possible."""
    lines, name = read_lines(path, encoding), display_name(path)
    possible = parse_links([_POSSIBLE.sub(r"\1-\2", line) for line in lines], name)
    sure = parse_links([_POSSIBLE.sub("", line) for line in lines], name)
    covered = np.arange(min(len(lines), len(source)))
    require_links_fit(possible, source.select(covered), target.select(covered), name)
    if not len(sure.pairs):
        raise SmtError(f"{name}: has no sure link, so recall is undefined. Write sure links as i-j.")
    return Gold(sure, possible)


def read_pairs(source: StrPath | None, target: StrPath | None, encoding: str = "utf-8") -> tuple[Text, Text]:
    """Tokenised text: two files or, without `target`, one whose lines are "source ||| target"."""
    if target is not None:
        first, second = (Text.from_tokenized(stream_lines(p, encoding)) for p in (source, target))
        require_same_length({display_name(source): first, display_name(target): second})
        return first, second

    def sides(number: int, line: str) -> list[str]:
        parts = _SEPARATOR.split(line) if line.strip(" \t\r") else ["", ""]
        if len(parts) != 2:
            raise SmtError(
                f"{display_name(source)}, line {number}: has {len(parts) - 1} ||| where one should part the source "
                "from the target. Mend the line, or give the two sides as two files."
            )
        return parts

    lines = enumerate(stream_lines(source, encoding), 1)
    both = PackedLines.of(chain.from_iterable(starmap(sides, lines)))
    return Text.from_tokenized(islice(both, 0, None, 2)), Text.from_tokenized(islice(both, 1, None, 2))
