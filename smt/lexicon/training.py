"""Skip-gram embeddings of a text: fastText's, or with BPE pieces in the place of its n-grams."""

import io
from dataclasses import dataclass, replace
from importlib import import_module
from types import ModuleType

import numpy as np

from smt.arrays import Floats, Offsets, offsets_of
from smt.corpus.text import Text
from smt.corpus.vocabulary import UNKNOWN, Vocabulary
from smt.errors import SmtError, nearest
from smt.lexicon.embeddings import Embeddings
from smt.lexicon.skipgram import train_units
from smt.lexicon.subwords import Ngrams, Pieces, compose, ngram_buckets, sum_rows
from smt.work import Progress, silent

EMBEDDINGS = ("fasttext", "bpe")
_SHORTEST, _LONGEST, _BUCKETS = 3, 6, 2_000_000


@dataclass(frozen=True)
class EmbedSettings:
    """A word that occurs less than `min_count` times is unknown. `pieces` is the most that BPE makes."""

    dimensions: int = 300
    epochs: int = 5
    min_count: int = 5
    pieces: int = 20_000

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value < 1:
                raise SmtError(f"{name} is {value}. Give 1 or more.")


def extra(name: str) -> ModuleType:
    """A module of the `lexicon` extra."""
    try:
        return import_module(name)
    except ImportError:
        package = name.partition(".")[0]
        raise SmtError(f"This needs {package}. Install it with: pip install 'factored-smt[lexicon]'") from None


def embed(
    text: Text,
    method: str = "fasttext",
    settings: EmbedSettings | None = None,
    *,
    seed: int = 0,
    progress: Progress = silent,
) -> Embeddings:
    """Train on tokenised, lower-cased text. It runs on one thread, so that a seed always gives the same vectors."""
    if method not in EMBEDDINGS:
        raise SmtError(f"{method!r} is not a kind of embedding. {nearest(method, EMBEDDINGS)}")
    settings = settings or EmbedSettings()
    words = list(_frequent(text, settings.min_count))
    if len(words) < 2:
        raise SmtError(
            f"Fewer than two words occur {settings.min_count} times in the text. Give more text, or lower --min-count."
        )
    tokens = Vocabulary(words).lookup(text.vocabulary)[text.ids]
    offsets = text.offsets - np.searchsorted(np.flatnonzero(tokens == UNKNOWN), text.offsets)
    tokens = tokens[tokens != UNKNOWN]

    def train(units: Offsets, unit_offsets: Offsets, count: int) -> Floats:
        shape = count, settings.dimensions
        return train_units(tokens, offsets, units, unit_offsets, shape, settings.epochs, seed, progress)

    if method == "bpe":
        progress("Learning the pieces", 0, 0)
        untrained = Pieces(np.empty(0), _learn_pieces(text, settings.pieces))
        pieces = replace(untrained, vectors=train(*untrained.units_of(words)[:2], len(untrained.pieces)))
        return Embeddings.of(words, compose(pieces, words), pieces)

    buckets, owners = ngram_buckets(words, _SHORTEST, _LONGEST, _BUCKETS)
    trained, rows = np.unique(buckets, return_inverse=True)
    counts = np.bincount(owners, minlength=len(words))
    units = np.insert(rows, offsets_of(counts)[:-1], len(trained) + np.arange(len(words)))  # each word is a unit too
    unit_offsets = offsets_of(counts + 1)
    vectors = train(units, unit_offsets, len(trained) + len(words))
    ngrams = Ngrams(vectors[: len(trained)].astype(np.float16), trained, _SHORTEST, _LONGEST, _BUCKETS)
    return Embeddings.of(words, sum_rows(vectors, units, unit_offsets, counts + 1), ngrams)


def _frequent(text: Text, least: int) -> dict[str, int]:
    counts = text.counts()
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= least)]
    return dict(zip(text.vocabulary.spell(order.tolist()), counts[order].tolist(), strict=True))


def train_bpe(text: Text, most: int) -> bytes:
    """A SentencePiece model of the words of `text`."""
    counts, model = _frequent(text, 1), io.BytesIO()
    extra("sentencepiece").SentencePieceTrainer.train(
        sentence_iterator=(f"{word}\t{count}" for word, count in counts.items()),
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=max(most, len(set("".join(counts))) + 4),
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue()


def _learn_pieces(text: Text, most: int) -> Vocabulary:
    learnt = extra("sentencepiece").SentencePieceProcessor(model_proto=train_bpe(text, most))
    return Vocabulary(
        learnt.id_to_piece(i) for i in range(len(learnt)) if not learnt.is_control(i) and not learnt.is_unknown(i)
    )
