"""Training a built-in tagger on a treebank."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from smt._ext.tagger_atoms import number_pairs
from smt.arrays import Ids, offsets_of
from smt.corpus.conllu import NONE, Sentence, filled_factors, has_penn_tags, words_in
from smt.corpus.text import Text
from smt.corpus.vocabulary import Vocabulary
from smt.errors import SmtError
from smt.factors.atoms import Forms, Words
from smt.factors.builtin import BuiltinTagger
from smt.factors.labeller import TaggerSettings
from smt.factors.lemmatizer import Lemmatizer
from smt.factors.lexicon import Lexicon, Usage, folds_of
from smt.factors.segmenter import Segmenter
from smt.factors.stages import MorphStage, PosStage
from smt.factors.tagger import places_in
from smt.work import Progress, ordered_map, silent


def tokens_of(sentences: Sequence[Sentence]) -> Text:
    return Text.from_sentences([token.form for token in sentence] for sentence in sentences)


def words_of(sentences: Sequence[Sentence]) -> tuple[Text, Ids]:
    """The forms of the syntactic words, and their places in their tokens."""
    text = Text.from_sentences([word.form for word in words_in([sentence])] for sentence in sentences)
    return text, places_in(offsets_of([len(token.words) for sentence in sentences for token in sentence]))


def train_tagger(
    sentences: Sequence[Sentence],
    settings: TaggerSettings | None = None,
    raw: Lexicon | None = None,
    *,
    threads: int | None = None,
    progress: Progress = silent,
) -> BuiltinTagger:
    """Learn whatever the treebank marks: splits, tags, features and lemmas. `raw` comes from `raw_lexicon`.

    Each stage learns from the treebank's own labels of the earlier ones, so the stages train side by side.
    """
    trainer = _Trainer(sentences, settings or TaggerSettings(), raw, progress)
    stages: list[Callable[[], Any]] = [trainer.pos, trainer.segmenter, trainer.morph, trainer.lemmatizer]
    pos, segmenter, morph, lemmatizer = ordered_map(lambda stage: stage(), stages, threads)
    return BuiltinTagger(trainer.lexicons, segmenter, pos, morph, lemmatizer, has_penn_tags(trainer.gold))


class _Trainer:
    """A treebank as arrays, with a row of atoms for each use of a word."""

    def __init__(
        self, sentences: Sequence[Sentence], settings: TaggerSettings, raw: Lexicon | None, progress: Progress
    ) -> None:
        self.sentences, self.settings, self.progress = sentences, settings, progress
        self.gold = words_in(sentences)
        self.factors = filled_factors(self.gold)
        if "pos" not in self.factors:
            raise SmtError("The treebank has no tags to learn. Fill its UPOS column, its XPOS column or both.")
        text, places = words_of(sentences)
        forms, self.offsets = Forms(text.vocabulary.words), text.offsets
        tags = Text.from_sentences([[f"{word.upos}\t{word.xpos}" for word in self.gold]])
        self.tags = [(upos, xpos) for upos, _, xpos in (tag.partition("\t") for tag in tags.vocabulary)]
        self.feats = Vocabulary([NONE])
        given = {"place": places, "tag": tags.ids, "morph": self.feats.add(word.feats for word in self.gold)}
        if "morph" not in self.factors:
            del given["morph"]

        self.usage = Usage.of(forms, text.ids, tags.ids, text.offsets)
        self.lexicons = {"words": self.usage.lexicon("tags")} | ({"raw": raw} if raw else {})
        self.raw = raw.lookups if raw else {}
        lookups = self.raw | {"tags": self.usage.held_out("tags", self.usage.folds)}
        self.words = Words(forms, text.ids, lookups, given)

    def pos(self) -> PosStage:
        gold = self.words.given["tag"]
        return PosStage.train(self.words, self.offsets, self.tags, gold, self.settings, self.progress)

    def segmenter(self) -> Segmenter | None:
        cased = iter([self.words.forms.cased[row] for row in self.words.rows.tolist()])
        splits = [[next(cased) for _ in token.words] for sentence in self.sentences for token in sentence]
        if len(splits) == len(self.gold):
            return None
        text = tokens_of(self.sentences)
        forms, folds = Forms(text.vocabulary.words), folds_of(text.offsets)
        _, edits = Segmenter.gold([forms.cased[row] for row in text.ids.tolist()], splits)
        usage = Usage.of(forms, text.ids, edits + 1, text.offsets)
        self.lexicons["tokens"] = usage.lexicon("splits")
        lookups = self.raw | {"tags": self.usage.held_out("tags", folds), "splits": usage.held_out("splits", folds)}
        return Segmenter.train(Words(forms, text.ids, lookups), text.offsets, splits, self.settings, self.progress)

    def morph(self) -> MorphStage | None:
        if "morph" not in self.factors:
            return None
        gold = self.words.given["morph"]
        return MorphStage.train(self.words, self.offsets, self.feats.words, gold, self.settings, self.progress)

    def lemmatizer(self) -> Lemmatizer | None:
        if "lemma" not in self.factors:
            return None
        lemmas = Text.from_sentences([[word.lemma for word in self.gold]])
        ids = self.words.rows
        for column in (*self.words.given.values(), lemmas.ids):
            ids, firsts = number_pairs(ids, column)
        firsts = firsts[lemmas.ids[firsts] != lemmas.vocabulary.id_of(NONE)]
        lookups = self.raw | {"tags": self.usage.held_out("tags", self.usage.folds[firsts])}
        given = {name: values[firsts] for name, values in self.words.given.items()}
        words = Words(self.words.forms, self.words.rows[firsts], lookups, given)
        normal = Forms(lemmas.vocabulary.words).cased
        gold, counts = [normal[i] for i in lemmas.ids[firsts].tolist()], np.bincount(ids)[ids[firsts]].tolist()
        return Lemmatizer.train(words, gold, counts, self.settings, self.progress)
