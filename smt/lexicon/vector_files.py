"""Users' own vectors: fastText's .bin files, and text files such as its .vec."""

from pathlib import Path

import numpy as np

from smt.arrays import Array
from smt.corpus.files import StrPath, display_name, stream_lines
from smt.errors import SmtError
from smt.lexicon.embeddings import Embeddings, fold, load_embeddings
from smt.lexicon.subwords import Ngrams
from smt.lexicon.training import extra


def read_embeddings(path: StrPath, max_words: int | None = None, encoding: str = "utf-8") -> Embeddings:
    """A stored folder, or the first words of a .bin or a text file. Of words that fold alike, the first is kept."""
    if Path(path).is_dir():
        return load_embeddings(path)
    is_binary = ".bin" in [suffix.lower() for suffix in Path(path).suffixes[-2:]]
    words, vectors, ngrams = (
        _read_binary(path, encoding) if is_binary else (*_read_text(path, max_words, encoding), None)
    )
    first_rows: dict[str, int] = {}
    for row, word in enumerate(map(fold, words[:max_words])):
        first_rows.setdefault(word, row)
    return Embeddings.of(list(first_rows), vectors[list(first_rows.values())], ngrams)


def _read_binary(path: StrPath, encoding: str) -> tuple[list[str], Array, Ngrams | None]:
    fasttext = extra("gensim.models.fasttext")
    try:
        model = fasttext.load_facebook_vectors(str(Path(path).absolute()), encoding)
    except MemoryError:
        raise
    except Exception as error:  # gensim reports a damaged file in many ways
        reason = getattr(error, "strerror", None) or str(error)[:80] or type(error).__name__
        raise SmtError(
            f"{path}: cannot be read as a fastText model ({reason}). Give a whole .bin file of skipgram or cbow."
        ) from None
    if not model.bucket or model.max_n < model.min_n:
        return model.index_to_key, model.vectors, None
    ngrams = Ngrams(
        model.vectors_ngrams, np.arange(model.bucket), int(model.min_n), int(model.max_n), int(model.bucket)
    )
    return model.index_to_key, model.vectors, ngrams


def _read_text(path: StrPath, max_words: int | None, encoding: str) -> tuple[list[str], Array]:
    name, words, rows = display_name(path), [], []
    promised = width = None
    for number, line in enumerate(stream_lines(path, encoding), 1):
        if not line.strip():
            continue
        word, _, rest = line.replace("\t", " ").partition(" ")
        values = rest.split()
        if width is None and len(values) == 1 and word.isdecimal() and values[0].isdecimal():
            promised, width = int(word), int(values[0])
            continue
        width = width or len(values)
        try:
            row = np.array(values, np.float32)
        except ValueError:
            row = np.empty(0, np.float32)
        if not width or len(row) != width or not np.isfinite(row).all():
            raise SmtError(
                f"{name}, line {number}: should be a word and {width or 'its'} numbers. "
                "Give a whole file of vectors, or a folder that `smt lexicon embed` wrote."
            )
        words.append(word)
        rows.append(row)
        if len(rows) == max_words:
            return words, np.stack(rows)
    if not rows or promised not in (None, len(rows)):
        header = "" if promised is None else f", though line 1 announces {promised}"
        raise SmtError(
            f"{name}: has {len(rows)} vectors{header}. Give the whole file, or correct or remove its header."
        )
    return words, np.stack(rows)
