"""Probabilities of single words given each other: lexical tables and generation tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smt._ext.phrase_numbering import number_keys
from smt.arrays import Array, Doubles, Floats, Ids, Offsets
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.phrases.build import EntryList
from smt.phrases.side import Side, linked_tokens
from smt.phrases.table import PhraseTable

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
class _WordPairs:
    """The distinct pairs among some pairs of keys, and which of them each given pair is."""

    source: Ids
    target: Ids
    target_given_source: Doubles
    source_given_target: Doubles
    of_given: Ids

    @classmethod
    def count(cls, source: Ids, target: Ids) -> "_WordPairs":
        distinct, of_given = number_keys((source.astype(np.int64) - NULL) << 32 | (target - NULL))
        counts = np.bincount(of_given)
        firsts, seconds = distinct >> 32, distinct & 0xFFFFFFFF
        forward, backward = (counts / np.bincount(keys, counts)[keys] for keys in (firsts, seconds))
        return cls((firsts + NULL).astype(np.int32), (seconds + NULL).astype(np.int32), forward, backward, of_given)


def _with_nulls(source: Side, target: Side, links: Links) -> tuple[Offsets, Offsets, _WordPairs]:
    """The two tokens of each link and of a link to NULL for each unaligned token, and those links' words."""
    linked = linked_tokens(source, target, links)
    lone_source, lone_target = (
        np.flatnonzero(np.bincount(tokens, minlength=len(side.keys)) == 0)
        for side, tokens in zip((source, target), linked, strict=True)
    )
    source_tokens = np.concatenate([linked[0], lone_source, np.full(len(lone_target), NULL)])
    target_tokens = np.concatenate([linked[1], np.full(len(lone_source), NULL), lone_target])
    pairs = _WordPairs.count(_or_null(source.keys, source_tokens), _or_null(target.keys, target_tokens))
    return source_tokens, target_tokens, pairs


def _or_null(values: Ids, positions: Array) -> Ids:
    """The values at `positions` of the last axis, and NULL at position NULL."""
    padded = np.concatenate([values, np.full((*values.shape[:-1], 1), NULL, np.int32)], axis=-1)
    return padded.take(positions, axis=-1)


def lexical_table(source: Sequence[Text], target: Sequence[Text], links: Links) -> LexicalTable:
    """Relative frequencies of linked words, as in Moses's lex.f2e (target given source) and lex.e2f."""
    first, second = Side.of(source), Side.of(target)
    *_, pairs = _with_nulls(first, second, links)
    source_words, target_words = _or_null(first.types, pairs.source), _or_null(second.types, pairs.target)
    return LexicalTable(source_words, target_words, pairs.target_given_source, pairs.source_given_target)


def lexical_factors(source: Side, target: Side, links: Links) -> tuple[Floats, Floats]:
    """For each token of each side, the log of its mean probability given the words that it is linked to."""
    source_tokens, target_tokens, pairs = _with_nulls(source, target, links)
    return (
        _log_means(source_tokens, pairs.source_given_target[pairs.of_given]),
        _log_means(target_tokens, pairs.target_given_source[pairs.of_given]),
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
    pairs = _WordPairs.count(first.keys, second.keys)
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
