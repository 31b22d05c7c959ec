"""A model's text pipeline: from raw lines to the decoder's sentences, and from its results to typed lines."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, compress
from typing import TYPE_CHECKING, Any

from smt.corpus.store import Component
from smt.decode import Given, NBest, Origin, Sentence, encode
from smt.experiment.annotator import Annotator
from smt.experiment.extensions import Extension, function_named
from smt.experiment.glossary import Glossary, Term
from smt.experiment.guesser import Guesser, is_word
from smt.experiment.lines import Lines
from smt.experiment.memory import Match, Memory
from smt.experiment.reader import SURFACE, Reader, Tokens
from smt.experiment.slots import Matches, masked
from smt.experiment.typist import Typist
from smt.experiment.unknown_words import MARKS, Handling
from smt.experiment.words import Words
from smt.text.slots import SLOTS

if TYPE_CHECKING:
    from smt.factors import BuiltinTagger, Tagger

_KIND, _VERSION = "pipeline", 1
_SIDES = ("source", "target")


@dataclass(frozen=True)
class Input:
    """A sentence for the decoder, with what typing its translation needs.

    Attributes:
        terms: Each prescribed translation as the user typed it, by its source position followed by its target ids.
        match: The nearest pair in the memory.
        guesses: The kind and confidence of each guess at an unknown word, keyed as `terms` is.
    """

    sentence: Sentence
    typed: Sequence[str]
    terms: Mapping[tuple[int, ...], str] = field(default_factory=dict)
    match: Match | None = None
    guesses: Mapping[tuple[int, ...], tuple[str, float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Pipeline:
    """Both sides' readers and words, and what else translating needs of training.

    Attributes:
        slots: Whether numbers and symbols are translated as typed slots.
        tagger_name: The source side's tagger, if it needs one; a built-in one is stored with the model.
        custom: The functions of the source side's own factors.
        unknown: What becomes of unknown words. It is not stored.
    """

    source_reader: Reader
    target_reader: Reader
    source: Words
    target: Words
    typist: Typist
    slots: bool = False
    memory: Memory | None = None
    tagger_name: str | None = None
    tagger: "Tagger | None" = None
    custom: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    guesser: Guesser | None = None
    unknown: Handling = "guess"

    @cached_property
    def _annotator(self) -> Annotator:
        return Annotator(
            self.source_reader.lang, self.tagger, lambda text: self.source.guess(text, "class"), self.custom
        )

    def analyse(self, text: Lines, threads: int | None = None) -> Tokens:
        """The source's tokens with all their factors."""
        tokens = self.source_reader.refine(self.source_reader.words(text), threads)
        if self.slots:
            tokens = tokens.with_surface(masked(tokens.surface, tokens.typed))
        return self._annotator.annotate(tokens, self.source.factors, threads=threads)

    def read_pairs(
        self, source: Lines, target: Lines, threads: int | None = None
    ) -> tuple[Tokens, Tokens, Matches | None]:
        """Both sides' surface as training made it, in which only the values that they share are slots."""
        first, second = (
            reader.refine(reader.words(text), threads)
            for reader, text in ((self.source_reader, source), (self.target_reader, target))
        )
        if not self.slots:
            return first, second, None
        matches = Matches.find(first.typed, second.typed)
        surfaces = matches.mask(first.surface, second.surface)
        return first.with_surface(surfaces[0]), second.with_surface(surfaces[1]), matches

    def glossary(self, entries: Iterable[tuple[str, str]]) -> Glossary:
        pairs = [(term, " ".join(translation.split())) for term, translation in entries]
        terms = self.source_reader.phrases([term for term, _ in pairs]).typed
        target = self.target_reader.phrases([translation for _, translation in pairs])
        surface = masked(target.surface, target.typed) if self.slots else target.surface
        factors = self.target.with_factors(surface.sentences())
        translations = (Term(typed, words) for (_, typed), words in zip(pairs, factors, strict=True))
        return Glossary(zip(terms.sentences(), translations, strict=True))

    def prepare(self, tokens: Tokens, glossary: Glossary | None = None, threads: int | None = None) -> list[Input]:
        sentences = encode(
            [tokens.factors[name] for name in self.source.factors],
            [self.target.guess(tokens.surface, name) for name in self.target.factors],
            list(self.source.vocabularies.values()),
            list(self.target.vocabularies.values()),
        )
        inputs = [Input(*pair) for pair in zip(sentences, tokens.typed.sentences(), strict=True)]
        if self.memory:
            recalled = zip(inputs, self.memory.near_matches(sentences, threads), strict=True)
            inputs = [replace(i, sentence=replace(i.sentence, hints=hints), match=m) for i, (hints, m) in recalled]
        return [_with_terms(item, glossary) for item in inputs] if glossary else inputs

    def exact_matches(self, lines: Sequence[str], inputs: Sequence[Input]) -> list[Match | None]:
        """The memory's own pair for each line, unless its translation lacks a term that the glossary prescribes."""

        def obeys(match: Match, item: Input) -> bool:
            used = {start for (start, *_), term in item.terms.items() if term in match.target}
            return len(used) == len({start for start, *_ in item.terms})

        matches = self.memory.exact_matches(lines) if self.memory else [None] * len(lines)
        return [match if match and obeys(match, item) else None for match, item in zip(matches, inputs, strict=True)]

    def spell(self, item: Input, found: NBest, rank: int) -> list[list[str]]:
        """The typed tokens of each phrase of a translation."""
        ids = found.words_of(rank)[:, 0].tolist()
        words = item.sentence.target[0].spell(ids)
        if self.slots and not SLOTS.isdisjoint(words):
            for source, target in found.links_of(rank).tolist():
                if (
                    words[target : target + 1] == item.sentence.tokens[0][source : source + 1]
                    and words[target] in SLOTS
                ):
                    words[target] = self.typist.numbers.write(item.typed[source])

        def typed(start: int, end: int, first: int, last: int, origin: int) -> list[str]:
            if origin == Origin.GIVEN:
                if (key := (start, *ids[first:last])) in item.terms:
                    return [item.terms[key]]
                if item.guesses[key][0] == "name":
                    return [word.capitalize() for word in words[first:last]]
            tokens = self.typist.spell([word for word in words[first:last] if word not in SLOTS], item.typed[start:end])
            if origin == Origin.UNKNOWN and self.unknown == "mark":
                return [token.join(MARKS) if is_word(token) else token for token in tokens]
            return tokens

        return [typed(*phrase) for phrase in found.phrases_of(rank).tolist()]

    def type(self, item: Input, found: NBest, rank: int) -> str:
        phrases = self.spell(item, found, rank)
        copied = compress(phrases, (found.phrases_of(rank)[:, 4] == Origin.UNKNOWN).tolist())
        return self.typist.join(list(chain(*phrases)), {*chain(*copied), *item.terms.values()})

    def pack(self) -> dict[str, Component]:
        settings: dict[str, Any] = {
            "slots": self.slots,
            "tagger": self.tagger_name,
            "custom_factors": list(self.custom),
        }
        components = {"typist": self.typist.pack()}
        for part in filter(None, [self.memory, self.guesser]):
            components |= part.pack()
        for side, reader, words in zip(
            _SIDES, (self.source_reader, self.target_reader), (self.source, self.target), strict=True
        ):
            settings[side] = reader.settings()
            components[side] = words.pack()
            if reader.segmenter:
                components[f"{side}-segmenter"] = reader.segmenter.pack()
        if self.tagger:
            from smt.factors import BuiltinTagger

            if isinstance(self.tagger, BuiltinTagger):
                components["tagger"] = self.tagger.pack()
        return {_KIND: Component(_KIND, _VERSION, settings=settings)} | components

    @classmethod
    def unpack(cls, components: Mapping[str, Component], extensions: Sequence[Extension]) -> "Pipeline":
        settings = components[_KIND].expect(_KIND, _VERSION).settings
        source, target = (Words.unpack(components[side]) for side in _SIDES)
        source_reader, target_reader = (
            Reader(
                **settings[side],
                segmenter=_stored_tagger(components.get(f"{side}-segmenter")),
                known=words.vocabularies[SURFACE],
            )
            for side, words in zip(_SIDES, (source, target), strict=True)
        )
        tagger: Tagger | None = _stored_tagger(components.get("tagger"))
        if settings["tagger"] and not tagger:
            from smt.factors import load_tagger

            tagger = load_tagger(settings["tagger"], source_reader.lang)
        return cls(
            source_reader,
            target_reader,
            source,
            target,
            Typist.unpack(components["typist"]),
            settings["slots"],
            Memory.unpack(components),
            settings["tagger"],
            tagger,
            {name: function_named(extensions, name) for name in settings["custom_factors"]},
            Guesser.unpack(components),
        )


def _stored_tagger(component: Component | None) -> "BuiltinTagger | None":
    if component is None:
        return None
    from smt.factors import BuiltinTagger

    return BuiltinTagger.unpack(component)


def _with_terms(item: Input, glossary: Glossary) -> Input:
    given, terms = [], {}
    for start, end, translations in glossary.matches(item.typed):
        for term in translations:
            words = [v.add(factor).tolist() for v, factor in zip(item.sentence.target, term.words, strict=True)]
            given.append(Given(start, end, words))
            terms[start, *words[0]] = term.typed
    return replace(item, sentence=replace(item.sentence, given=given), terms=terms)
