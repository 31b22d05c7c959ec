"""What every format's reader takes and gives."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple, TypeAlias

from smt.corpus.files import StrPath, decode_batches, display_name, read_blocks
from smt.errors import SmtError
from smt.text import language_of

Languages: TypeAlias = tuple[str, str]

_BREAKS = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")
_LONG_CODES = {"eng": "en", "english": "en", "ara": "ar", "arb": "ar", "arabic": "ar"}


class Pair(NamedTuple):
    """Each text is one line. A unit that lacks a finished translation has an empty side."""

    source: str
    target: str
    document: str = ""

    def reversed(self) -> "Pair":
        return Pair(self.target, self.source, self.document)


@dataclass(frozen=True)
class Stream:
    """The bytes of a file as they arrive, and what messages call it. They can be read once."""

    name: str
    blocks: Iterable[bytes]
    encoding: str = "utf-8"

    @classmethod
    def open(cls, path: StrPath | None, encoding: str = "utf-8") -> "Stream":
        return cls(display_name(path), read_blocks(path), encoding)

    def peek(self) -> tuple[bytes, "Stream"]:
        """The first block, and a stream that still begins with it."""
        blocks = iter(self.blocks)
        head = next(blocks, b"")
        return head, replace(self, blocks=chain([head] if head else [], blocks))

    def batches(self) -> Iterator[list[str]]:
        return decode_batches(self.blocks, self.name, self.encoding)

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(self.batches())

    def records(self) -> Iterator[str]:
        """The lines of a format that has several, which a file saved with carriage returns alone seems not to."""
        head, stream = self.peek()
        if head.count(b"\r") > 1 and b"\n" not in head:
            raise SmtError(f"{self.name}: its lines end in CR alone, as on old Macs. Save it with LF or CRLF.")
        return stream.lines()


def one_line(text: str) -> str:
    if "\n" in text or "  " in text or "\t" in text or "\r" in text:
        text = _BREAKS.sub(" ", text)
    return text.strip()


def language_named(code: str | None) -> str:
    """The language of a code as files spell it, such as EN, ar-EG, ar_SA.UTF-8 or Arabic."""
    language = language_of(re.split("[ .@(]", (code or "").strip())[0])
    return _LONG_CODES.get(language, language)


def fits(found: Languages, wanted: Languages) -> bool:
    """Whether the languages that a file names, where it names any, are those wanted."""
    return all(ours in ("", theirs) for ours, theirs in zip(found, wanted, strict=True))


def other_languages(name: str, found: Iterable[str], wanted: Languages) -> SmtError:
    return SmtError(
        f"{name}: holds {', '.join(sorted(set(found) - {''})) or 'no language code'}, and no text in both {wanted[0]} "
        f"and {wanted[1]}. Give a file in those languages, or train with --src-lang and --tgt-lang for its own."
    )
