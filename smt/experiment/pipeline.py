"""A model's text pipeline: from raw lines to the decoder's sentences, and from its results to typed lines."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from smt.corpus.store import Component
from smt.corpus.text import Text
from smt.decode import Given, NBest, Origin, Sentence, encode
from smt.experiment.analysis import SURFACE, Annotator, Lines, Reader, Tokens
from smt.experiment.extensions import Extension, function_named
from smt.experiment.glossary import Glossary
from smt.experiment.typist import Typist
from smt.experiment.words import Words

if TYPE_CHECKING:
    from smt.factors import Tagger

_KIND, _VERSION = "pipeline", 1


@dataclass(frozen=True)
class Input:
    """A sentence for the decoder, with what typing its translation needs."""

    sentence: Sentence
    typed: Sequence[str]
    terms: Mapping[tuple[int, ...], str] = field(default_factory=dict)
    """Each prescribed translation as the user typed it, by its source position followed by its target ids."""


@dataclass(frozen=True)
class Pipeline:
    """Both sides' readers and words, and what else translating needs of training.

    Attributes:
        tagger_name: The source side's tagger, if it needs one; a built-in one is stored with the model.
        custom: The functions of the source side's own factors.
    """

    source_reader: Reader
    target_reader: Reader
    source: Words
    target: Words
    typist: Typist
    tagger_name: str | None = None
    tagger: "Tagger | None" = None
    custom: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    @cached_property
    def _annotator(self) -> Annotator:
        return Annotator(
            self.source_reader.lang, self.tagger, lambda text: self.source.guess(text, "class"), self.custom
        )

    def analyse(self, text: Lines, threads: int | None = None) -> Tokens:
        return self._annotator.annotate(self.source_reader.read(text), self.source.factors, threads=threads)

    def prepare(self, tokens: Tokens, glossary: Glossary | None = None) -> list[Input]:
        sentences = encode(
            [tokens.factors[name] for name in self.source.factors],
            [self.target.guess(tokens.surface, name) for name in self.target.factors],
            list(self.source.vocabularies.values()),
            list(self.target.vocabularies.values()),
        )
        inputs = [Input(*pair) for pair in zip(sentences, tokens.typed.sentences(), strict=True)]
        return [self._with_terms(item, glossary) for item in inputs] if glossary else inputs

    def _with_terms(self, item: Input, glossary: Glossary) -> Input:
        given, terms = [], {}
        for start, end, translations in glossary.matches(item.sentence.tokens[0]):
            for translation in translations:
                surface = Text.from_sentences([[word.lower() for word in self.target_reader.tokenize(translation)]])
                words = [
                    vocabulary.add(next(self.target.guess(surface, name).sentences())).tolist()
                    for name, vocabulary in zip(self.target.factors, item.sentence.target, strict=True)
                ]
                given.append(Given(start, end, words))
                terms[start, *words[0]] = translation
        return Input(replace(item.sentence, given=given), item.typed, terms)

    def spell(self, item: Input, found: NBest, rank: int) -> list[list[str]]:
        """The typed tokens of each phrase of a translation."""
        ids = found.words_of(rank)[:, 0].tolist()
        words = item.sentence.target[0].spell(ids)
        return [
            [item.terms[start, *ids[first:last]]]
            if origin == Origin.GIVEN
            else self.typist.spell(words[first:last], item.typed[start:end])
            for start, end, first, last, origin in found.phrases_of(rank).tolist()
        ]

    def type(self, item: Input, found: NBest, rank: int) -> str:
        tokens: list[str] = []
        verbatim = []
        for phrase, origin in zip(self.spell(item, found, rank), found.phrases_of(rank)[:, 4].tolist(), strict=True):
            if origin != Origin.TABLE:
                verbatim.append(len(tokens))
            tokens += phrase
        return self.typist.join(tokens, verbatim)

    def pack(self) -> dict[str, Component]:
        settings = {
            "source": {"lang": self.source_reader.lang, "given": self.source_reader.given},
            "target": {"lang": self.target_reader.lang, "given": self.target_reader.given},
            "tagger": self.tagger_name,
            "custom_factors": list(self.custom),
        }
        components = {
            _KIND: Component(_KIND, _VERSION, settings=settings),
            "source": self.source.pack(),
            "target": self.target.pack(),
            "typist": self.typist.pack(),
        }
        if self.tagger:
            from smt.factors import BuiltinTagger

            if isinstance(self.tagger, BuiltinTagger):
                components["tagger"] = self.tagger.pack()
        return components

    @classmethod
    def unpack(cls, components: Mapping[str, Component], extensions: Sequence[Extension]) -> "Pipeline":
        settings = components[_KIND].expect(_KIND, _VERSION).settings
        tagger: Tagger | None = None
        if settings["tagger"]:
            from smt.factors import BuiltinTagger, load_tagger

            stored = components.get("tagger")
            tagger = (
                BuiltinTagger.unpack(stored) if stored else load_tagger(settings["tagger"], settings["source"]["lang"])
            )
        source = Words.unpack(components["source"])
        return cls(
            Reader(**settings["source"], known=source.vocabularies[SURFACE]),
            Reader(**settings["target"]),
            source,
            Words.unpack(components["target"]),
            Typist.unpack(components["typist"]),
            settings["tagger"],
            tagger,
            {name: function_named(extensions, name) for name in settings["custom_factors"]},
        )
