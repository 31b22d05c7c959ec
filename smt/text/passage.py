"""Running text with markup, as plain lines for a model, and put together again from their translations."""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from itertools import pairwise

from smt.text.placeholders import MARK, MARK_RANGE, STAND_IN, Marks, Role, stand_in, without_markup
from smt.text.sentences import split_sentences
from smt.text.tag_placement import Span, with_tags

_TAGS = (Role.OPEN, Role.CLOSE)
_DEEPEST = 20  # of nested tags; deeper ones cut the sentence
_WORDY = re.compile(r"\w")
_RUN = re.compile(f"[{MARK_RANGE}]+")
_SPLIT_WORD = re.compile(rf"(?<![^\W\d_])([^\W\d_]++)([{MARK_RANGE}])([a-z]+)")


class Passage:
    """A text, as `marks` read it.

    A placeholder goes through the model as an unknown word. A sentence is translated without its paired tags, which
    are then put around the words that are most like the translation of their own text. Where no words are, the
    stretches between the tags are translated one by one.

    Attributes:
        lines: What the model must translate. None is blank or occurs twice.
        sentences: Those of `lines` that together make up the text.
    """

    def __init__(self, text: str, marks: Marks, whole: Container[str] = (), split: bool = True) -> None:
        """A text that is in `whole`, as a memory's may be, is first offered in one piece and with its markup."""
        self.marks, self._split = marks, split
        self._before, self._text, self._after = _edges(text)
        self._spelt = self.spelling(text, marks)
        self._is_whole = bool(self._spelt) and self._spelt in whole
        asked: dict[str, None] = {}
        self.sentences: list[str] = []
        self._render(lambda line: asked.setdefault(line) or line, self.sentences)
        self.lines = list(asked)

    @staticmethod
    def spelling(text: str, marks: Marks) -> str:
        """The text on one line with its markup, or nothing if a format's own elements are part of it."""
        found = [marks[character] for character in MARK.findall(text)]
        if not all(mark.spelling for mark in found) or (marks.is_html and found):
            return ""
        return re.sub(r"[\t\r\n]+", " ", MARK.sub(lambda character: marks[character[0]].spelling, text)).strip()

    def join(self, translations: Sequence[str]) -> str:
        """The translated text, given the translation of each of `lines`."""
        return self.marks.write(self.marked(translations))

    def marked(self, translations: Sequence[str]) -> str:
        """Like `join`, with the marks still characters."""
        self.sentences = []
        return self._render(dict(zip(self.lines, translations, strict=True)).__getitem__, self.sentences)

    def _render(self, ask: Callable[[str], str], sentences: list[str]) -> str:
        """Which lines this asks for does not depend on the answers."""
        stored = self._own_marks(ask(self._spelt)) if self._is_whole else None
        if stored is None or MARK.search(self._text):
            renderer = _Renderer(self.marks, ask, sentences)
            text = "".join(map(renderer.sentence, self._cut()))
        if stored is not None:
            text, sentences[:] = stored, [self._spelt]
        return f"{self._before}{text}{self._after}"

    def _cut(self) -> list[str]:
        breaks = [mark.start() for mark in MARK.finditer(self._text) if self.marks[mark[0]].role == Role.BREAK]
        blocks = _around(self._text, breaks)
        return [sentence for block in blocks for sentence in split_sentences(block)] if self._split else blocks

    def _own_marks(self, translation: str) -> str | None:
        """A translation that is spelt with its markup, if that is the text's own, with the text's characters."""
        ours = MARK.findall(self._text)
        if not ours:
            return MARK.sub("", translation)
        theirs = Marks(self.marks.markup)
        read = theirs.read(translation)
        free: dict[str, list[str]] = {}
        for character in reversed(ours):
            free.setdefault(self.marks[character].spelling, []).append(character)
        if sorted(theirs[c].spelling for c in MARK.findall(read)) != sorted(self.marks[c].spelling for c in ours):
            return None
        return MARK.sub(lambda character: free[theirs[character[0]].spelling].pop(), read)


class _Renderer:
    """Translates sentences through `ask`, and notes in `sentences` the lines that carry them."""

    def __init__(self, marks: Marks, ask: Callable[[str], str], sentences: list[str]) -> None:
        self.marks, self.ask, self.sentences = marks, ask, sentences

    def sentence(self, text: str) -> str:
        if not _WORDY.search(text):
            return text
        text = _SPLIT_WORD.sub(self._tag_outside, text)
        pairs = self._pairs(text)
        tags = {mark.start() for mark in MARK.finditer(text) if self.marks[mark[0]].role in _TAGS}
        if unpaired := tags - {*pairs, *pairs.values()}:
            return "".join(map(self.sentence, _around(text, sorted(unpaired))))
        # The model may reorder words, so each value whose order matters gets a stretch of its own.
        ordered = [mark.start() for mark in MARK.finditer(text) if self.marks[mark[0]].role == Role.ORDERED]
        if ordered[1:]:
            starts = [text.rfind(" ", last, place) + 1 or place for last, place in pairwise(ordered)]
            return "".join(self.sentence(text[start:end]) for start, end in pairwise([0, *starts, len(text)]))
        before, core, after = _edges(text)
        if pairs.get(len(before)) == len(before) + len(core) - 1:
            return f"{before}{core[0]}{self.sentence(core[1:-1])}{core[-1]}{after}"
        whole = self._phrase(self._untagged(core), self.sentences)
        if pairs:
            stretches = "".join(self._phrase(stretch, []) for stretch in _around(text, sorted(tags))).strip()
            whole = with_tags(whole, self._spans(text, pairs, 0, len(text))) or stretches
        return f"{before}{whole}{after}"

    def _tag_outside(self, word: re.Match[str]) -> str:
        """A tag inside a word moves to its edge."""
        first, tag, rest = word.groups()
        role = self.marks[tag].role
        return tag + first + rest if role == Role.OPEN else first + rest + tag if role == Role.CLOSE else word[0]

    def _pairs(self, text: str) -> dict[int, int]:
        """The place of each closing tag by that of its opening one, where they nest properly."""
        pairs: dict[int, int] = {}
        opened: list[int] = []
        for found in MARK.finditer(text):
            mark = self.marks[found[0]]
            if mark.role == Role.OPEN and len(opened) < _DEEPEST:
                opened.append(found.start())
            elif mark.role == Role.CLOSE and opened and self.marks[text[opened[-1]]].name == mark.name:
                pairs[opened.pop()] = found.start()
            elif mark.role in _TAGS:
                opened.clear()
        return pairs

    def _spans(self, text: str, pairs: Mapping[int, int], start: int, end: int) -> list[Span]:
        spans, place = [], start
        while place < end:
            if closing := pairs.get(place):
                translation = self._phrase(self._untagged(text[place + 1 : closing]), [])
                inner = self._spans(text, pairs, place + 1, closing)
                spans.append(Span(text[place], text[closing], translation, inner, (place - start) / (end - start)))
            place = (closing or place) + 1
        return spans

    def _untagged(self, text: str) -> str:
        def values(run: re.Match[str]) -> str:
            kept = "".join(character for character in run[0] if self.marks[character].role not in _TAGS)
            return kept or " " * (text[run.start() - 1 : run.start()].isalnum() and text[run.end() :][:1].isalnum())

        return _RUN.sub(values, text).strip()

    def _phrase(self, text: str, sentences: list[str]) -> str:
        """Text whose only marks are values. Each comes back once, whatever the model does."""
        if not _WORDY.search(text):
            return text
        before, core, after = _edges(text)
        values: dict[str, str] = {}

        def hidden(run: re.Match[str]) -> str:
            values[(word := stand_in(len(values))).lower()] = run[0]
            left, right = core[run.start() - 1 : run.start()], core[run.end() : run.end() + 1]
            return f"{' ' * _clings(left, '([{“‘«')}{word}{' ' * _clings(right, ')]}”’»,;:!?')}"

        sentences.append(line := _RUN.sub(hidden, core))
        translation = MARK.sub("", self.ask(line))
        if self.marks.markup and not self.marks.is_html:
            translation = without_markup(translation)
        translation = STAND_IN.sub(lambda word: values.pop(word[0].lower(), ""), translation)
        return f"{before}{' '.join([translation, *values.values()]).strip()}{after}"


def _clings(neighbour: str, harmless: str) -> bool:
    """Whether the tokeniser could take a character and a stand-in beside it for one word, and not know that word."""
    return bool(neighbour.strip()) and neighbour not in f"{harmless}\"'.-"


def _edges(text: str) -> tuple[str, str, str]:
    core = text.strip()
    start = len(text) - len(text.lstrip())
    return text[:start], core, text[start + len(core) :]


def _around(text: str, places: Sequence[int]) -> list[str]:
    """The characters at `places`, and the stretches between them."""
    cuts = [cut for place in places for cut in (place, place + 1)]
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)]) if start < end]
