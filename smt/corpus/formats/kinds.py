"""Which format a file is in. The command line imports this, so it needs nothing heavy."""

import os
import re
from enum import StrEnum, auto
from pathlib import PurePath

_COMPRESSED = (".gz", ".xz", ".bz2", ".zst")


class Format(StrEnum):
    TMX = auto()
    XLIFF = auto()
    PO = auto()
    TSV = auto()
    CSV = auto()
    ZIP = auto()


_BY_SUFFIX = {f".{kind}": kind for kind in Format} | {".pot": Format.PO, ".tab": Format.TSV}
_BY_SUFFIX |= dict.fromkeys((".xlf", ".sdlxliff", ".mqxliff", ".mxliff"), Format.XLIFF)
_OPENINGS = {
    Format.ZIP: re.compile(rb"PK\x03\x04"),
    Format.TMX: re.compile(rb"(?:\s*+(?:<!--.*?-->|<\?[^>]*>))*+\s*+<(?:!DOCTYPE )?tmx[\s>]", re.S),
    Format.XLIFF: re.compile(rb"(?:\s*+(?:<!--.*?-->|<\?[^>]*>))*+\s*+<(?:!DOCTYPE |\w+:)?xliff[\s>]", re.S),
    Format.PO: re.compile(rb'(?:\s*+#.*+)*+\s*+msg(?:id|ctxt) +"'),
}


def plain_name(path: str | os.PathLike[str]) -> PurePath:
    """The path without the suffix of its compression."""
    name = PurePath(path)
    return name.with_suffix("") if name.suffix.lower() in _COMPRESSED else name


def format_named(path: str | os.PathLike[str] | None) -> Format | None:
    """The format that a file's name promises."""
    return _BY_SUFFIX.get(plain_name(path).suffix.lower()) if path else None


def format_opening(head: bytes) -> Format | None:
    """The format whose unmistakable first bytes these are, in UTF-8 or UTF-16."""
    text = head.lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")
    return next((kind for kind, opening in _OPENINGS.items() if opening.match(text)), None)
