"""Puts paired tags into a sentence that was translated without them, around the words most like their own text's."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from smt.text.normalization import normalize
from smt.text.placeholders import MARK_RANGE

_WORD = re.compile(rf"[\w\u064b-\u0670]+(?:[-'’./:][\w\u064b-\u0670]+)*|[{MARK_RANGE}]")
_LEAST_LIKENESS = 60  # of 100; a word with a clitic or another ending passes
_LONGEST = 300  # words; the search takes the cube of this


class Span(NamedTuple):
    """Two tags, the translation of the text between them, the spans inside it, and where it began, from 0 to 1."""

    opening: str
    closing: str
    translation: str
    inner: Sequence["Span"]
    place: float


def with_tags(sentence: str, spans: Sequence[Span]) -> str | None:
    """None unless each span finds words of its own."""
    words = list(_WORD.finditer(sentence)) if spans else []
    keys = [normalize(word[0]).lower() for word in words] if len(words) <= _LONGEST else []
    taken: dict[range, Span] = {}
    for span in sorted(spans, key=lambda span: -len(span.translation)):
        if not (found := _likest(span, keys, {place for run in taken for place in run})):
            return None
        taken[found] = span
    for run in sorted(taken, key=lambda run: -run.start):
        span, start, end = taken[run], words[run[0]].start(), words[run[-1]].end()
        if (inside := with_tags(sentence[start:end], span.inner)) is None:
            return None
        sentence = f"{sentence[:start]}{span.opening}{inside}{span.closing}{sentence[end:]}"
    return sentence


def _likest(span: Span, words: Sequence[str], taken: set[int]) -> range | None:
    wanted = _WORD.findall(normalize(span.translation).lower())
    text, ordered = " ".join(wanted), " ".join(sorted(wanted))

    def likeness(run: range) -> float:
        chosen = words[run.start : run.stop]
        return max(ratio(text, " ".join(chosen)), ratio(ordered, " ".join(sorted(chosen))))

    sizes = range(max(1, len(wanted) - 2), len(wanted) + 3)
    runs = (range(start, start + size) for size in sizes for start in range(len(words) - size + 1))
    free = filter(taken.isdisjoint, runs)
    best = max(free, key=lambda run: (likeness(run), -abs(run.start / len(words) - span.place)), default=None)
    return best if best and likeness(best) >= _LEAST_LIKENESS else None
