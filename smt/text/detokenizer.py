"""Joins tokens into text that looks typed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from smt.text.normalization import DOUBLE_QUOTES, SINGLE_QUOTES
from smt.text.tokenizer import CLOSERS, CLOSING_QUOTES, ENGLISH_CLITIC, JOINER, OPENERS, OPENING_QUOTES


class Habit(NamedTuple):
    """How a mark is typed, and whether it touches the token before it and the one after."""

    typed: str
    joins_previous: bool
    joins_next: bool


_USUAL = (
    {mark: Habit(mark, False, True) for mark in OPENERS}
    | {mark: Habit(mark, True, False) for mark in [*CLOSERS, "..."]}
    | {mark: Habit(straight, False, True) for straight, mark in OPENING_QUOTES.items()}
    | {mark: Habit(straight, True, False) for straight, mark in CLOSING_QUOTES.items()}
    | {mark: Habit(mark, False, True) for mark in ("US$", "HK$", "A$", "C$", "S$")}
    | {"/": Habit("/", True, True), JOINER: Habit("-", True, True)}
)
_QUOTES = {*OPENING_QUOTES.values(), *CLOSING_QUOTES.values()}


@dataclass(frozen=True)
class Detokenizer:
    """Types punctuation as `habits` says and otherwise in the usual way, with straight quotes."""

    lang: str
    habits: Mapping[str, Habit] = field(default_factory=dict)
    apostrophe: str = "'"

    @classmethod
    def learn(cls, lang: str, chunks: Iterable[tuple[str, Sequence[str], int]]) -> "Detokenizer":
        """Take the commonest habits of a text, given each distinct chunk with its tokens and its count."""
        seen: defaultdict[str, Counter[Habit]] = defaultdict(Counter)
        apostrophes = Counter({"'": 0})
        for chunk, tokens, count in chunks:
            if chunk.isalnum():
                continue
            typed_quotes = iter([char for char in chunk if char in SINGLE_QUOTES + DOUBLE_QUOTES])
            for place, token in enumerate(tokens):
                if token in _USUAL or token == "—":
                    typed = next(typed_quotes, token) if token in _QUOTES else token
                    seen[token][Habit(typed, place > 0, place < len(tokens) - 1)] += count
                else:
                    for _ in range(token.count("'")):
                        apostrophes[next(typed_quotes, "'")] += count
        seen.pop(JOINER, None)
        habits = {token: _commonest(token, counts) for token, counts in sorted(seen.items())}
        return cls(lang, habits, apostrophes.most_common(1)[0][0])

    def detokenize(self, tokens: Iterable[str]) -> str:
        parts: list[str] = []
        joins_next = True
        is_open = dict.fromkeys(OPENING_QUOTES, False)
        for token in tokens:
            if token.isalnum():
                parts.append(token if joins_next else " " + token)
                joins_next = False
                continue
            habit = self._habit(_directed(token, is_open))
            parts.append(habit.typed if joins_next or habit.joins_previous else " " + habit.typed)
            joins_next = habit.joins_next
        return "".join(parts)

    def _habit(self, token: str) -> Habit:
        if habit := self.habits.get(token) or _USUAL.get(token):
            return habit
        if "'" not in token or "/" in token:
            return Habit(token, False, False)
        is_clitic = self.lang == "en" and ENGLISH_CLITIC.fullmatch(token) is not None
        return Habit(token.replace("'", self.apostrophe), is_clitic, False)


def _commonest(token: str, counts: Counter[Habit]) -> Habit:
    """Each part of the habit by its own majority.

    A closing mark that is often followed by another mark does not thereby join the next word, and likewise for an
    opening one, so a mark never joins on a side where it usually does not.
    """
    typed: Counter[str] = Counter()
    for habit, count in counts.items():
        typed[habit.typed] += count
    usual = _USUAL.get(token, Habit(token, True, True))
    previous = 2 * sum(count for habit, count in counts.items() if habit.joins_previous) >= counts.total()
    following = 2 * sum(count for habit, count in counts.items() if habit.joins_next) >= counts.total()
    return Habit(typed.most_common(1)[0][0], previous and usual.joins_previous, following and usual.joins_next)


def _directed(token: str, is_open: dict[str, bool]) -> str:
    """Read a straight quotation mark as closing if one of its kind `is_open`, and as opening if not."""
    if token in is_open:
        token = (CLOSING_QUOTES if is_open[token] else OPENING_QUOTES)[token]
    if token in _QUOTES:
        is_open['"' if token in "“”" else "'"] = token in "“‘"
    return token
