"""TSV and CSV: a source and a target in each row, under an optional header that names the columns."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from smt.corpus.formats.pairs import Languages, Pair, Stream, language_named, one_line
from smt.errors import SmtError

_ROLES = ("source", "src"), ("target", "tgt", "trg", "translation"), ("document", "doc", "docid")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_MOST_TITLE_ROWS = 5
_SAMPLE = 50  # lines that show how a table is written


def read_tsv(stream: Stream, languages: Languages) -> Iterator[Pair]:
    """Quotation marks are text, except around a cell in which a spreadsheet has doubled them, or around every cell."""
    lines = stream.records()
    head = list(islice(lines, _SAMPLE))
    cells = [cell for line in head for cell in line.split("\t") if cell.strip()]
    all_quoted = len(cells) > 2 and all(map(_QUOTED.fullmatch, cells))

    def unquoted(cell: str) -> str:
        quoted = _QUOTED.fullmatch(cell)
        return quoted[1].replace('""', '"') if quoted and (all_quoted or '""' in quoted[1]) else cell

    rows = (list(map(unquoted, line.split("\t"))) if '"' in line else line.split("\t") for line in chain(head, lines))
    return _pairs(enumerate(rows, 1), stream.name, languages, "tabs")


def read_csv(stream: Stream, languages: Languages) -> Iterator[Pair]:
    lines = (f"{line}\n" for line in stream.records())
    head = list(islice(lines, _SAMPLE))
    # The delimiter is the one that most rows have; a comma, which text has too, loses a tie.
    bare = [_QUOTED.sub("", line) for line in head]
    delimiter = max(",;\t", key=lambda mark: (sum(mark in line for line in bare), mark != ","))
    reader = csv.reader(chain(head, lines), delimiter=delimiter, strict=True)
    try:
        yield from _pairs(((reader.line_num, row) for row in reader), stream.name, languages, repr(delimiter))
    except csv.Error as error:
        raise SmtError(
            f"{stream.name}, line {reader.line_num}: this is not CSV ({error}). Check its quotation marks."
        ) from None


def _pairs(rows: Iterable[tuple[int, list[str]]], name: str, languages: Languages, delimiter: str) -> Iterator[Pair]:
    filled = ((number, row) for number, row in rows if any(map(str.strip, row)))
    head = list(islice(filled, _MOST_TITLE_ROWS + 1))
    # Only titles, of one cell each, may stand above a header.
    top = next((place for place, (_, row) in enumerate(head) if any(map(str.strip, row[1:]))), 0)
    header = head[top][1] if head else []
    columns = _columns(header, languages)
    width = len(header) if columns else 2
    for number, row in chain(head[top + 1 :] if columns else head, filled):
        if len(row) < 2 or any(map(str.strip, row[width:])):
            remedy = "Keep each pair on one row" if columns else "Give a source and its translation on each row"
            raise SmtError(
                f"{name}, line {number}: expected {width} cells separated by {delimiter}, found {len(row)}. {remedy}. "
                f"Among more columns, a header row must name two of them {languages[0]} and {languages[1]}."
            )
        yield Pair(*(one_line(row[column]) if column < len(row) else "" for column in columns or (0, 1)))


def _columns(header: Sequence[str], languages: Languages) -> list[int]:
    """Those of the source, the target and any document, if this row names the first two."""
    names = [language_named(cell.strip('" ')) if len(cell.split()) < 3 else "" for cell in header]

    def column(*choices: str) -> int:
        return next((names.index(choice) for choice in choices if choice in names), -1)

    source, target = (column(language, *role) for language, role in zip(languages, _ROLES, strict=False))
    if min(source, target) < 0 or source == target:
        return []
    return [place for place in (source, target, column(*_ROLES[2])) if place >= 0]


def tsv_lines(pairs: Iterable[Pair], languages: Languages) -> Iterator[str]:
    """Two columns, with a header only where the first pair would be taken for one."""

    def cell(text: str) -> str:
        ambiguous = '""' in text and _QUOTED.fullmatch(text)
        return '"' + text.replace('"', '""') + '"' if ambiguous else one_line(text)

    for number, pair in enumerate(pairs):
        if not number and _columns(pair[:2], languages):
            yield "\t".join(languages)
        yield f"{cell(pair.source)}\t{cell(pair.target)}"
