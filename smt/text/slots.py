"""Numbers and document symbols as typed slots, and how the target language writes their values."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

Grouping: TypeAlias = Literal["", "forward", "reversed"]
"""How a text spaces its thousands, if it does. Right-to-left text often types 1 250 as "250 1" to show it right."""

_GROUP_MARK = "٬"
_NO_BREAK = "\u00a0"
_NOT_NUMBER = r"[\w.,/:-]"
_GLUED_GROUPS = re.compile(rf"(?<!{_NOT_NUMBER})\d{{1,3}}(?:[\u00a0\u202f\u2009]\d{{3}})+(?![\w/])")
_SPACED_GROUPS = {
    "forward": re.compile(rf"(?<!{_NOT_NUMBER})[1-9١-٩]\d{{0,2}}(?: \d{{3}})+(?![\w/])"),
    "reversed": re.compile(rf"(?<!{_NOT_NUMBER})(?:\d{{3}} )+[1-9١-٩]\d{{0,2}}(?![\w/]|[.,]\d)"),
}
_COMMA_GROUPS = re.compile(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d)")
_THOUSANDS = re.compile(r"([1-9١-٩]\d{0,2}(?:([,٬])\d{3})+)(?:[.٫,](\d+))?")
_DECIMAL = re.compile(r"(\d+)([.,٫])(\d+)")
_SECTION = re.compile(r"\d{1,2}(?:\.\d{1,2}){2,}")
_SHORT_YEARS = re.compile(r"(19|20)(\d\d)/(\d\d)")
# A slot's name mixes cases, which no word does once it is folded. 1 and 2 stay words, since they inflect their noun.
_KINDS = [
    ("", r"0*[12١٢]"),
    ("SlotFew", r"\d|10|١٠"),
    ("SlotTens", r"\d\d"),
    ("SlotYear", r"(?:19|20|١٩|٢٠)\d\d"),
    ("SlotNumber", r"\d+"),
    ("SlotAmount", _THOUSANDS.pattern),
    ("SlotDecimal", _DECIMAL.pattern),
    ("SlotYears", r"(?:19|20)\d\d/(?:19|20)?\d\d"),
    ("SlotReference", r"\d+(?:/\d+)+"),
    ("SlotFigures", r"\d+(?:[-.:]\d+)+"),
    ("SlotSymbol", r"[A-Za-z]+/\S*\d\S*"),
]
SLOTS = frozenset(name for name, _ in _KINDS if name)
_KIND_PATTERNS = [(name, re.compile(pattern)) for name, pattern in _KINDS]


def slot_of(token: str) -> str:
    """The name of the slot that a token fills, or nothing for a word."""
    if token.isalpha():
        return ""
    return next((name for name, pattern in _KIND_PATTERNS if pattern.fullmatch(token)), "")


def regroup(line: str, grouping: Grouping) -> str:
    """Make one token of each number whose thousands are spaced."""

    def joined(match: re.Match[str], step: int = 1) -> str:
        return _GROUP_MARK.join(match[0].split()[::step])

    if not grouping:
        return line
    step = -1 if grouping == "reversed" else 1
    return _SPACED_GROUPS[grouping].sub(lambda match: joined(match, step), _GLUED_GROUPS.sub(joined, line))


def learn_grouping(lines: Sequence[str], translations: Sequence[str]) -> Grouping:
    """How `lines` mostly write the numbers that their translations group with commas."""
    votes: Counter[Grouping] = Counter({"": 0})
    for line, translation in zip(lines, translations, strict=True):
        for number in _COMMA_GROUPS.findall(translation):
            groups = number.split(",")
            spaced = " ".join("".join(str(unicodedata.digit(c, c)) for c in chunk) for chunk in line.split())
            votes[""] += number in spaced
            votes["forward"] += " ".join(groups) in spaced
            votes["reversed"] += " ".join(groups[::-1]) in spaced
    return votes.most_common(1)[0][0]


@dataclass(frozen=True)
class NumberStyle:
    """How the target writes a number. An empty string leaves that part as the source typed it.

    Attributes:
        digits: The ten digits.
        decimal: The decimal separator.
        thousands: The separator of thousands.
        section: What parts the levels of a number such as 17.3.1.
        full_years: 2019/20 becomes 2019/2020.
        source_decimal: The source's own separator, which decides whether 1,250 is a fraction.
    """

    digits: str = ""
    decimal: str = ""
    thousands: str = ""
    section: str = ""
    full_years: bool = False
    source_decimal: str = "."

    @classmethod
    def learn(cls, pairs: Iterable[tuple[str, str, int]], spaced: bool) -> "NumberStyle":
        """The commonest habits among (source token, target token of its value, count). `spaced`: it has a Grouping."""
        votes: dict[str, Counter[str]] = {name: Counter() for name in cls.__dataclass_fields__}
        for source, target, count in pairs:
            separator = re.sub(r"\d", "", target)[:1]
            if source.isdecimal():
                zero = ord(target[-1]) - unicodedata.digit(target[-1], 0)
                votes["digits"]["".join(chr(zero + i) for i in range(10)) if target.isdecimal() else ""] += count
            elif _THOUSANDS.fullmatch(source):
                # With a space that cannot break, the groups stay in order in right-to-left text too.
                votes["thousands"][_NO_BREAK if spaced and separator == _GROUP_MARK else separator] += count
            elif (decimal := _DECIMAL.fullmatch(source)) and _DECIMAL.fullmatch(target):
                votes["source_decimal"][decimal[2]] += count
                votes["decimal"][separator] += count
            elif _SECTION.fullmatch(source) and separator in (".", "-"):
                votes["section"][separator] += count
            elif _SHORT_YEARS.fullmatch(source) and _following_year(source):
                votes["full_years"]["yes" if len(target) > len(source) else ""] += count
        chosen = {name: counts.most_common(1)[0][0] for name, counts in votes.items() if counts}
        return cls(full_years=bool(chosen.pop("full_years", "")), **chosen)

    def write(self, token: str) -> str:
        """A source token's value in this style. Symbols stay as they are."""
        if not token[:1].isdecimal() or any(map(str.isalpha, token)):
            return token
        thousands, decimal = _THOUSANDS.fullmatch(token), _DECIMAL.fullmatch(token)
        if thousands and thousands[2] != self.source_decimal:
            point = self.decimal or "."
            mark = self.thousands or ("," if thousands[2] == "," else _NO_BREAK)
            token = re.sub(r"\D", _NO_BREAK if mark == point else mark, thousands[1])
            token += point + thousands[3] if thousands[3] else ""
        elif decimal and decimal[2] in (self.source_decimal, "٫"):
            token = decimal[1] + (self.decimal or decimal[2]) + decimal[3]
        elif self.section and _SECTION.fullmatch(token):
            token = token.replace(".", self.section)
        elif self.full_years and _SHORT_YEARS.fullmatch(token) and _following_year(token):
            token = f"{token[:5]}{int(token[:4]) + 1}"
        return re.sub(r"\d", lambda digit: self.digits[int(digit[0])], token) if self.digits else token


def _following_year(token: str) -> bool:
    return (int(token[:4]) + 1) % 100 == int(token[5:])
