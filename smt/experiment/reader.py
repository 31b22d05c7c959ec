"""From one side's lines to the tokens that a system translates, in training and in translation alike."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from smt.arrays import Array, Offsets, expand_runs, offsets_of
from smt.corpus.packed import PackedLines
from smt.corpus.text import Text, split_tokens
from smt.errors import SmtError
from smt.experiment.lines import SEPARATOR, Lines
from smt.experiment.segments import segment
from smt.text import Detokenizer, Tokenizer, normalize
from smt.text.slots import Grouping, regroup

if TYPE_CHECKING:
    from collections.abc import Callable

    from smt.factors import BuiltinTagger

SURFACE = "surface"
_REMEMBERED_CHUNKS = 1 << 17


@dataclass(frozen=True)
class Tokens:
    """Sentences: `typed` keeps each token's case and value, and `factors` holds the folded surface and any others."""

    typed: Text
    factors: Mapping[str, Text]

    @classmethod
    def of(cls, typed: Text) -> "Tokens":
        return cls(typed, {SURFACE: typed.map_types(str.lower)})

    @property
    def surface(self) -> Text:
        return self.factors[SURFACE]

    def with_surface(self, surface: Text) -> "Tokens":
        return Tokens(self.typed, {**self.factors, SURFACE: surface})

    def with_offsets(self, offsets: Offsets) -> "Tokens":
        factors = {name: replace(text, offsets=offsets) for name, text in self.factors.items()}
        return Tokens(replace(self.typed, offsets=offsets), factors)

    def select(self, rows: Array) -> "Tokens":
        """Those sentences, with no word in a vocabulary that they do not use."""
        factors = {name: text.select(rows).map_types(str) for name, text in self.factors.items()}
        return Tokens(self.typed.select(rows).map_types(str), factors)


@dataclass(frozen=True)
class Reader:
    """Tokenises raw text or, where the user's text brings the factors `given`, takes it apart.

    Attributes:
        grouping: How the text spaces its thousands, where those are to become one token.
        acronyms: A word in capitals stays apart from the same word in lower case, as WHO from who.
        segmenter: Splits clitics.
        known: A model's words; None in training. A compound is split at its hyphens unless the model knows it whole
            or knows none of its parts, which keeps a name like Jean-Pierre together.
    """

    lang: str
    given: Sequence[str] = ()
    grouping: Grouping = ""
    acronyms: bool = False
    segmenter: "BuiltinTagger | None" = None
    known: Container[str] | None = None

    @cached_property
    def split_chunk(self) -> "Callable[[str], list[str]]":
        known = self.known

        def is_split(compound: str, parts: Sequence[str]) -> bool:
            return known is None or (compound.lower() not in known and any(part.lower() in known for part in parts))

        return lru_cache(_REMEMBERED_CHUNKS)(Tokenizer(self.lang, is_split).split_chunk)

    def chunks(self, text: Lines) -> Text:
        """What stands between the spaces."""
        return Text.from_chunks(regroup(line, self.grouping) for line in text.lines)

    def words(self, text: Lines, chunks: Text | None = None) -> Tokens:
        """Whole words, lower-cased. `chunks` saves work where the caller has them already."""
        if names := text.factors or self.given:
            return _take_apart(text, names)
        return Tokens.of((chunks or self.chunks(text)).expand_types(self.split_chunk))

    def refine(self, words: Tokens, threads: int | None = None) -> Tokens:
        """Split clitics and keep acronyms, as far as this reader does."""
        tokens = Tokens.of(segment(words.typed, self.segmenter, threads)) if self.segmenter else words
        return tokens.with_surface(_with_acronyms(tokens, self.known)) if self.acronyms else tokens

    def phrases(self, phrases: Sequence[str]) -> Tokens:
        """Plain words, such as a glossary's terms, even where sentences bring factors."""
        return self.refine(Tokens.of(self.chunks(Lines(phrases, "")).expand_types(self.split_chunk)))

    def plain(self, text: Lines) -> Sequence[str]:
        """The lines without any factors that they bring."""
        if not text.factors and not self.given:
            return text.lines
        return PackedLines.of(map(Detokenizer(self.lang).detokenize, self.words(text).typed.sentences()))

    def settings(self) -> dict[str, Any]:
        return {"lang": self.lang, "given": self.given, "grouping": self.grouping, "acronyms": self.acronyms}


def looks_factored(text: Lines) -> bool:
    """Whether the first lines hold nothing but tokens like `word|TAG`."""
    tokens = [token for line in islice(text.lines, 100) for token in line.split()]
    return len(tokens) >= 20 and all(SEPARATOR in token[1:-1] for token in tokens)


def _with_acronyms(tokens: Tokens, known: Container[str] | None) -> Text:
    """The surface with acronyms in capitals: those `known`, or in training those that are a lower-case word too.

    In a line of several words that is all capitals, they say nothing.
    """
    typed, words = tokens.typed, tokens.typed.vocabulary.words

    def per_sentence(flags: list[bool]) -> Offsets:
        sizes = offsets_of(np.array(flags, np.int64))
        return np.diff(expand_runs(np.zeros(sizes[-1], np.uint8), sizes, typed.ids, typed.offsets)[1])

    def is_acronym(word: str) -> bool:
        distinct = word.lower() in typed.vocabulary if known is None else word in known
        return len(word) > 1 and word.isupper() and word.isalpha() and distinct

    shouted = (per_sentence([word != word.upper() for word in words]) == 0) & (
        per_sentence([word.isupper() for word in words]) > 1
    )
    acronyms = np.array([is_acronym(word) for word in words], bool)
    places = np.flatnonzero(acronyms[typed.ids] & ~np.repeat(shouted, typed.lengths))
    return tokens.surface.replaced(places, typed.ids[places], words.__getitem__)


def _take_apart(text: Lines, names: Sequence[str]) -> Tokens:
    words = Text.from_tokenized(text.lines)
    # Splitting from the right lets the word itself hold a bar.
    parts = {word: word.rsplit(SEPARATOR, len(names) - 1) for word in words.vocabulary}
    for word, values in parts.items():
        if len(values) != len(names) or not all(values):
            line = text.first_line + next(i for i, line in enumerate(text.lines) if word in split_tokens(line))
            raise SmtError(
                f"{text.name}, line {line}: {word!r} does not have the {len(names)} factors that the system's "
                f"`given` lists. Write each token as {SEPARATOR.join(names)}."
            )

    def column(place: int) -> Text:
        return words.map_types(lambda word: parts[word][place])

    tokens = Tokens.of(column(0).map_types(lambda word: "".join(normalize(word).split()) or word))
    return Tokens(tokens.typed, {**tokens.factors, **{names[i]: column(i) for i in range(1, len(names))}})
