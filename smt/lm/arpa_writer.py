"""Writing ARPA files."""

import numpy as np

from smt._ext.ngram_arpa import format_entries
from smt._ext.ngram_query import UNKNOWN
from smt.arrays import offsets_of
from smt.corpus.files import StrPath, open_output
from smt.corpus.text import split_tokens
from smt.corpus.vocabulary import Vocabulary
from smt.errors import SmtError
from smt.lm.index import list_ngrams
from smt.lm.model import LanguageModel
from smt.lm.spelling import RESERVED, spell

_BATCH = 1 << 15


def write_arpa(path: StrPath | None, model: LanguageModel, vocabulary: Vocabulary) -> None:
    """Write `model`, whose word ids are those of `vocabulary`. None or "-" is standard output."""
    spellings = [spelling.encode() for spelling in _spellings(model, vocabulary)]
    letters, offsets = b"".join(spellings), offsets_of([len(spelling) for spelling in spellings])
    orders = list(list_ngrams(model))
    counts = "".join(f"ngram {n}={len(tokens)}\n" for n, (tokens, _, _) in enumerate(orders, 1))
    with open_output(path) as file:
        file.write(f"\\data\\\n{counts}".encode())
        for n, (tokens, scores, backoffs) in enumerate(orders, 1):
            file.write(f"\n\\{n}-grams:\n".encode())
            for start in range(0, len(tokens), _BATCH):
                rows = slice(start, start + _BATCH)
                written_backoffs = backoffs[rows] if n < model.order else None
                file.write(format_entries(tokens[rows], scores[rows], written_backoffs, letters, offsets))
        file.write(b"\n\\end\\\n")


def _spellings(model: LanguageModel, vocabulary: Vocabulary) -> list[str]:
    """How each token is written."""
    if len(vocabulary) < len(model.tokens):
        raise SmtError("The vocabulary lacks words of the language model. Give the one that it was built with.")
    spellings = {token: spelling for spelling, token in RESERVED.items()}
    words = vocabulary.words
    for number in np.flatnonzero(model.tokens != UNKNOWN).tolist():
        if split_tokens(words[number]) != [words[number]]:
            raise SmtError(f"An ARPA file cannot hold the word {words[number]!r}. Use words without blanks.")
        spellings[int(model.tokens[number])] = spell(words[number])
    return [spellings[token] for token in range(len(model.unigrams))]
