"""What a model holds: its parts, a phrase's options, a word's alignments and an n-gram's back-offs."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from smt.decode import Decoder, LogLinearModel, Path, SearchSettings
from smt.decode.features import Ngrams, Step, TableFeature, Translation, UnknownPenalty
from smt.decode.probes import options_of
from smt.errors import SmtError, nearest
from smt.experiment.explanation import without_limits
from smt.experiment.lines import Lines
from smt.experiment.model import Model
from smt.experiment.pipeline import Input
from smt.experiment.reader import SURFACE
from smt.experiment.slots import masked
from smt.lm.backoffs import lookups
from smt.phrases.memory import Examples

_LN10 = math.log(10)


@dataclass(frozen=True)
class Summary:
    """`entries` counts the rows of each feature that has a table, and `memory` the pairs that are stored as typed."""

    languages: tuple[str, str]
    pairs: int | None
    memory: int
    source_vocabularies: dict[str, int]
    target_vocabularies: dict[str, int]
    weights: dict[str, list[float]]
    entries: dict[str, int]


@dataclass(frozen=True)
class PhraseOption:
    """`probabilities` are those of each step that built it, and `estimate` is its weighted score out of context."""

    target: dict[str, list[str]]
    estimate: float
    probabilities: dict[str, list[float]]
    links: list[tuple[int, int]]


@dataclass(frozen=True)
class PhraseView:
    source: dict[str, list[str]]
    options: list[PhraseOption]


@dataclass(frozen=True)
class Alignment:
    """Target words that a word is linked to, with their `share` of the word's phrase pairs.

    Attributes:
        forward, backward: For one target word, the lexical probabilities w(target | source) and w(source | target).
    """

    target: str
    share: float
    forward: float | None
    backward: float | None


@dataclass(frozen=True)
class Example:
    """A pair in the memory, and the target tokens that the word is linked to in it."""

    source: str
    target: str
    linked: str


@dataclass(frozen=True)
class WordView:
    word: str
    table: str
    alignments: list[Alignment]
    examples: list[Example]


@dataclass(frozen=True)
class WordScore:
    """In log10: `score` is the `probability` of the `ngram` plus the `backoffs` from longer histories."""

    word: str
    score: float
    ngram: list[str]
    probability: float
    backoffs: list[tuple[list[str], float]]


@dataclass(frozen=True)
class NgramView:
    model: str
    order: int
    score: float
    words: list[WordScore]


def summarise(model: Model) -> Summary:
    pipeline = model.pipeline
    source, target = ({n: len(v) for n, v in side.vocabularies.items()} for side in (pipeline.source, pipeline.target))
    return Summary(
        (pipeline.source_reader.lang, pipeline.target_reader.lang),
        model.training.get("pairs"),
        len(pipeline.memory.archive) if pipeline.memory else 0,
        source,
        target,
        model.weights,
        {feature.name: len(feature.table) for feature in model.features.features if isinstance(feature, TableFeature)},
    )


def phrase_options(model: Model, phrase: str, unlimited: bool = False) -> PhraseView:
    """The options that the search gets or, if `unlimited`, those beyond the tables' limits too."""
    item = _read(model, phrase)
    steps = [feature.name for feature in model.features.features if isinstance(feature, Step)]
    options = []
    for option in options_of(without_limits(model.decoder) if unlimited else model.decoder, item.sentence):
        words = (vocabulary.spell(ids) for vocabulary, ids in zip(item.sentence.target, option.words, strict=True))
        values = {name: option.values[model.features.columns[name]] for name in steps}
        # A step's values are 0 both where it was certain and where it lies on another path.
        taken = {name for name in steps if any(values[name])}
        path = next(path.steps for path in model.features.paths if taken <= set(path.steps))
        probabilities = {name: list(map(math.exp, values[name])) for name in path}
        target = dict(zip(model.pipeline.target.factors, words, strict=True))
        options.append(PhraseOption(target, option.estimate, probabilities, option.links))
    return PhraseView(dict(zip(model.pipeline.source.factors, map(list, item.sentence.tokens), strict=True)), options)


def word_alignments(model: Model, word: str, examples: int = 5) -> WordView:
    """From the links inside the word's entries in the first translation table, and from the memory if there is one."""
    item = _read(model, word)
    if len(item.typed) > 1:
        raise SmtError(f"The model reads this as the tokens {' '.join(item.typed)}. Give one of them, or use --phrase.")
    step = next(feature for feature in model.features.features if isinstance(feature, Translation))
    factors = model.features.source_factors, model.features.target_factors
    alone = LogLinearModel([replace(step, limit=0), UnknownPenalty("unknown")], [Path((step.name,))], *factors)
    shares: dict[str, float] = defaultdict(float)
    lexical: dict[str, tuple[float, float]] = {}
    for option in options_of(Decoder(alone, alone.weights({}), SearchSettings()), item.sentence):
        words = item.sentence.target[step.outputs[0]].spell(option.words[step.outputs[0]])
        _, backward, probability, forward = map(math.exp, option.values[:4])
        shares[" ".join(words[place] for _, place in option.links)] += probability
        if len(words) == 1:
            lexical[words[0]] = forward, backward
    total = sum(shares.values())
    alignments = [
        Alignment(target, shares[target] / total, *lexical.get(target, (None, None)))
        for target in sorted(shares, key=lambda target: -shares[target])
    ]
    token, memory = item.sentence.tokens[0][0], model.pipeline.memory
    shown = []
    if memory and memory.examples:
        for row, linked in _occurrences(memory.examples, token, examples):
            shown.append(Example(*memory.archive.pair(int(memory.examples.origins[row])), linked))
    return WordView(token, step.name, alignments, shown)


def _occurrences(examples: Examples, token: str, count: int) -> Iterator[tuple[int, str]]:
    """The shortest pairs that hold a source token, each with the target tokens that it is linked to."""
    source, number = examples.source, examples.source.vocabulary.id_of(token)
    places = np.flatnonzero(source.ids == number)
    rows, first = np.unique(np.searchsorted(source.offsets, places, side="right") - 1, return_index=True)
    chosen = np.argsort(source.lengths[rows], kind="stable")[:count]
    rows, positions = rows[chosen], places[first[chosen]] - source.offsets[rows[chosen]]
    pairs = zip(examples.target[0].select(rows).sentences(), examples.links.select(rows), strict=True)
    for row, position, (words, links) in zip(rows.tolist(), positions.tolist(), pairs, strict=True):
        yield row, " ".join(words[j] for i, j in links if i == position)


def ngram_backoffs(model: Model, text: str, name: str | None = None, sentence: bool = False) -> NgramView:
    """By the language model `name`, or the first. For a factor's model, `text` lists the factor's values."""
    models = {feature.name: feature for feature in model.features.features if isinstance(feature, Ngrams)}
    name = name or next(iter(models), "lm")
    if name not in models:
        raise SmtError(f"{name!r} is not among the model's language models. {nearest(name, models)}")
    pipeline, feature = model.pipeline, models[name]
    factor, words = pipeline.target.factors[feature.factor], text.split()
    if factor == SURFACE:
        tokens = pipeline.target_reader.phrases([text])
        (words,) = (masked(tokens.surface, tokens.typed) if pipeline.slots else tokens.surface).sentences()
    if not words:
        raise SmtError("The n-gram is empty. Give words of the target language.")
    history, scores = ["<s>"] if sentence else [], []
    found = lookups(feature.model, pipeline.target.vocabularies[factor].lookup(words).tolist(), sentence)
    for word, lookup in zip([*words, "</s>"], found, strict=False):
        backoffs = [(history[-length:], weight / _LN10) for length, weight in lookup.backoffs]
        history.append(word if lookup.known else "<unk>")
        probability = lookup.score / _LN10
        score = probability + sum(weight for _, weight in backoffs)
        scores.append(WordScore(word, score, history[-lookup.order :], probability, backoffs))
    return NgramView(name, feature.model.order, sum(word.score for word in scores), scores)


def _read(model: Model, text: str) -> Input:
    (item,) = model.pipeline.prepare(model.pipeline.analyse(Lines([text], "the phrase"), threads=1))
    if not item.typed:
        raise SmtError("There is nothing to look up. Give a word or a phrase of the source language.")
    return item
