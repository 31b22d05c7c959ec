"""Reading lines, and writing files so that a failure leaves the earlier ones intact."""

import codecs
import io
import os
import secrets
import sys
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, TypeAlias, cast

from xopen import xopen

from smt.errors import SmtError
from smt.work import batched

StrPath: TypeAlias = str | os.PathLike[str]

_BLOCK = 1 << 20
_LINES_AT_ONCE = 1 << 14
_ENCODING_REMEDY = "Name its encoding with --encoding, such as windows-1256 or utf-16, or save it as UTF-8."


def is_standard_stream(path: StrPath | None) -> bool:
    return path is None or os.fspath(path) == "-"


def display_name(path: StrPath | None) -> str:
    """What messages call an input."""
    return "standard input" if is_standard_stream(path) else str(path)


def read_blocks(path: StrPath | None) -> Iterator[bytes]:
    """The bytes of a file, compressed or not, or of standard input as they arrive."""
    if path is None or is_standard_stream(path):
        yield from iter(lambda: cast(io.BufferedReader, sys.stdin.buffer).read1(_BLOCK), b"")
        return
    try:
        with Path(path).open("rb") as raw, xopen(raw, "rb", threads=0) as file:
            yield from iter(lambda: file.read(_BLOCK), b"")
    except Exception as error:  # each decompressor that xopen may pick has an error class of its own
        raise unreadable(path, error) from None


def unreadable(path: StrPath, error: Exception) -> SmtError:
    reason = getattr(error, "strerror", None) or error
    return SmtError(f"{path}: cannot be read ({reason}). Check the path, and that the file is whole.")


def read_batches(path: StrPath | None, encoding: str = "utf-8") -> Iterator[list[str]]:
    """The lines of `path` in the batches in which they arrive. Only LF or CRLF ends a line; a BOM is dropped."""
    return decode_batches(read_blocks(path), display_name(path), encoding)


def decode_batches(blocks: Iterable[bytes], name: str, encoding: str) -> Iterator[list[str]]:
    """`read_batches` for the bytes of the file called `name`."""
    return (text.split("\n")[:-1] for text in decode_blocks(blocks, name, encoding))


def decode_blocks(blocks: Iterable[bytes], name: str, encoding: str) -> Iterator[str]:
    """The same batches as text, with a line feed after each line."""
    try:
        "".encode(encoding)
        decoder = codecs.getincrementaldecoder(encoding)()
    except LookupError:
        raise SmtError(f"{encoding!r} is not an encoding. Give one such as utf-8, windows-1256 or utf-16.") from None

    def undecodable(before: str) -> SmtError:
        line = count + before.count("\n") + 1
        return SmtError(f"{name}, line {line}: this is not {encoding} text. {_ENCODING_REMEDY}")

    count, rest = 0, ""
    for block in chain(blocks, [b""]):
        try:
            text = rest + decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            raise undecodable(error.object[: error.start].decode(encoding, "replace")) from None
        except UnicodeError:
            raise undecodable("") from None
        if "\0" in text:
            raise undecodable(text[: text.index("\0")])
        if not count:
            text = text.removeprefix("\ufeff")
        text = text + "\n" if text and not block else text
        text = text.replace("\r\n", "\n") if "\r" in text else text
        end = text.rfind("\n") + 1
        count, rest = count + text.count("\n"), text[end:]
        if end:
            yield text[:end]


def stream_lines(path: StrPath | None, encoding: str = "utf-8") -> Iterator[str]:
    """`read_lines`, one at a time."""
    return chain.from_iterable(read_batches(path, encoding))


def read_lines(path: StrPath | None, encoding: str = "utf-8") -> list[str]:
    """Every line of `path`, without its ending. None or "-" is standard input."""
    return list(stream_lines(path, encoding))


def require_same_length(texts: Mapping[str, Sized]) -> None:
    """Refuse texts, given by name, that should answer each other line by line and cannot."""
    if len({len(lines) for lines in texts.values()}) > 1:
        counts = ", ".join(f"{name} has {len(lines)}" for name, lines in texts.items())
        raise SmtError(
            f"The line counts differ: {counts}. Line N of each must answer line N of the other; "
            "look for a missing, split or stray blank line."
        )


def temporary_beside(path: Path) -> Path:
    """An unused hidden name in `path`'s folder, with the same suffix."""
    return path.with_name(f".partial-{secrets.token_hex(4)}-{path.name}")


def unwritable(path: StrPath, error: OSError) -> SmtError:
    reason = error.strerror or error
    return SmtError(f"{path}: cannot be written ({reason}). Free some space or choose another place.")


@contextmanager
def open_output(path: StrPath | None) -> Iterator[IO[bytes]]:
    """A binary file, compressed as its suffix says, that replaces `path` once whole. None or "-" is standard output."""
    if path is None or is_standard_stream(path):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    # A device or a pipe cannot be replaced, and a link is followed so that it stays a link.
    in_place = Path(path).exists() and not Path(path).is_file()
    final = Path(path) if in_place else Path(path).resolve()
    partial = final if in_place else temporary_beside(final)
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as raw, xopen(raw, "wb", threads=0) as file:
            if final.is_file():
                partial.chmod(final.stat().st_mode)
            yield file
        if not in_place:
            partial.replace(final)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        if not in_place and partial.exists():
            partial.unlink()


def _encoded(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def write_batches(path: StrPath | None, batches: Iterable[Iterable[str]]) -> None:
    """Write lines as UTF-8. On standard output, each batch is flushed as soon as it is made."""
    with open_output(path) as file:
        for batch in batches:
            file.write(_encoded(batch))
            if is_standard_stream(path):
                file.flush()


def write_lines(path: StrPath | None, lines: Iterable[str]) -> None:
    write_batches(path, batched(lines, _LINES_AT_ONCE))


def write_together(files: Mapping[Path, Iterable[str]]) -> None:
    """Write files that belong together: none is replaced until all are written."""
    with ExitStack() as stack:
        for path, lines in files.items():
            file = stack.enter_context(open_output(path))
            file.writelines(map(_encoded, batched(lines, _LINES_AT_ONCE)))
            file.flush()
