"""Reading ARPA files, as KenLM, SRILM and IRSTLM write them."""

import math
import re
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from smt._ext.ngram_arpa import ArpaParser
from smt._ext.ngram_query import END, HIGHEST_ORDER, START, UNKNOWN
from smt.arrays import Floats, Ids, Offsets
from smt.corpus.files import StrPath, decode_blocks, display_name, read_blocks
from smt.corpus.vocabulary import Vocabulary
from smt.errors import SmtError
from smt.lm.index import build_index
from smt.lm.model import LanguageModel
from smt.lm.spelling import RESERVED, word_spelt
from smt.lm.trie import NgramTrie, ScoredNgrams

_COUNT = re.compile(r"ngram\s+(\d{1,18})\s*=\s*(\d{1,18})")
_MISSING_UNKNOWN = -100 * math.log(10)  # KenLM's score for <unk> in a file without it
_REMEDY = "Correct the file, or make the model again."


def read_arpa(path: StrPath | None, vocabulary: Vocabulary, encoding: str = "utf-8") -> LanguageModel:
    """The model in an ARPA file, over the ids of `vocabulary`, to which its words are added."""
    with ThreadPoolExecutor(1) as indexer:
        reader = _Reader(display_name(path), indexer)
        for text in decode_blocks(read_blocks(path), display_name(path), encoding):
            reader.feed(text.encode())
    orders = list(reader.finish())
    words = vocabulary.add(map(word_spelt, reader.parser.words[END + 1 :]))
    tokens = np.full(len(vocabulary), UNKNOWN, np.int32)
    tokens[words] = END + 1 + np.arange(len(words))
    return build_index(tokens, orders)


@dataclass
class _Section:
    """The entries of one order, batch by batch: their lines, their rows in the trie, and score and back-off."""

    declared: int
    batches: list[tuple[Offsets, Future[Ids], Floats]] = field(default_factory=list)


class _Reader:
    """Follows the file's structure. The kernel reads the entries between its headings, and `indexer` numbers them."""

    def __init__(self, name: str, indexer: Executor) -> None:
        self.parser = ArpaParser(RESERVED)
        self._name, self._indexer = name, indexer
        self._trie = NgramTrie(1)
        self._sections: list[_Section] = []
        self._started = self._ended = False
        self._order = 0  # of the section being read
        self._line = 0  # how many have been read

    def feed(self, text: bytes) -> None:
        """Read some whole lines."""
        at = 0
        while at < len(text):
            if self._order and not self._ended:
                at = self._read_entries(text, at)
            if at < len(text):
                start, at = at, text.index(b"\n", at) + 1
                self._line += 1
                if line := text[start:at].decode().strip().lower():
                    self._read_structure(line)

    def finish(self) -> Iterator[ScoredNgrams]:
        """Every order. A context or suffix that the file omits gets the score that backing off gives it."""
        if not self._started:
            raise SmtError(
                f"{self._name}: is not an ARPA file, as it has no \\data\\ line. Make one with smt lm train."
            )
        if not self._ended:
            raise self._error(self._line, "the file is cut short, without \\end\\")
        below = None
        for section, ngrams in zip(self._sections, self._trie.close(len(self.parser.words)), strict=True):
            score, backoff = self._weights(section, len(ngrams))
            if below is None:
                self._complete_unigrams(score)
            else:
                omitted = np.flatnonzero(np.isnan(score))
                score[omitted] = below.backoff[ngrams.context[omitted]] + below.score[ngrams.suffix[omitted]]
            yield (below := ScoredNgrams(ngrams, score, backoff))

    def _error(self, line: int, problem: object) -> SmtError:
        return SmtError(f"{self._name}, line {line}: {problem}. {_REMEDY}")

    def _read_structure(self, line: str) -> None:
        if not self._started:
            self._started = line == "\\data\\"
        elif self._ended:
            raise self._error(self._line, "text follows \\end\\")
        elif not self._sections or not line.startswith("\\"):
            self._read_count(line)
        else:
            self._read_heading(line)

    def _read_count(self, line: str) -> None:
        order = len(self._sections) + 1
        if not (match := _COUNT.fullmatch(line)) or int(match[1]) != order:
            raise self._error(self._line, f"expected ngram {order}=COUNT")
        if order > HIGHEST_ORDER:
            raise self._error(self._line, f"the order is above {HIGHEST_ORDER}, the highest that can be read")
        self._sections.append(_Section(int(match[2])))
        self._trie = NgramTrie(order)

    def _read_heading(self, line: str) -> None:
        if self._order:
            section = self._sections[self._order - 1]
            if (found := sum(len(lines) for lines, _, _ in section.batches)) != section.declared:
                raise self._error(
                    self._line, f"{found} {self._order}-grams end here, not {section.declared} as declared"
                )
        self._ended = self._order == len(self._sections)
        self._order += 1
        if line != (expected := "\\end\\" if self._ended else f"\\{self._order}-grams:"):
            raise self._error(self._line, f"expected {expected}")

    def _read_entries(self, text: bytes, start: int) -> int:
        try:
            stop, lines, tokens, weights = self.parser.parse(text, start, self._order)
        except ValueError as error:
            raise self._error(self._line + self.parser.line + 1, error) from None
        rows = self._indexer.submit(self._trie.add, tokens)
        self._sections[self._order - 1].batches.append((self._line + 1 + lines, rows, weights))
        self._line += self.parser.line
        return stop

    def _weights(self, section: _Section, row_count: int) -> tuple[Floats, Floats]:
        """The score and back-off of each row: NaN and 0 where the file has no entry."""
        batches = ((lines, rows.result(), weights) for lines, rows, weights in section.batches)
        lines, rows, weights = map(np.concatenate, zip(*batches, strict=True))
        score, backoff = np.full(row_count, np.nan, np.float32), np.zeros(row_count, np.float32)
        score[rows], backoff[rows] = weights.T
        if np.count_nonzero(~np.isnan(score)) < len(rows):
            first, second = lines[rows == np.argmax(np.bincount(rows) > 1)][:2]
            raise self._error(second, f"this n-gram repeats that of line {first}")
        return score, backoff

    def _complete_unigrams(self, score: Floats) -> None:
        for token in (START, END):
            if np.isnan(score[token]):
                raise SmtError(f"{self._name}: has no 1-gram {self.parser.words[token]}. {_REMEDY}")
        if np.isnan(score[UNKNOWN]):
            score[UNKNOWN] = _MISSING_UNKNOWN
