"""How the commands that answer line by line read, tokenise and use threads."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from smt._ext.tagger_atoms import number_pairs
from smt.corpus.files import is_standard_stream, read_batches
from smt.corpus.text import Text
from smt.text import Tokenizer
from smt.work import batched, ordered_map

_MERGED_BATCHES = 4


def answer_batches(
    answer: Callable[[list[str]], list[str]], path: Path | None, encoding: str, threads: int | None
) -> Iterator[list[str]]:
    """A stream is answered as it arrives. A file goes to threads, in long batches that share the work per word type."""
    batches = read_batches(path, encoding)
    if is_standard_stream(path) or not (path and path.is_file()):
        return map(answer, batches)
    merged = (list(chain.from_iterable(some)) for some in batched(batches, _MERGED_BATCHES))
    return ordered_map(answer, merged, threads, ahead=1)


def read_raw(lines: list[str], lang: str) -> Text:
    return Text.from_chunks(lines).expand_types(Tokenizer(lang).split_chunk)


def written(columns: Sequence[Text]) -> list[str]:
    """The lines of a text with these factors. Each distinct token is spelt once."""
    ids = columns[0].ids
    for column in columns[1:] or columns:
        ids, firsts = number_pairs(ids, column.ids)
    values = (column.vocabulary.spell(column.ids[firsts].tolist()) for column in columns)
    tokens = np.array(list(map("|".join, zip(*values, strict=True))), object)[ids].tolist()
    return [" ".join(tokens[start:end]) for start, end in pairwise(columns[0].offsets.tolist())]
