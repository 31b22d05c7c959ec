"""One pair's links as an SVG grid."""

import re
from collections.abc import Collection, Sequence
from html import escape

_CELL = 22
_LETTER_WIDTH = 9
_MARGIN = 10
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")
_SURE, _POSSIBLE, _LINK = "#f2b84b", "#fbe9c0", "#1d3557"


def draw_grid(
    source: Sequence[str],
    target: Sequence[str],
    links: Collection[tuple[int, int]],
    sure: Collection[tuple[int, int]] = (),
    possible: Collection[tuple[int, int]] = (),
) -> str:
    """Source words head the columns and target words the rows. Links are dots; gold links are shaded cells."""
    left, top = (2 * _MARGIN + _LETTER_WIDTH * max(map(len, words), default=0) for words in (target, source))
    right, bottom = left + _CELL * len(source), top + _CELL * len(target)
    width, height, half = right + _MARGIN, bottom + _MARGIN, _CELL // 2
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'font-family="sans-serif" font-size="14">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for cells, colour in (possible, _POSSIBLE), (sure, _SURE):
        for i, j in cells:
            x, y = left + _CELL * i, top + _CELL * j
            parts.append(f'<rect x="{x}" y="{y}" width="{_CELL}" height="{_CELL}" fill="{colour}"/>')
    lines = [f"M{x} {top}V{bottom}" for x in range(left, right + 1, _CELL)]
    lines += [f"M{left} {y}H{right}" for y in range(top, bottom + 1, _CELL)]
    parts.append(f'<path d="{"".join(lines)}" stroke="#ccc"/>')
    for i, j in links:
        parts.append(f'<circle cx="{left + _CELL * i + half}" cy="{top + _CELL * j + half}" r="6" fill="{_LINK}"/>')
    for i, word in enumerate(source):
        parts.append(_label(word, f'transform="translate({left + _CELL * i + half + 5} {top - 6}) rotate(-90)"'))
    for j, word in enumerate(target):
        parts.append(_label(word, f'x="{left - 6}" y="{top + _CELL * j + half + 5}" text-anchor="end"'))
    return "\n".join([*parts, "</svg>"])


def _label(word: str, place: str) -> str:
    """A word stays whole and in logical order, for the viewer to shape.

    The isolate gives it the direction of its own letters. SVG's `direction` would also move the anchor, on which
    viewers disagree.
    """
    text = escape(_NOT_XML.sub("\ufffd", word))
    return f"<text {place}>\u2068{text}\u2069</text>"
