"""Probabilities of single words given each other: lexical tables and generation tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from smt._ext.phrase_numbering import number_keys
from smt.arrays import Array, Doubles, Floats, Ids, Offsets
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.phrases.build import EntryList
from smt.phrases.parts import Part, parts_of
from smt.phrases.side import Side
from smt.phrases.table import PhraseTable
from smt.work import IN_MEMORY, Workspace

_BATCH = 1 << 20
NULL = -1
"""Stands, in every factor, for the partner of an unaligned word."""


@dataclass(frozen=True)
class LexicalTable:
    """Each pair of words that is linked somewhere. `source` and `target` are (factors, pairs) and may hold NULL."""

    source: Ids
    target: Ids
    target_given_source: Doubles
    source_given_target: Doubles


@dataclass(frozen=True)
class WordPairs:
    """Distinct pairs of keys or NULL, each as one number, in order."""

    codes: Offsets
    target_given_source: Doubles
    source_given_target: Doubles

    @classmethod
    def of(cls, batches: Iterable[tuple[Offsets, Offsets]]) -> "WordPairs":
        """From one or more results of `_tallied`."""
        held: list[tuple[Offsets, Offsets]] = []
        for batch in batches:
            held.append(batch)
            if sum(len(codes) for codes, _ in held) > 2 * len(held[0][0]):
                held = [_summed(held)]
        codes, counts = _summed(held)
        forward, backward = (counts / np.bincount(keys, counts)[keys] for keys in (codes >> 32, codes & 0xFFFFFFFF))
        return cls(codes, forward, backward)

    @property
    def source(self) -> Ids:
        return ((self.codes >> 32) + NULL).astype(np.int32)

    @property
    def target(self) -> Ids:
        return ((self.codes & 0xFFFFFFFF) + NULL).astype(np.int32)


def _codes(source: Ids, target: Ids) -> Offsets:
    return (source.astype(np.int64) - NULL) << 32 | (target - NULL)


def _tallied(codes: Offsets) -> tuple[Offsets, Offsets]:
    """The distinct codes in order, and their counts."""
    return np.unique(codes, return_counts=True)


def _summed(tallies: Sequence[tuple[Offsets, Offsets]]) -> tuple[Offsets, Offsets]:
    codes, counts = map(np.concatenate, zip(*tallies, strict=True))
    order = np.argsort(codes, kind="stable")  # which merges the sorted runs that it finds
    firsts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    return codes[order[firsts]], np.add.reduceat(counts[order], firsts)


def _with_nulls(part: Part) -> tuple[Offsets, Offsets, Offsets]:
    """The two tokens of each link and of a link to NULL for each unaligned token, and the codes of their words."""
    linked, (source, _), (target, _) = part.linked_tokens(), part.source, part.target
    lone_source, lone_target = (
        np.flatnonzero(np.bincount(tokens, minlength=len(keys)) == 0)
        for keys, tokens in zip((source, target), linked, strict=True)
    )
    source_tokens = np.concatenate([linked[0], lone_source, np.full(len(lone_target), NULL)])
    target_tokens = np.concatenate([linked[1], np.full(len(lone_source), NULL), lone_target])
    return source_tokens, target_tokens, _codes(_or_null(source, source_tokens), _or_null(target, target_tokens))


def _count_word_pairs(part: Part) -> tuple[Offsets, Offsets]:
    return _tallied(_with_nulls(part)[2])


def linked_words(parts: Iterable[Part], workspace: Workspace, threads: int | None) -> WordPairs:
    return WordPairs.of(workspace.map(_count_word_pairs, (replace(part, marks=None) for part in parts), threads))


def _or_null(values: Ids, positions: Array) -> Ids:
    """The values at `positions` of the last axis, and NULL at position NULL."""
    padded = np.concatenate([values, np.full((*values.shape[:-1], 1), NULL, np.int32)], axis=-1)
    return padded.take(positions, axis=-1)


def lexical_table(source: Sequence[Text], target: Sequence[Text], links: Links) -> LexicalTable:
    """Relative frequencies of linked words, as in Moses's lex.f2e (target given source) and lex.e2f."""
    first, second = Side.of(source), Side.of(target)
    pairs = linked_words(parts_of(first, second, links), IN_MEMORY, 1)
    source_words, target_words = _or_null(first.types, pairs.source), _or_null(second.types, pairs.target)
    return LexicalTable(source_words, target_words, pairs.target_given_source, pairs.source_given_target)


def lexical_factors(words: WordPairs, part: Part) -> tuple[Floats, Floats]:
    """For each token of each side, the log of its mean probability given the words that it is linked to."""
    source_tokens, target_tokens, codes = _with_nulls(part)
    distinct, of_given = number_keys(codes)
    rows = np.searchsorted(words.codes, distinct)
    return (
        _log_means(source_tokens, words.source_given_target[rows][of_given]),
        _log_means(target_tokens, words.target_given_source[rows][of_given]),
    )


def _log_means(tokens: Offsets, probabilities: Doubles) -> Floats:
    bins = tokens - NULL
    logs: Floats = np.log(np.bincount(bins, probabilities)[1:] / np.bincount(bins)[1:]).astype(np.float32)
    return logs


def generation_table(inputs: Sequence[Text], outputs: Sequence[Text]) -> PhraseTable:
    """One-word phrases from some factors of a text to others, scored by p(output | input) and p(input | output)."""
    first, second = Side.of(inputs), Side.of(outputs)
    if not np.array_equal(first.offsets, second.offsets):
        raise SmtError("The inputs and outputs of a generation table differ in length. Give factors of one text.")
    batches = (slice(start, start + _BATCH) for start in range(0, len(first.keys) + 1, _BATCH))
    pairs = WordPairs.of(_tallied(_codes(first.keys[rows], second.keys[rows])) for rows in batches)
    order = np.argsort(-pairs.target_given_source, kind="stable")
    size = len(order)
    return EntryList(
        source_words=first.types[:, pairs.source],
        source_offsets=np.arange(size + 1),
        source=order,
        target_words=second.types,
        target_start=pairs.target[order].astype(np.int64),
        target_length=np.ones(size, np.uint8),
        scores=np.log(np.column_stack([pairs.target_given_source, pairs.source_given_target])[order]).astype(
            np.float32
        ),
        link_set=np.zeros(size, np.int32),
        link_offsets=np.arange(2),
        links=np.zeros((1, 2), np.uint8),
        orientation_set=np.empty(0, np.int32),
        orientations=np.empty((0, 0), np.float32),
    ).indexed()
