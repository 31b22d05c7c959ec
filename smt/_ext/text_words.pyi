from collections.abc import Iterable

from smt.arrays import Ids, Offsets

def number_words(lines: Iterable[str], any_space: bool) -> tuple[Ids, Offsets, list[str]]: ...
