"""Moses's XML markup of the input: `<n translation="a||b" prob="0.8||0.2">some words</n>`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from smt.corpus.text import split_tokens
from smt.moses.parameters import Value

_ANY_TAG = re.compile(r"(<[^>]*>?)")
_TAG = re.compile(r"""<\s*(/?)([^\s<>/]+)((?:\s+[\w-]+\s*=\s*(?:"(?:\\"|[^"])*"|'[^']*'))*)\s*(/?)\s*>""")
_ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*("(?:\\"|[^"])*"|'[^']*')""")
_UNSUPPORTED = ("wall", "zone", "ne", "update", "weight-overwrite", "coord", "dlt")


class Offer(NamedTuple):
    """A translation of the words from `start` up to `end`."""

    start: int
    end: int
    words: list[str]
    probability: float


def read_markup(line: Value) -> tuple[list[str], list[Offer]]:
    """A line's tokens without its tags, and the translations that those offer."""
    tokens: list[str] = []
    offers: list[Offer] = []
    opened: list[tuple[str, int, str]] = []
    for place, piece in enumerate(_ANY_TAG.split(line.text)):
        if place % 2 == 0:
            tokens += split_tokens(piece)
            continue
        if not (tag := _TAG.fullmatch(piece)):
            line.refuse(f"{piece[:60]!r} is not a tag. Quote each attribute, and write a plain < as &lt;.")
        closes, name, attributes, is_empty = tag.groups()
        if name in _UNSUPPORTED:
            line.refuse(f"the tag <{name}> is not supported. Remove it.")
        if not closes:
            opened.append((name, len(tokens), attributes))
        if closes or is_empty:
            if not opened or opened[-1][0] != name:
                line.refuse(f"</{name}> closes no open <{name}>. Close each tag, the innermost first.")
            _, start, attributes = opened.pop()
            values = {key: replace(line, text=quoted[1:-1]) for key, quoted in _ATTRIBUTE.findall(attributes)}
            offers += _offers(line, start, len(tokens), values)
    if opened:
        line.refuse(f"<{opened[-1][0]}> is never closed. Close it, or write a plain < as &lt;.")
    if any(not offer.start < offer.end <= len(tokens) for offer in offers):
        line.refuse("a translation is offered for no word of the line. Put its tag around words, or correct its span.")
    return tokens, offers


def _offers(line: Value, start: int, end: int, attributes: Mapping[str, Value]) -> Iterator[Offer]:
    def alternatives(key: str) -> list[Value]:
        return attributes[key].words("||") if key in attributes and attributes[key].text else []

    if "span" in attributes:
        bounds = [bound.integer() for bound in attributes["span"].words("-")]
        start, end = bounds[0], bounds[-1] + 1
    texts = alternatives("translation") + alternatives("english")
    probabilities = [value.number(0) for value in alternatives("prob")] or [1.0] * len(texts)
    if len(probabilities) != len(texts):
        line.refuse(f"a tag has {len(texts)} translation(s) and {len(probabilities)} in prob. Give one for each.")
    for text, probability in zip(texts, probabilities, strict=True):
        yield Offer(start, end, split_tokens(text.text), probability)
