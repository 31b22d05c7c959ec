"""What Moses prints, to the character: translations, n-best lists, word links and weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from smt.decode import NBest, Origin, Sentence
from smt.moses.configuration import Configuration
from smt.moses.feature_lines import factor_list, reported_order
from smt.moses.input import NO_FACTOR
from smt.moses.layout import MOSES_FACTORS
from smt.moses.n_best import n_best_line


def weight_lines(configuration: Configuration) -> Iterator[str]:
    """The answer to -show-weights."""
    for feature in reported_order(configuration.features):
        weights = " ".join(f"{weight:f}" for weight in configuration.weights[feature.name])
        yield f"{feature.name}= {weights}" if feature.tuneable else f"{feature.name} UNTUNEABLE"


@dataclass(frozen=True)
class Result:
    """The translations of the input line that Moses numbers `number`."""

    number: int
    sentence: Sentence
    found: NBest


class OutputFormat:
    """Attributes:
    distinct: The decoder's target factors that show in the output.
    """

    def __init__(self, configuration: Configuration) -> None:
        parameters, is_on = configuration.parameters, configuration.parameters.is_on
        self._source, self._target = configuration.source_factors, configuration.target_factors
        self._factors = _output_factors(configuration)
        self.distinct = [place for place, factor in enumerate(self._target) if factor in self._factors]
        marks = parameters.one("unknown-word-prefix", "UNK").text, parameters.one("unknown-word-suffix").text
        self._marks = marks if is_on("mark-unknown") else ("", "")
        self._with_spans, self._with_links = is_on("report-segmentation"), is_on("print-alignment-info")
        self._with_score, self._with_number = is_on("output-hypo-score"), is_on("print-id")
        self._with_labels = is_on("labeled-n-best-list", default=True)
        self._lists_spans = is_on("include-segmentation-in-n-best")
        self._lists_links = is_on("print-alignment-info-in-n-best")
        self._listed = [feature.name for feature in reported_order(configuration.features) if feature.tuneable]

    def best(self, result: Result) -> list[str]:
        score = f"{result.found.scores[0]:g} " if self._with_score else ""
        number = f"{result.number} " if self._with_number else ""
        links = f"||| {_links(result.found, 0)}" if self._with_links else ""
        return [score + number + self._text(result, 0) + links]

    def alignment(self, result: Result) -> list[str]:
        return [_links(result.found, 0)]

    def n_best(self, result: Result, columns: dict[str, slice]) -> Iterator[str]:
        found = result.found
        for rank, (values, score) in enumerate(zip(found.features.tolist(), found.scores.tolist(), strict=True)):
            features = {name: values[columns[name]] for name in self._listed}
            line = n_best_line(result.number, self._text(result, rank), features, score, labelled=self._with_labels)
            if self._lists_spans:
                phrases = found.phrases_of(rank).tolist()
                line += " |||" + "".join(f" {_span(*phrase[:2])}={_span(*phrase[2:4])}" for phrase in phrases)
            yield f"{line} ||| {_links(found, rank)}" if self._lists_links else line

    def _text(self, result: Result, rank: int) -> str:
        """A space follows every token, the last one too."""
        words, sentence = result.found.words_of(rank), result.sentence
        shown = [self._target.index(factor) for factor in self._factors if factor in self._target]
        factors = [sentence.target[place].spell(words[:, place].tolist()) for place in shown]
        spelt = factors[0] if len(factors) == 1 else ["|".join(filter(None, w)) for w in zip(*factors, strict=True)]
        tokens: list[str] = []
        for start, end, first, last, origin in result.found.phrases_of(rank).tolist():
            if first < last:
                tokens += [self._copy(sentence, start)] if origin == Origin.UNKNOWN else spelt[first:last]
                tokens += [f"|{start}-{end - 1}|"] if self._with_spans else []
        return " ".join([*tokens, ""])

    def _copy(self, sentence: Sentence, position: int) -> str:
        """An unknown word has every factor, even those that no table writes."""
        values = {factor: tokens[position] for factor, tokens in zip(self._source, sentence.tokens, strict=True)}
        return "|".join(values.get(factor, NO_FACTOR) for factor in self._factors).join(self._marks)


def _output_factors(configuration: Configuration) -> Sequence[int]:
    parameters, written = configuration.parameters, configuration.target_factors
    if parameters.is_on("report-all-factors"):
        return sorted({*range(MOSES_FACTORS), *written})
    words = parameters.words("output-factors") or [parameters.one("output-factors", "0")]
    for word in words:
        if word.integer() not in written:
            word.refuse(f"no table writes factor {word.text}. Choose output-factors from {list(written)}.")
    return factor_list(words)


def _span(start: int, end: int) -> str:
    return f"{start}-{end - 1}" if end - start > 1 else str(start)


def _links(found: NBest, rank: int) -> str:
    """Phrase by phrase in target order, and within a phrase by source word."""
    links = found.links_of(rank)
    phrases = np.searchsorted(found.phrases_of(rank)[:, 2], links[:, 1], side="right")
    return "".join(f"{i}-{j} " for _, i, j in sorted(np.column_stack([phrases, links]).tolist()))
