"""Writes pairs as TMX, TSV or line-aligned files, as a stream."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path

from smt.corpus.files import is_standard_stream, open_output, read_blocks, write_batches
from smt.corpus.formats.kinds import Format, format_named, plain_name
from smt.corpus.formats.pairs import Languages, Pair
from smt.corpus.formats.tables import tsv_lines
from smt.corpus.formats.tmx import tmx_lines
from smt.errors import SmtError
from smt.work import batched

DOCUMENTS = "doc"
_WRITERS = {Format.TMX: tmx_lines, Format.TSV: tsv_lines}
_BATCH = 1000


def output_files(output: Path | None, languages: Languages) -> list[Path]:
    """The files that `write_pairs` may replace."""
    if output is None or is_standard_stream(output):
        return []
    return [output] if format_named(output) else aligned_files(output, languages)


def aligned_files(prefix: Path, languages: Languages) -> list[Path]:
    """PREFIX.en, PREFIX.ar and PREFIX.doc, each followed by any suffix of compression that the prefix has."""
    if languages[0] == languages[1]:
        raise SmtError("The two languages name the two output files, so they must differ.")
    plain = plain_name(prefix)
    return [Path(f"{plain}.{end}{prefix.name.removeprefix(plain.name)}") for end in (*languages, DOCUMENTS)]


def write_pairs(output: Path | None, pairs: Iterable[Pair], languages: Languages) -> None:
    """In the format that the name promises. Standard output takes TSV, and any other name is a prefix."""
    kind = Format.TSV if is_standard_stream(output) else format_named(output)
    pairs = iter(pairs)
    if kind in _WRITERS and kind:
        lines = _WRITERS[kind](pairs, languages)
        write_batches(output, batched(lines, _BATCH))
    elif kind or output is None:
        raise SmtError(f"{output}: pairs cannot be written as {kind}. End the name in .tmx or .tsv, or give a prefix.")
    else:
        head = list(islice(pairs, _BATCH))
        with ExitStack() as stack:
            write = open_aligned(stack, output, languages, any(pair.document for pair in head))
            for pair in chain(head, pairs):
                write(pair)


def open_aligned(stack: ExitStack, prefix: Path, languages: Languages, documents: bool) -> Callable[[Pair], None]:
    """A function that adds a pair to the `aligned_files`. They replace earlier ones when `stack` closes."""
    paths = aligned_files(prefix, languages)
    if paths[2].is_file() and b"\0" in next(read_blocks(paths[2]), b""):
        raise SmtError(f"{paths[2]}: is not a list of documents, and would be lost. Choose another output.")
    # An earlier list of documents would no longer fit, so it is replaced even by a blank one.
    files = [stack.enter_context(open_output(path)) for path in paths[: 2 + (documents or paths[2].is_file())]]

    def write(pair: Pair) -> None:
        for file, text in zip(files, pair, strict=False):
            file.write(f"{text}\n".encode())

    def flush(failure: type[BaseException] | None, *_: object) -> None:
        """A full disk must show before the first file is replaced."""
        for file in () if failure else files:
            file.flush()

    stack.push(flush)
    return write
