"""From one side's lines to tokens with factors, in training and in translation alike."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from smt.arrays import Array, Offsets
from smt.corpus.cleaning import look_swapped
from smt.corpus.files import StrPath, display_name, read_lines, require_same_length
from smt.corpus.text import Text, split_tokens
from smt.errors import SmtError
from smt.text import Tokenizer, normalize
from smt.work import Progress, silent

if TYPE_CHECKING:
    from smt.factors import Tagger

SURFACE = "surface"
TAGGED = ("pos", "lemma", "morph")
_SEPARATOR = "|"
_REMEMBERED_CHUNKS = 1 << 17


@dataclass(frozen=True)
class Lines:
    """Text, and what messages call it. `factors` names the columns of text that a CoNLL-U file gave."""

    lines: Sequence[str]
    name: str
    factors: tuple[str, ...] = ()
    first_line: int = 1

    def __len__(self) -> int:
        return len(self.lines)

    @classmethod
    def of(cls, text: StrPath | Iterable[str], name: str, encoding: str = "utf-8") -> "Lines":
        """The lines of a file, or those given, which are then called `name`."""
        if isinstance(text, Iterable) and not isinstance(text, str):
            return cls(list(text), name)
        if not is_conllu(text):
            return cls(read_lines(text, encoding), display_name(text))
        from smt.corpus.conllu import read_factored

        texts = read_factored(text, encoding)
        sentences = zip(*(factor.sentences() for factor in texts.values()), strict=True)
        lines = [" ".join(map(_SEPARATOR.join, zip(*factors, strict=True))) for factors in sentences]
        return cls(lines, str(text), tuple(texts))


def is_conllu(path: StrPath | None) -> bool:
    return str(path).lower().removesuffix(".gz").removesuffix(".xz").removesuffix(".bz2").endswith(".conllu")


@dataclass(frozen=True)
class Corpus:
    """Two texts that answer each other line by line, in the languages that they should be in."""

    source: Lines
    target: Lines
    source_lang: str
    target_lang: str

    def __post_init__(self) -> None:
        require_same_length({self.source.name: self.source, self.target.name: self.target})
        if look_swapped(self.source.lines, self.target.lines, self.source_lang, self.target_lang):
            raise SmtError(
                f"The files look swapped: {self.source.name} should be in {self.source_lang} and {self.target.name} "
                f"in {self.target_lang}. Exchange them or, to translate the other way, give "
                f"--src-lang {self.target_lang} --tgt-lang {self.source_lang}."
            )

    def select(self, rows: Offsets) -> "Corpus":
        source, target = (replace(s, lines=[s.lines[i] for i in rows.tolist()]) for s in (self.source, self.target))
        return replace(self, source=source, target=target)


@dataclass(frozen=True)
class Tokens:
    """Sentences: `typed` keeps each token's case, and `factors` holds the lower-cased surface and any others."""

    typed: Text
    factors: Mapping[str, Text]

    @property
    def surface(self) -> Text:
        return self.factors[SURFACE]

    def select(self, rows: Array) -> "Tokens":
        """Those sentences, with no word in a vocabulary that they do not use."""
        factors = {name: text.select(rows).map_types(str) for name, text in self.factors.items()}
        return Tokens(self.typed.select(rows), factors)


class Reader:
    """Tokenises raw text or, where the user's text brings the factors `given`, takes it apart.

    Compounds are split at their hyphens. Given the words that a model has `known`, a compound stays whole if the model
    knows it so, or knows none of its parts, which keeps a name like Jean-Pierre together.
    """

    def __init__(self, lang: str, given: Sequence[str] = (), known: Container[str] | None = None) -> None:
        self.lang, self.given = lang, tuple(given)

        def is_split(compound: str, parts: Sequence[str]) -> bool:
            return known is None or (compound.lower() not in known and any(part.lower() in known for part in parts))

        self.split_chunk = lru_cache(_REMEMBERED_CHUNKS)(Tokenizer(lang, is_split).split_chunk)

    def read(self, text: Lines, chunks: Text | None = None) -> Tokens:
        """`chunks` saves work where the caller has `chunks_of(text)` already."""
        if names := text.factors or self.given:
            return _take_apart(text, names)
        typed = (chunks or chunks_of(text)).expand_types(self.split_chunk)
        return Tokens(typed, {SURFACE: typed.map_types(str.lower)})

    def tokenize(self, phrase: str) -> list[str]:
        """The typed tokens of a few plain words."""
        return [token for chunk in phrase.split() for token in self.split_chunk(chunk)]


def chunks_of(text: Lines) -> Text:
    return Text.from_sentences(map(str.split, text.lines))


def looks_factored(text: Lines) -> bool:
    """Whether the first lines hold nothing but tokens like `word|TAG`."""
    tokens = [token for line in islice(text.lines, 100) for token in line.split()]
    return len(tokens) >= 20 and all(_SEPARATOR in token[1:-1] for token in tokens)


def _take_apart(text: Lines, names: Sequence[str]) -> Tokens:
    words = Text.from_tokenized(text.lines)
    # Splitting from the right lets the word itself hold a bar.
    parts = {word: word.rsplit(_SEPARATOR, len(names) - 1) for word in words.vocabulary}
    for word, values in parts.items():
        if len(values) != len(names) or not all(values):
            line = text.first_line + next(i for i, line in enumerate(text.lines) if word in split_tokens(line))
            raise SmtError(
                f"{text.name}, line {line}: {word!r} does not have the {len(names)} factors that the system's "
                f"`given` lists. Write each token as {_SEPARATOR.join(names)}."
            )

    def column(place: int) -> Text:
        return words.map_types(lambda word: parts[word][place])

    typed = column(0).map_types(lambda word: "".join(normalize(word).split()) or word)
    return Tokens(typed, {SURFACE: typed.map_types(str.lower)} | {names[i]: column(i) for i in range(1, len(names))})


@dataclass(frozen=True)
class Annotator:
    """Works out the factors that the text does not bring.

    Attributes:
        tagger: For pos, lemma and morph.
        classes: Gives the class factor of lower-cased text.
        custom: The functions of users' own factors.
    """

    lang: str
    tagger: "Tagger | None"
    classes: Callable[[Text], Text]
    custom: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    def annotate(
        self, tokens: Tokens, names: Iterable[str], *, threads: int | None = None, progress: Progress = silent
    ) -> Tokens:
        factors = dict(tokens.factors)
        missing = [name for name in dict.fromkeys(names) if name not in factors]
        if self.tagger and (tagged := [name for name in missing if name in TAGGED and name not in self.custom]):
            factors |= self.tagger.annotate(tokens.typed, tagged, threads=threads, progress=progress)
            if "lemma" in tagged:
                factors["lemma"] = factors["lemma"].map_types(str.lower)
        for name in missing:
            if name in self.custom:
                factors[name] = Text.from_sentences(self._custom_values(name, tokens.typed))
            elif name == "stem":
                from smt.factors import stemmer

                factors[name] = tokens.surface.map_types(stemmer(self.lang))
            elif name == "class":
                factors[name] = self.classes(tokens.surface)
            elif name not in factors:
                raise SmtError(f"The text lacks the factor {name}, which this system needs. Give text that has it.")
        return Tokens(tokens.typed, factors)

    def _custom_values(self, name: str, typed: Text) -> Iterator[list[str]]:
        for words in typed.sentences():
            values = [str(value) for value in self.custom[name](words)] if words else []
            if len(values) != len(words) or any(value.split() != [value] for value in values):
                raise SmtError(
                    f"Factor {name} gave {values} for the tokens {words}. Return one string per token, without spaces."
                )
            yield values


def commonest(keys: Array, values: Array, key_count: int, default: int = 0) -> Array:
    """For each key below `key_count`, the value that comes with it most often; the lowest of those in a tie."""
    width = int(values.max(initial=0)) + 1
    pairs, counts = np.unique(keys.astype(np.int64) * width + values, return_counts=True)
    winners = pairs[np.argsort(-counts, kind="stable")]
    present, first = np.unique(winners // width, return_index=True)
    result = np.full(key_count, default, np.int32)
    result[present] = winners[first] % width
    return result
