"""Tags and placeholders: the parts of a text that must come through translation as they are.

Each becomes one private-use character, so that the text around them can be cut and joined as an ordinary string.
"""

import html
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

from smt.errors import SmtError

_FIRST, _LAST = 0xF0000, 0x10FFFD
MARK_RANGE = f"{chr(_FIRST)}-{chr(_LAST)}"
MARK = re.compile(f"[{MARK_RANGE}]")
STAND_IN = re.compile(r"(?i:xq[0-9]{1,6}x)")
"""How a placeholder is shown to a model: as a word that it does not know, and therefore copies."""


class Role(Enum):
    VALUE = auto()  # stands for words, and may move like one
    ORDERED = auto()  # a value such as %s, which only its place among the others identifies
    OPEN = auto()
    CLOSE = auto()
    BREAK = auto()  # no sentence runs across it


class Mark(NamedTuple):
    """`name` pairs an opening tag with its closing one. A mark that a format's own `element` gave has no spelling."""

    role: Role
    spelling: str = ""
    name: str = ""
    element: Any = None


_CONVERSION = r"[-+\#0]{0,3}(?:\d{1,3}|\*)?(?:\.(?:\d{1,3}|\*))?(?:hh|ll|[hlLqjzt])?[diouxXeEfFgGcsSpr@]"
_ORDERED = re.compile(rf"%{_CONVERSION}|\{{(?:[:!][^{{}}\s]*)?\}}")
_PLACEHOLDER = (
    rf"%% | %\#@\w+@ | %(?:\d+\$|\(\w+\)){_CONVERSION} | %[A-Z][A-Z_]+% | %{_CONVERSION} | %L?\d+ | %n\b"
    r"| \{\{[^{}]*\}\} | \{%[^{}]*%\} | [$%\#]?\{[\w.\[\]]*(?:[:!,][^{}]*)?\} | \$\(\w+\) | \$[A-Za-z_]\w*\$?"
    r"| \{\s*\w+\s*,\s*(?:plural|select|selectordinal)\b(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*+\})*+\}"
    rf"| {STAND_IN.pattern}"
)
_ATTRIBUTES = r"""(?:\s(?:"[^"<]*"|'[^'<]*'|[^<>])*+|/)?"""
_CODE = "code|kbd|samp|var|tt|command|filename|literal|option|computeroutput|userinput"
_MARKUP = re.compile(
    rf"""
      (?P<hidden> <!--(?:.*?-->|.*) | <[!?][^<>]*> | <(?P<raw>(?i:script|style))\b[^<>]*>(?:.*?</(?P=raw)\s*>|.*) )
    | (?P<code> <(?P<coded>(?i:{_CODE})){_ATTRIBUTES}>[^<]*</(?P=coded)>
      | <(?P<kept>\w+)\s[^<>]*?\btranslate=["']?no\b[^<>]*>[^<]*</(?P=kept)> )
    | <(?P<closing>/)?(?P<tag>[A-Za-z][\w:.-]*+|\d{{1,2}}){_ATTRIBUTES}>
    | (?P<gap> (?<![ ])[ ]*+[\t\r\n]\s* )
    | (?P<entity> &\#?\w+; )
    | (?P<value> (?:(?<!\d)\d++)? (?:{_PLACEHOLDER}) (?:[A-Za-z]{{0,2}}(?:{_PLACEHOLDER}))* | [{MARK_RANGE}] )
    """,
    re.VERBOSE | re.DOTALL,
)
_GAP = re.compile(rf"(?P<gap>(?<! ) *+[\t\r\n]\s*)|(?P<value>{STAND_IN.pattern}|[{MARK_RANGE}])")
_BLOCKS = re.compile(
    "p|br|hr|div|li|[uod]l|d[dt]|t[rdh]|table|t(?:head|body|foot)|caption|h[1-6]|title|head|body|html|meta|link|pre"
    "|blockquote|section|article|header|footer|nav|main|aside|figure|figcaption|form|button|select|para"
)
_VOID = ("img", "input", "wbr")
_HTML_SPACE = re.compile(r"[ \t\r\n]+")


class Marks:
    """The marks of one text, and the characters that stand for them.

    Attributes:
        markup: Find tags and placeholders in text. Otherwise only line breaks and tabs are marks.
        is_html: Entities are characters, and a line break is a space.
    """

    def __init__(self, markup: bool = True, is_html: bool = False) -> None:
        self.markup, self.is_html = markup or is_html, is_html
        self._marks: list[Mark] = []

    def __getitem__(self, character: str) -> Mark:
        return self._marks[ord(character) - _FIRST]

    def add(self, mark: Mark) -> str:
        """The character of a new mark."""
        if _FIRST + len(self._marks) > _LAST:
            raise SmtError(f"A text has over {len(self._marks):,} tags and placeholders. Give it in smaller parts.")
        self._marks.append(mark)
        return chr(_FIRST + len(self._marks) - 1)

    def read(self, text: str) -> str:
        """`text` with a character for each mark in it."""
        parts: list[str] = []
        end = 0
        for match in (_MARKUP if self.markup else _GAP).finditer(text):
            if not (self.is_html and match.lastgroup in ("gap", "entity")):
                parts += self._unescaped(text[end : match.start()]), self.add(_mark_of(match))
                end = match.end()
        return "".join([*parts, self._unescaped(text[end:])])

    def write(self, text: str) -> str:
        """The reverse of `read`."""
        escaped = html.escape(text, quote=False) if self.is_html else text
        return MARK.sub(lambda character: self[character[0]].spelling, escaped)

    def parts(self, text: str) -> Iterator[str | Mark]:
        """The runs of text and the marks between them."""
        for place, part in enumerate(re.split(f"({MARK.pattern})", text)):
            if part:
                yield self[part] if place % 2 else part

    def _unescaped(self, text: str) -> str:
        if not self.is_html:
            return text
        return MARK.sub(lambda m: self.add(Mark(Role.VALUE, m[0])), html.unescape(_HTML_SPACE.sub(" ", text)))


def stand_in(number: int) -> str:
    return f"Xq{number}x"


def without_markup(text: str) -> str:
    """`text` without the tags and placeholders that a model may have picked up from its training text."""

    def dropped(match: re.Match[str]) -> str:
        return match[0] if match["entity"] or STAND_IN.search(match[0]) else ""

    cleaned = _MARKUP.sub(dropped, text)
    return text if cleaned == text else re.sub(" +", " ", cleaned).strip()


def _mark_of(match: re.Match[str]) -> Mark:
    spelling = match[0]
    if match.lastgroup in ("hidden", "gap"):
        return Mark(Role.BREAK, spelling)
    if match.lastgroup != "tag":
        ordered = match.lastgroup == "value" and _ORDERED.search(spelling.replace("%%", ""))
        return Mark(Role.ORDERED if ordered else Role.VALUE, spelling)
    name = match["tag"].lower()
    if _BLOCKS.fullmatch(name):
        return Mark(Role.BREAK, spelling)
    if name in _VOID or spelling.endswith("/>"):
        return Mark(Role.VALUE, spelling)
    return Mark(Role.CLOSE if match["closing"] else Role.OPEN, spelling, name)
