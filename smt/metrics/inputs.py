"""Lining up the segments of files that are each plain text or SGML."""

from collections.abc import Sequence
from dataclasses import dataclass

from smt.corpus.files import require_same_length
from smt.metrics.sgml import SgmlSet, is_sgml, read_sgml


@dataclass(frozen=True)
class InputFile:
    name: str
    lines: list[str]
    several: bool = False  # whether, as SGML, it may hold more than one system


def line_up(files: Sequence[InputFile], *, raw: bool = False) -> list[list[list[str]]]:
    """For each file, the segments of each of its systems, all in one order.

    That is the order of the first SGML file. Other SGML is matched to it by id, and plain text by position.
    With `raw`, SGML's entities stay as they are written.
    """
    first: SgmlSet | None = None
    texts = []
    for file in files:
        if is_sgml(file.lines):
            whole = read_sgml(file.lines, file.name)
            systems = list(whole.by_system().values()) if file.several else [whole]
            first = first or systems[0]
            texts.append([system.segments(first, raw=raw) for system in systems])
        else:
            texts.append([file.lines])
    require_same_length({file.name: systems[0] for file, systems in zip(files, texts, strict=True)})
    return texts
