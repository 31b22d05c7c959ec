"""Moses's parameters: the sections of a moses.ini, and the flags that override them."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import NoReturn, TypeVar

from smt.corpus.files import read_lines
from smt.errors import SmtError

T = TypeVar("T")

SUPPORTED = {
    "config": ("f", "FILE  the moses.ini"),
    "input-file": ("i", "FILE  default: standard input"),
    "threads": ("th", "N|all  default: all cores"),
    "encoding": ("", "NAME  of the input; default: utf-8"),
    "verbose": ("v", "N  0 shows no messages"),
    "quiet": ("q", "the same as -v 0"),
    "show-weights": ("", "print the weights and stop"),
    "feature": ("", "LINE...  as in the ini"),
    "feature-overwrite": ("", "'NAME KEY=VALUE ...'...  change features' arguments"),
    "weight": ("", "LINE...  as in the ini"),
    "weight-overwrite": ("", "'NAME= W ... NAME= W ...'  change weights; x keeps one"),
    "mapping": ("", "LINE...  as in the ini"),
    "decoding-graph-backoff": ("dpb", "N...  for each path, the longest untranslated span it serves; 0 for all spans"),
    "search-algorithm": ("", "0|1|screen  stack search (default), cube pruning, or screened stack search"),
    "stack": ("s", "N  stack size of stack search; default: 200; 0 for no limit"),
    "cube-pruning-pop-limit": ("cbp", "N  default: 1000"),
    "beam-threshold": ("b", "P  default: 0.00001"),
    "distortion-limit": ("dl", "N  up to 63; default: -1, which is 63"),
    "max-phrase-length": ("", "N  default: 20"),
    "input-factors": ("", "F...  the factors of each input word"),
    "xml-input": ("xi", "pass-through|exclusive|inclusive|ignore"),
    "drop-unknown": ("du", "drop unknown words that hold no digit"),
    "mark-unknown": ("mu", "put a prefix and a suffix around unknown words"),
    "unknown-word-prefix": ("", "TEXT  default: UNK"),
    "unknown-word-suffix": ("", "TEXT"),
    "output-factors": ("", "F...  default: 0"),
    "report-all-factors": ("", "write every factor"),
    "report-segmentation": ("t", "write each phrase's source span"),
    "print-alignment-info": ("", "write the word links after the translation"),
    "alignment-output-file": ("", "FILE  write the word links there"),
    "output-hypo-score": ("", "write the score before the translation"),
    "print-id": ("", "write the line's number before the translation"),
    "start-translation-id": ("", "N  the first line's number; default: 0"),
    "n-best-list": ("", "FILE N [distinct]  FILE - replaces the usual output"),
    "labeled-n-best-list": ("", "false leaves out the features' names"),
    "include-segmentation-in-n-best": ("", "add each phrase's spans"),
    "print-alignment-info-in-n-best": ("", "add the word links"),
}
"""Each parameter's abbreviation and usage."""

# These steer only Moses's use of memory, or ask for what always holds here.
_WITHOUT_EFFECT = {"description", "no-cache", "minphr-memory", "minlexr-memory", "cube-pruning-deterministic-search"}
_ONLY_VALUE = {
    "inputtype": "0",
    "factor-delimiter": "|",
    "n-best-factor": "20",
    "stack-diversity": "0",
    "cube-pruning-diversity": "0",
}
_FULL_NAMES = {short: name for name, (short, _) in SUPPORTED.items() if short} | {
    "fd": "factor-delimiter",
    "sd": "stack-diversity",
    "cbd": "cube-pruning-diversity",
    "cbds": "cube-pruning-deterministic-search",
}
_OLD_SECTIONS = re.compile(r"(ttable|lmodel|distortion|generation)-file|ttable-limit|weight-[a-z]")
_FLAG = re.compile(r"--?([A-Za-z][^=\s]*)(?:=(.*))?", re.DOTALL)
_TRUTH = dict.fromkeys(["1", "true", "yes", "y"], True) | dict.fromkeys(["0", "false", "no", "n"], False)


class UsageError(SmtError):
    """A fault in the command line, rather than in a file."""


@dataclass(frozen=True)
class Value:
    """A line of the ini or an argument, and what messages call its place."""

    text: str
    place: str
    is_argument: bool = False

    def refuse(self, problem: str) -> NoReturn:
        raise (UsageError if self.is_argument else SmtError)(f"{self.place}: {problem}")

    def words(self, separator: str | None = None) -> list["Value"]:
        return [replace(self, text=word) for word in self.text.split(separator)]

    def integer(self, lowest: int = 0, highest: int = 2**30 - 1) -> int:
        if not re.fullmatch(r"[-+]?\d{1,18}", self.text) or not lowest <= int(self.text) <= highest:
            self.refuse(f"{self.text!r} is not valid here. Give a whole number from {lowest} to {highest}.")
        return int(self.text)

    def number(self, lowest: float = -1e30, highest: float = 1e30) -> float:
        try:
            number = float(self.text)
        except ValueError:
            number = math.nan
        if not lowest <= number <= highest:
            self.refuse(f"{self.text!r} is not valid here. Give a number from {lowest:g} to {highest:g}.")
        return number

    def choice(self, choices: Mapping[str, T]) -> T:
        if self.text.lower() not in choices:
            self.refuse(f"{self.text!r} is not supported. Choose from {', '.join(choices)}.")
        return choices[self.text.lower()]

    def truth(self) -> bool:
        return self.choice(_TRUTH)


@dataclass(frozen=True)
class Parameters:
    """The values of each parameter that is set, by its full name."""

    ini: Path
    values: Mapping[str, Sequence[Value]]

    @classmethod
    def parse(cls, arguments: Sequence[str]) -> "Parameters":
        """The parameters of a command line, over those of the ini that it names."""
        flags = _read_flags(arguments)
        if len(flags.get("config", ())) != 1:
            raise UsageError("name one moses.ini with -f or -config. --help lists the flags.")
        ini = Path(flags["config"][0].text)
        parameters = cls(ini, _read_ini(ini) | flags)
        for name, only in _ONLY_VALUE.items():
            if (value := parameters.one(name, only)).text != only:
                value.refuse(f"{name} {value.text} is not supported, only {only}. Remove it.")
        return parameters

    def all(self, name: str) -> Sequence[Value]:
        return self.values.get(name, ())

    def words(self, name: str) -> list[Value]:
        return [word for value in self.all(name) for word in value.words()]

    def one(self, name: str, default: str = "") -> Value:
        if name not in self.values:
            return Value(default, str(self.ini))
        if not (values := self.values[name]):
            raise UsageError(f"-{name} needs a value. --help lists the flags.")
        if values[1:]:
            values[1].refuse(f"{name} takes one value, and {values[1].text!r} is a second. Remove one.")
        return values[0]

    def is_on(self, name: str, default: bool = False) -> bool:
        """A switch's flag alone turns it on."""
        return self.one(name).truth() if self.all(name) else default or name in self.values


def _read_flags(arguments: Sequence[str]) -> dict[str, list[Value]]:
    groups: list[tuple[str, list[str]]] = []
    for argument in arguments:
        if flag := _FLAG.fullmatch(argument):
            groups.append((flag[1], [] if flag[2] is None else [flag[2]]))
        elif groups:
            groups[-1][1].append(argument)
        else:
            raise UsageError(f"{argument!r} follows no flag. Name the ini with -f and the input with -i.")
    flags: dict[str, list[Value]] = {}
    for typed, texts in groups:
        name = _full_name(Value(typed, f"-{typed}", is_argument=True))
        values = [Value(text, f"-{name}", is_argument=True) for text in texts]
        if flags.setdefault(name, values) != values:
            raise UsageError(f"-{name} is given twice, with different values. Give it once.")
    return flags


def _read_ini(path: Path) -> dict[str, list[Value]]:
    """As in Moses, a section without a line sets nothing."""
    sections: dict[str, list[Value]] = {}
    heading = None
    for number, line in enumerate(read_lines(path), 1):
        value = Value(line.partition("#")[0].strip(), f"{path}, line {number}")
        if section := re.fullmatch(r"\[(.*)\]", value.text):
            heading = replace(value, text=section[1].strip())
        elif value.text:
            if heading is None:
                value.refuse("this line is in no [section], so the file is not a moses.ini. Give one with -f.")
            sections.setdefault(_full_name(heading), []).append(value)
    return sections


def _full_name(typed: Value) -> str:
    name = _FULL_NAMES.get(typed.text, typed.text.lower())
    if name in SUPPORTED or name in _WITHOUT_EFFECT or name in _ONLY_VALUE:
        return name
    what = "this flag" if typed.is_argument else f"the section [{typed.text}]"
    if _OLD_SECTIONS.fullmatch(name):
        typed.refuse(f"{what} is of Moses's old format. Convert the ini with its convert-moses-ini-to-v2.perl.")
    close = get_close_matches(name, SUPPORTED, n=1, cutoff=0.85)
    typed.refuse(f"{what} is not supported. " + (f"Did you mean {close[0]}?" if close else "Remove it; see --help."))
