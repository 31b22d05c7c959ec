"""Parallel text as users give it: one bilingual file, two files, or two lists of lines."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from smt.corpus.cleaning import look_swapped
from smt.corpus.files import StrPath, display_name, is_standard_stream
from smt.corpus.formats.kinds import Format, format_named, plain_name
from smt.corpus.formats.pairs import Languages, Pair, Stream, one_line
from smt.corpus.formats.reading import read_aligned, read_bilingual
from smt.corpus.formats.writing import aligned_files
from smt.corpus.packed import PackedLines
from smt.errors import SmtError
from smt.experiment.lines import Lines
from smt.metrics.sgml import is_sgml, read_sgml

if TYPE_CHECKING:
    from smt.experiment.model import Model

Given: TypeAlias = StrPath | Iterable[str]

_SAMPLE = 1000  # pairs that show which side is which


def read_texts(
    source: Given, target: Given | None, languages: Languages, encoding: str = "utf-8", role: str = "training"
) -> tuple[Lines, Lines]:
    """Both sides, line by line. Without a `target`, `source` is a bilingual file. Lists are called by their `role`."""
    if target is None:
        if not isinstance(source, str | os.PathLike):
            raise SmtError(f"The {role} source has no target. Give two lists of lines, or one bilingual file.")
        pairs = PairFiles(source, None, languages, encoding).read()
        both = PackedLines.of(chain.from_iterable(pair[:2] for pair in pairs))
        sides = [both.select(np.arange(side, len(both), 2)) for side in (0, 1)]
        names = [f"{display_name(source)} ({side})" for side in ("source", "target")]
        return Lines(sides[0], names[0]), Lines(sides[1], names[1])
    _require_monolingual(source, target)
    first, second = Lines.of(source, f"the {role} source", encoding), Lines.of(target, f"the {role} target", encoding)
    if not is_sgml(first.lines) or not is_sgml(second.lines):
        return first, second
    sources, targets, _ = zip(*_sgml_pairs(first, second), strict=True)
    return Lines(sources, first.name), Lines(targets, second.name)


def read_for(model: "Model", source: StrPath, target: StrPath | None, encoding: str = "utf-8") -> tuple[Lines, Lines]:
    """`read_texts` in a model's languages."""
    return read_texts(source, target, (model.pipeline.source_reader.lang, model.pipeline.target_reader.lang), encoding)


@dataclass
class PairFiles:
    """A corpus on disk, read as a stream, with each pair's document where the files name one.

    Attributes:
        complete: How many pairs with both sides the last reading has given, and `incomplete` how many others.
    """

    source: StrPath
    target: StrPath | None
    languages: Languages
    encoding: str = "utf-8"
    documents: StrPath | None = None
    complete: int = 0
    incomplete: int = 0

    def list_beside(self) -> Path | None:
        """NAME.doc, if the source is NAME.en and there is one."""
        name, plain = Path(self.source), plain_name(self.source)
        if self.target is None or plain.suffix != f".{self.languages[0]}" or len(set(self.languages)) < 2:
            return None
        prefixes = (f"{plain.with_suffix('')}{suffix}" for suffix in ("", name.name.removeprefix(plain.name)))
        return next(filter(Path.is_file, (aligned_files(Path(p), self.languages)[2] for p in prefixes)), None)

    def read(self) -> Iterator[Pair]:
        """Every pair, with one side or both. Files without a whole pair are refused once they end."""
        self.complete = self.incomplete = 0
        pairs = self._pairs()
        head = list(islice(pairs, _SAMPLE))
        if look_swapped([pair.source for pair in head], [pair.target for pair in head], *self.languages):
            first, second = self.languages
            remedy = "Exchange the files" if self.target else f"Start a table with a row that says {second} and {first}"
            raise SmtError(
                f"{display_name(self.source)}: the sides look swapped, as {first} should come before {second}. "
                f"{remedy} or, to translate the other way, give --src-lang {second} --tgt-lang {first}."
            )
        for pair in chain(head, pairs):
            if _is_complete(pair):
                self.complete += 1
            else:
                self.incomplete += 1
            yield pair
        if not self.complete:
            raise SmtError(
                f"{display_name(self.source)}: holds no finished translation from {self.languages[0]} into "
                f"{self.languages[1]}. Those that are empty, fuzzy or marked for review do not count."
            )

    def read_complete(self) -> Iterator[Pair]:
        return filter(_is_complete, self.read())

    def _pairs(self) -> Iterator[Pair]:
        if self.target is None:
            return read_bilingual(self.source, self.languages, self.encoding)
        _require_monolingual(self.source, self.target)
        paths = [self.source, self.target, *([self.documents] if self.documents else [])]
        heads, streams = zip(*(Stream.open(path, self.encoding).peek() for path in paths), strict=True)
        if all(is_sgml(head.replace(b"\0", b"").decode("ascii", "ignore").split("\n", 200)) for head in heads[:2]):
            return _sgml_pairs(*(Lines(list(stream.lines()), stream.name) for stream in streams[:2]))
        return read_aligned(*streams)

    @property
    def can_be_reread(self) -> bool:
        paths = filter(None, (self.source, self.target, self.documents))
        return all(not is_standard_stream(path) and Path(path).is_file() for path in paths)


def _is_complete(pair: Pair) -> bool:
    return bool(pair.source.strip() and pair.target.strip())


def _require_monolingual(*texts: Given) -> None:
    for text in texts:
        if isinstance(text, str | os.PathLike) and format_named(text) not in (None, Format.TSV, Format.CSV):
            raise SmtError(f"{text}: holds both languages, and stands in for both SRC and TGT. Give it alone.")


def _sgml_pairs(source: Lines, target: Lines) -> Iterator[Pair]:
    """Segments with the same document and segment ids. Of several references, the first counts."""
    first, second = (next(iter(read_sgml(side.lines, side.name).by_system().values())) for side in (source, target))
    rows = zip(first.segments(), second.segments(like=first), first.document_ids(), strict=True)
    return (Pair(*map(one_line, row)) for row in rows)
