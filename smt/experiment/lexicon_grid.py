"""Runs a lexicon grid. Each step's result is named for a digest of its inputs, so a finished one is reused."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from smt import lexicon
from smt.corpus.files import StrPath, read_lines, write_lines
from smt.corpus.store import MANIFEST
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.experiment.config_files import blamed_on
from smt.experiment.lexicon_config import Grid
from smt.experiment.lexicon_files import read_dictionary, read_text
from smt.lexicon import Embeddings
from smt.lexicon.evaluation import translations_of
from smt.work import Progress, ordered_map, silent

Dictionary = list[tuple[str, str]]


@dataclass(frozen=True)
class _Corpus:
    """A language's text, sampled down to `tokens` unless that is 0, and how it is embedded."""

    lang: str
    tokens: int
    embedding: str


@dataclass(frozen=True)
class _Cell:
    pair: str
    size: str
    method: str
    source: _Corpus
    target: _Corpus


def run_grid(
    grid: Grid,
    output: StrPath,
    seed: int = 0,
    threads: int | None = None,
    encoding: str = "utf-8",
    progress: Progress = silent,
) -> list[dict[str, Any]]:
    """Write embeddings/, dictionaries/, cells/ and results.json under `output`, and return the cells' results."""
    cells = []
    for name, size in grid.size.items():
        for pair, embedding, method in product(size.pairs, size.embeddings, size.methods):
            source, target = pair.split("-")
            cells.append(
                _Cell(pair, name, method, _Corpus(source, size.tokens, embedding), _Corpus(target, 0, embedding))
            )
    steps = _Steps(grid, Path(output), seed, encoding)
    corpora = list(dict.fromkeys(corpus for cell in cells for corpus in (cell.source, cell.target)))
    progress("Training the embeddings", 0, len(corpora))
    for done, _ in enumerate(ordered_map(steps.embeddings, corpora, threads), 1):
        progress("Training the embeddings", done, len(corpora))
    results = []
    for done, cell in enumerate(cells):
        step = f"{cell.pair}, {cell.size}, {cell.source.embedding}, {cell.method}"
        progress(step, done, len(cells))
        with blamed_on(step):
            results.append(steps.result(cell, threads))
    write_lines(Path(output, "results.json"), [json.dumps(results, indent=1)])
    return results


def sampled(text: Text, tokens: int, seed: int) -> Text:
    """Random lines, up to the one that brings them to `tokens`."""
    order = np.random.default_rng(seed).permutation(len(text))
    return text.select(np.sort(order[: np.searchsorted(np.cumsum(text.lengths[order]), tokens) + 1]))


def split_dictionaries(
    files: Iterable[Dictionary], source: Embeddings, target: Embeddings, rare_words: int, seed: int
) -> tuple[Dictionary, Dictionary, Dictionary]:
    """From the seed, test and rare files, the pairs to train, tune and test on. No source word is in two of them."""
    train, test, rare = files
    tested = {word for word, _ in test}
    taken = tested | {word for word, _ in train}
    unknown = [
        word
        for word, translations in translations_of(rare).items()
        if word not in taken and word not in source.vocabulary and any(t in target.vocabulary for t in translations)
    ]
    drawn = [unknown[i] for i in np.random.default_rng(seed).permutation(len(unknown))[: 2 * rare_words]]
    for_dev, for_test = set(drawn[::2]), set(drawn[1::2])
    return (
        [pair for pair in train if pair[0] not in tested],
        [pair for pair in rare if pair[0] in for_dev],
        test + [pair for pair in rare if pair[0] in for_test],
    )


def few_pairs(train: Dictionary, source: Embeddings, target: Embeddings, count: int, seed: int) -> Dictionary:
    """Random words that both embeddings know, each with its most frequent translation."""
    known = [(word, other) for word, other in train if word in source.vocabulary and other in target.vocabulary]
    pairs = [(word, min(others, key=target.vocabulary.id_of)) for word, others in translations_of(known).items()]
    return [pairs[i] for i in np.random.default_rng(seed).permutation(len(pairs))[:count]]


class _Steps:
    def __init__(self, grid: Grid, folder: Path, seed: int, encoding: str) -> None:
        self.grid, self.folder, self.seed, self.encoding = grid, folder, seed, encoding
        self._checksum = cache(_checksum)
        self._dictionary = cache(lambda path: read_dictionary(path, encoding))

    def embeddings(self, corpus: _Corpus) -> Embeddings:
        folder, path = self._folder_of(corpus), self.grid.text[corpus.lang]
        if not (folder / MANIFEST).is_file():
            text = read_text(path, corpus.lang, self.encoding)
            text = sampled(text, corpus.tokens, self.seed) if corpus.tokens else text
            with blamed_on(path):
                trained = lexicon.embed(text, corpus.embedding, self.grid.embed, seed=self.seed)
            lexicon.save_embeddings(folder, trained)
        return lexicon.load_embeddings(folder)

    def result(self, cell: _Cell, threads: int | None) -> dict[str, Any]:
        files = self.grid.dictionaries
        digest = self._digest(
            self.grid.dictionaries_of(cell.pair),
            [self._folder_of(corpus).name for corpus in (cell.source, cell.target)],
            (self.grid.measure, files.rare_words, files.few),
        )
        path = self.folder / "cells" / f"{cell.pair}.{cell.source.embedding}.{cell.method}.{digest}.json"
        if not path.is_file():
            write_lines(path, [json.dumps(self._score(cell, threads))])
        names = {"pair": cell.pair, "size": cell.size, "embedding": cell.source.embedding, "method": cell.method}
        try:
            return names | dict(json.loads("".join(read_lines(path))))
        except ValueError:
            raise SmtError(f"{path}: is damaged. Delete it, and run again.") from None

    def _score(self, cell: _Cell, threads: int | None) -> dict[str, Any]:
        source, target = self.embeddings(cell.source), self.embeddings(cell.target)
        files, measure = self.grid.dictionaries, self.grid.measure
        read = map(self._dictionary, self.grid.dictionaries_of(cell.pair))
        train, dev, test = split_dictionaries(read, source, target, files.rare_words, self.seed)
        few = few_pairs(train, source, target, files.few, self.seed)
        for name, pairs in {"seed": train, "few": few, "dev": dev, "test": test}.items():
            path = self.folder / "dictionaries" / f"{cell.pair}.{cell.source.tokens}.{name}.tsv"
            write_lines(path, map("\t".join, pairs))
        given = {"supervised": train, "semi-supervised": few, "unsupervised": []}[cell.method]
        mapping = lexicon.learn_map(source, target, cell.method, given, seed=self.seed, threads=threads)
        tuned = lexicon.tune_weight(mapping, dev, measure=measure, threads=threads) if dev else 1.0
        scores = lexicon.evaluate(mapping, test, [1.0, 0.0, tuned], measure=measure, seed=self.seed, threads=threads)
        return {
            "source_words": len(source),
            "target_words": len(target),
            "fit": asdict(mapping.fit),
            "scores": dict(zip(("vectors", "spelling", "tuned"), scores, strict=True)),
        }

    def _folder_of(self, corpus: _Corpus) -> Path:
        digest = self._digest([Path(self.grid.text[corpus.lang])], self.grid.embed)
        return self.folder / "embeddings" / f"{corpus.lang}.{corpus.tokens or 'all'}.{corpus.embedding}.{digest}"

    def _digest(self, files: Iterable[Path], *settings: object) -> str:
        inputs = list(map(self._checksum, files)), self.seed, self.encoding, settings
        return hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
