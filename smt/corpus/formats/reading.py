"""The pairs in one bilingual file, in an archive, or in two line-aligned files. All are read as streams."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from pathlib import Path, PurePosixPath

from smt.corpus.files import StrPath, require_same_length, unreadable
from smt.corpus.formats.kinds import Format, format_named, format_opening
from smt.corpus.formats.pairs import Languages, Pair, Stream, language_named
from smt.corpus.formats.po import read_po
from smt.corpus.formats.tables import read_csv, read_tsv
from smt.corpus.formats.tmx import read_tmx
from smt.corpus.formats.xliff import read_xliff
from smt.errors import SmtError

_READERS = {
    Format.TMX: read_tmx,
    Format.XLIFF: read_xliff,
    Format.PO: read_po,
    Format.TSV: read_tsv,
    Format.CSV: read_csv,
}
_LEAVES_FOLDER = re.compile(r"^[/\\]|^[A-Za-z]:|(?:^|[/\\])\.\.(?:[/\\]|$)")
_MOST_INFLATION, _BLOCK = 1000, 1 << 20


def read_bilingual(path: StrPath, languages: Languages, encoding: str = "utf-8") -> Iterator[Pair]:
    """The first bytes tell the format, or else the name does. A file that neither tells is taken for TSV."""
    head, stream = Stream.open(path, encoding).peek()
    kind = format_opening(head) or format_named(path)
    if head[257:262] == b"ustar":
        raise SmtError(f"{stream.name}: is a tar archive. Unpack it, and give the files in it.")
    if kind == Format.ZIP:
        return _read_archive(path, languages, encoding)
    if kind is None and b"\t" not in head:
        raise SmtError(
            f"{stream.name}: is not TMX, XLIFF, PO, TSV or CSV. If it holds one language, give the file with its "
            "translation after it."
        )
    return _READERS[kind or Format.TSV](stream, languages)


def read_aligned(*streams: Stream) -> Iterator[Pair]:
    """A source, its translation and perhaps each line's document. Unequal lengths show only at the end."""
    return aligned_lines([(stream.name, stream.lines()) for stream in streams])


def aligned_lines(texts: list[tuple[str, Iterable[str]]]) -> Iterator[Pair]:
    counts = [0] * len(texts)
    rows = zip_longest(*(lines for _, lines in texts))
    for number, row in enumerate(rows):
        if None in row:
            for rest in chain([row], rows):
                counts = [count + (line is not None) for count, line in zip(counts, rest, strict=True)]
            require_same_length({name: range(number + n) for (name, _), n in zip(texts, counts, strict=True)})
        yield Pair(*row)


def _read_archive(path: StrPath, languages: Languages, encoding: str) -> Iterator[Pair]:
    """Every bilingual file in a ZIP archive or, as OPUS packs them, every NAME.en and NAME.ar. Nothing is unpacked."""
    try:
        archive = zipfile.ZipFile(Path(path))
    except Exception as error:  # zipfile reports damage in many ways
        raise unreadable(path, error) from None

    def stream(member: zipfile.ZipInfo) -> Stream:
        name = f"{path}:{member.filename}"
        return Stream(name, _inflated(archive, member, name), encoding)

    with archive:
        members = _members(archive, path)
        bilingual = [(m, kind) for m in members if (kind := format_named(m.filename)) in _READERS and kind]
        sides = {(name.with_suffix(""), language_named(name.suffix[1:])): m for m, name in members.items()}
        stems = [stem for stem, language in sides if language == languages[0] and (stem, languages[1]) in sides]
        if not stems and not bilingual:
            raise SmtError(
                f"{path}: holds no TMX, XLIFF, PO, TSV or CSV file, and no NAME.{languages[0]} with its "
                f"NAME.{languages[1]}. If it is a spreadsheet, save it as CSV."
            )
        for stem in stems:
            yield from read_aligned(*(stream(sides[stem, language]) for language in languages))
        for member, kind in [] if stems else bilingual:
            yield from _READERS[kind](stream(member), languages)


def _members(archive: zipfile.ZipFile, path: StrPath) -> dict[zipfile.ZipInfo, PurePosixPath]:
    """The files, without the hidden ones that macOS adds."""
    for member in archive.infolist():
        if _LEAVES_FOLDER.search(member.filename):
            raise SmtError(f"{path}: its member {member.filename!r} points outside it. Get the archive afresh.")
        if member.file_size > _MOST_INFLATION * member.compress_size + _BLOCK:
            raise SmtError(f"{path}: its member {member.filename!r} swells as no text does. Get the archive afresh.")
    names = {member: PurePosixPath(member.filename) for member in archive.infolist() if member.file_size}
    return {member: name for member, name in names.items() if name.suffix and not name.name.startswith(".")}


def _inflated(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> Iterator[bytes]:
    try:
        with archive.open(member) as file:
            yield from iter(lambda: file.read(_BLOCK), b"")
    except Exception as error:
        raise unreadable(name, error) from None
