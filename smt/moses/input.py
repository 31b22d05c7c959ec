"""From lines of Moses's input to the decoder's sentences."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from smt.corpus.text import Text, split_tokens
from smt.corpus.vocabulary import UNKNOWN
from smt.decode import Given, Sentence, encode
from smt.moses.feature_lines import TRANSLATION
from smt.moses.loader import MosesModel
from smt.moses.markup import Offer, read_markup
from smt.moses.parameters import Parameters, Value

NO_FACTOR = "UNK"
"""What a word that no table translated has for a factor that nothing gives it."""

_XML_MODES = {mode: mode for mode in ("pass-through", "exclusive", "inclusive", "ignore")}
_DIGIT = re.compile("[0-9]")
_LOWEST_SCORE = -100.0


@dataclass(frozen=True)
class InputFormat:
    xml: str
    drops_unknown: bool

    @classmethod
    def of(cls, parameters: Parameters) -> "InputFormat":
        return cls(parameters.one("xml-input", "pass-through").choice(_XML_MODES), parameters.is_on("drop-unknown"))

    def sentences(self, lines: Sequence[Value], model: MosesModel) -> list[Sentence]:
        source_factors, target_factors = model.configuration.source_factors, model.configuration.target_factors
        marked = [self._read(line) for line in lines]
        words = Text.from_sentences(tokens for tokens, _ in marked)
        parts = {word: _factors(word, len(source_factors)) for word in words.vocabulary}
        if short := next((word for word, values in parts.items() if not values), None):
            line = next(line for line, (tokens, _) in zip(lines, marked, strict=True) if short in tokens)
            line.refuse(f"{short!r} lacks a factor. [input-factors] asks for {len(source_factors)}, joined by |.")

        def column(place: int) -> Text:
            return words.map_types(lambda word: parts[word][place])

        source = {factor: column(place) for place, factor in enumerate(source_factors)}
        copies = [source[f] if f in source else words.map_types(lambda _: NO_FACTOR) for f in target_factors]
        sentences = encode(list(source.values()), copies, model.source, model.target)
        for sentence in sentences if self.drops_unknown else ():
            surface = sentence.tokens[source_factors.index(min(source_factors))]
            sentence.copies[0, [not _DIGIT.search(word) for word in surface]] = UNKNOWN
        return [
            replace(sentence, given=[self._given(offer, sentence, model) for offer in offers])
            for sentence, (_, offers) in zip(sentences, marked, strict=True)
        ]

    def _read(self, line: Value) -> tuple[list[str], list[Offer]]:
        if self.xml == "pass-through":
            return split_tokens(line.text), []
        tokens, offers = read_markup(line)
        spans = sorted({(offer.start, offer.end) for offer in offers})
        if self.xml == "exclusive" and any(start < end for (_, end), (start, _) in pairwise(spans)):
            line.refuse("two translated spans overlap. Keep one, or give -xml-input inclusive.")
        return tokens, [] if self.xml == "ignore" else offers

    def _given(self, offer: Offer, sentence: Sentence, model: MosesModel) -> Given:
        """As in Moses, the first phrase table's scores share the logarithm of the probability equally."""
        words = [dict(enumerate(word.split("|"))) for word in offer.words]
        ids = [
            vocabulary.add(word.get(factor) or NO_FACTOR for word in words).tolist()
            for factor, vocabulary in zip(model.configuration.target_factors, sentence.target, strict=True)
        ]
        table = model.configuration.of_kind(TRANSLATION)[0]
        columns = model.decoder.model.columns[table.name]
        score = max(math.log(offer.probability), _LOWEST_SCORE) if offer.probability else _LOWEST_SCORE
        values = dict.fromkeys(range(columns.start, columns.stop), score / table.size)
        return Given(offer.start, offer.end, ids, values, exclusive=self.xml == "exclusive")


def _factors(word: str, count: int) -> list[str]:
    """A word's first `count` factors, or none if it lacks one. In unfactored input, a token such as | is a word."""
    values = word.split("|")
    if count == 1 and not all(values):
        return [word]
    return values[:count] if len(values) >= count and all(values[:count]) else []
