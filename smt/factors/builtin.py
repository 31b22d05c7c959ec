"""The built-in tagger: its stages in order, and how it is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from smt._ext.tagger_atoms import number_pairs
from smt.arrays import Array, Ids
from smt.corpus.conllu import NONE, Word
from smt.corpus.files import StrPath
from smt.corpus.store import Component, described_by, load_folder, save_folder
from smt.corpus.text import Text
from smt.factors.atoms import Forms, Lookup, Words
from smt.factors.lemmatizer import Lemmatizer
from smt.factors.lexicon import Lexicon
from smt.factors.segmenter import Segmenter
from smt.factors.stages import MorphStage, PosStage
from smt.factors.tagger import Tagger
from smt.text.clitics import mark_clitics

KIND, VERSION = "tagger", 1


@dataclass(frozen=True)
class BuiltinTagger(Tagger):
    """A stage is None if the treebank had nothing to teach it."""

    lexicons: Mapping[str, Lexicon]
    segmenter: Segmenter | None
    pos: PosStage
    morph: MorphStage | None
    lemmatizer: Lemmatizer | None
    penn: bool

    def __reduce__(self) -> tuple[Any, ...]:
        return BuiltinTagger.unpack, (self.pack(),)

    @property
    def factors(self) -> tuple[str, ...]:
        stages = {"pos": self.pos, "lemma": self.lemmatizer, "morph": self.morph}
        return tuple(factor for factor, stage in stages.items() if stage)

    def split(self, text: Text, *, threads: int | None = None) -> tuple[Ids, Text]:
        text = text.compacted()  # so that a short text is quick to tag
        if not self.segmenter:
            return super().split(text)
        forms = Forms(text.vocabulary.words)
        tokens = Words(forms, np.arange(len(forms.text), dtype=np.int32), self._lookups)
        edits = self.segmenter.label(tokens, text.ids, text.offsets, threads)
        rows, firsts = number_pairs(text.ids, edits)
        return rows, Text.from_sentences(
            self.segmenter.split(forms.cased[token], edit) if edit else [forms.written[token]]
            for token, edit in zip(text.ids[firsts].tolist(), edits[firsts].tolist(), strict=True)
        )

    def segment(self, text: Text, *, threads: int | None = None) -> Text:
        """`text` with its Arabic clitics split off and marked, as in و+ كتاب +ها. `join_clitics` undoes it."""
        rows, pieces = self.split(text, threads=threads)
        marked = Text.from_sentences(map(mark_clitics, pieces.sentences()))
        return Text(rows, text.offsets, marked.vocabulary).expanded(marked)

    def analyse(
        self, text: Text, places: Ids, factors: Sequence[str], *, threads: int | None
    ) -> tuple[Ids, list[Word]]:
        forms, lookups = Forms(text.vocabulary.words), self._lookups
        given: dict[str, Array] = {"place": places}

        def distinct() -> Words:
            return Words(forms, text.ids[firsts], lookups, {name: values[firsts] for name, values in given.items()})

        ids, firsts = number_pairs(text.ids, places)
        given["tag"] = self.pos.label(distinct(), ids, text.offsets, threads)
        if self.penn and {*factors} == {"pos"}:  # a Penn tag is written alike for every form
            return given["tag"], [Word(NONE, upos=upos, xpos=xpos) for upos, xpos in self.pos.tags]
        ids, firsts = number_pairs(ids, given["tag"])
        feats = lemmas = [NONE] * len(firsts)
        if self.morph and {"lemma", "morph"} & {*factors}:
            given["morph"] = self.morph.label(distinct(), ids, text.offsets, threads)
            ids, firsts = number_pairs(ids, given["morph"])
            feats, lemmas = [self.morph.feats[i] for i in given["morph"][firsts].tolist()], [NONE] * len(firsts)
        if self.lemmatizer and "lemma" in factors:
            lemmas = self.lemmatizer.lemmas(distinct(), threads)
        tags = [self.pos.tags[tag] for tag in given["tag"][firsts].tolist()]
        columns = zip(text.ids[firsts].tolist(), lemmas, tags, feats, strict=True)
        return ids, [Word(forms.cased[row], lemma, upos, xpos, morph) for row, lemma, (upos, xpos), morph in columns]

    @property
    def _lookups(self) -> dict[str, Lookup]:
        return {name: lookup for lexicon in self.lexicons.values() for name, lookup in lexicon.lookups.items()}

    def pack(self) -> Component:
        stages = {"segmenter": self.segmenter, "pos": self.pos, "morph": self.morph, "lemmatizer": self.lemmatizer}
        settings: dict[str, Any] = {"penn": self.penn, "lexicons": list(self.lexicons)}
        groups = {name: lexicon.pack() for name, lexicon in self.lexicons.items()}
        for name, stage in stages.items():
            if stage:
                groups[name], shared = stage.labeller.pack()
                settings[name] = shared | stage.pack()
        arrays = {f"{name}-{key}": array for name, group in groups.items() for key, array in group.items()}
        return Component(KIND, VERSION, arrays, settings)

    @classmethod
    def unpack(cls, component: Component) -> "BuiltinTagger":
        settings = component.expect(KIND, VERSION).settings

        def arrays(name: str) -> dict[str, Array]:
            return {key.split("-")[1]: array for key, array in component.arrays.items() if key.startswith(f"{name}-")}

        def stage(kind: Any, name: str) -> Any:
            return kind.unpack(arrays(name), settings[name]) if name in settings else None

        with described_by(Path(component.origin).parent):
            lexicons = {name: Lexicon.unpack(arrays(name)) for name in settings["lexicons"]}
            pos, morph = PosStage.unpack(arrays("pos"), settings["pos"]), stage(MorphStage, "morph")
            if morph and len(morph.by_tag) != len(pos.tags):
                raise ValueError("the tags and their features disagree")
            segmenter, lemmatizer = stage(Segmenter, "segmenter"), stage(Lemmatizer, "lemmatizer")
            tagger = cls(lexicons, segmenter, pos, morph, lemmatizer, settings["penn"])
            # A template that reads what the tagger lacks would otherwise fail only in use.
            tagger.annotate(Text.from_sentences([]), tagger.factors, threads=1)
        return tagger

    def save(self, folder: StrPath) -> None:
        save_folder(folder, KIND, {KIND: self.pack()})

    @classmethod
    def load(cls, folder: StrPath) -> "BuiltinTagger":
        with described_by(folder):
            return cls.unpack(load_folder(folder, KIND)[KIND])
