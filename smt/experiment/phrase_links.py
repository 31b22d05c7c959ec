"""Where a translation's phrases stand in the two lines as people read them."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from smt.experiment.translations import Translation


class PhraseLink(NamedTuple):
    """Half-open runs of characters. A phrase that is translated by nothing has an empty one."""

    source_start: int
    source_end: int
    target_start: int
    target_end: int
    origin: str


def phrase_links(source: str, translation: Translation) -> list[PhraseLink]:
    """In the translation's order."""
    phrases = translation.phrases
    order = sorted(range(len(phrases)), key=lambda number: phrases[number].start)
    sources = dict(zip(order, locate([phrases[number].source for number in order], source), strict=True))
    targets = locate([phrase.target for phrase in phrases], translation.text)
    return [PhraseLink(*sources[number], *targets[number], phrase.origin) for number, phrase in enumerate(phrases)]


def locate(pieces: Sequence[str], text: str) -> list[tuple[int, int]]:
    """The run of `text` that each piece became, though spacing, case, marks and the joints of clitics differ."""
    letters = ["".join(piece.split()) for piece in pieces]
    places = [place for place, letter in enumerate(text) if not letter.isspace()]
    edits = [edit for edit in Levenshtein.opcodes("".join(letters), "".join(text.split())) if edit.tag != "insert"]
    starts, total = [edit.src_start for edit in edits], sum(map(len, letters))

    def moved(bound: int) -> int:
        if bound in (0, total):
            return len(places) if bound else 0
        edit = edits[bisect_right(starts, bound) - 1]
        return min(edit.dest_start + bound - edit.src_start, edit.dest_end)

    bounds = map(moved, accumulate(map(len, letters), initial=0))
    return [(places[start], places[end - 1] + 1) if start < end else (0, 0) for start, end in pairwise(bounds)]
