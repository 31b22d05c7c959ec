"""The taggers of stanza and nltk. Each library is imported when its tagger is made, and nothing is downloaded."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from threading import Lock
from typing import Any

import numpy as np

from smt.arrays import Ids
from smt.corpus.conllu import FACTORS, NONE, Word
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.factors.tagger import Tagger
from smt.text import normalize
from smt.work import batched, thread_count

_BATCH = 1000  # sentences
_LONGEST = 500  # a longer sentence is tagged in pieces, so that a neural model's memory stays bounded
_PENN_QUOTES = {"“": "``", "”": "''", "‘": "`"}


class _LibraryTagger(Tagger):
    """A tagger that reads lists of strings, for one thread at a time. A cluster's worker makes its own."""

    job_tokens = 1 << 15

    def __init__(self, *arguments: object) -> None:
        self._arguments, self._lock = arguments, Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    @abstractmethod
    def _tag(self, sentences: list[list[str]], factors: Sequence[str], threads: int) -> Iterator[Word]:
        """The analysis of each word of `sentences`, none of which is empty."""

    def _respell(self, word: str) -> str:
        return "_".join(normalize(word).split()) or "_"

    def analyse(
        self, text: Text, places: Ids, factors: Sequence[str], *, threads: int | None
    ) -> tuple[Ids, list[Word]]:
        sentences = text.map_types(self._respell).sentences()
        pieces = (words[at : at + _LONGEST] for words in sentences for at in range(0, len(words), _LONGEST))
        numbers: dict[Word, int] = {}
        ids: list[int] = []
        with self._lock:
            for batch in batched(pieces, _BATCH):
                words = self._tag(batch, factors, thread_count(threads))
                ids += (numbers.setdefault(word, len(numbers)) for word in words)
        return np.array(ids, np.int32), list(numbers)


class StanzaTagger(_LibraryTagger):
    """Stanza splits no token that is given to it whole, so `splitter` takes the clitics off first."""

    def __init__(self, lang: str, splitter: Tagger | None) -> None:
        super().__init__(lang, splitter)
        try:
            import stanza
        except ImportError:
            raise _not_installed("stanza") from None
        self.penn, self._splitter = lang == "en", splitter
        try:
            self._pipeline = stanza.Pipeline(
                lang, processors="tokenize,pos,lemma", tokenize_pretokenized=True, download_method=None, verbose=False
            )
        except (FileNotFoundError, ValueError) as error:
            raise SmtError(
                f"Stanza has no tagger and lemmatiser for {lang!r} on this machine ({type(error).__name__}). Get them "
                f"""with: python -c "import stanza; stanza.download('{lang}', processors='tokenize,pos,lemma')\""""
            ) from None

    @property
    def factors(self) -> tuple[str, ...]:
        return FACTORS

    def split(self, text: Text, *, threads: int | None = None) -> tuple[Ids, Text]:
        return self._splitter.split(text, threads=threads) if self._splitter else super().split(text)

    def _tag(self, sentences: list[list[str]], factors: Sequence[str], threads: int) -> Iterator[Word]:
        import torch

        torch.set_num_threads(threads)
        processors = "tokenize,pos,lemma" if "lemma" in factors else "tokenize,pos"
        for word in self._pipeline(sentences, processors=processors).iter_words():
            lemma = normalize(word.lemma or "") or NONE
            yield Word(word.text, lemma, word.upos or NONE, word.xpos or NONE, word.feats or NONE)


class NltkTagger(_LibraryTagger):
    """The averaged perceptron for English. It is pure Python, and so uses one thread."""

    penn = True

    def __init__(self, lang: str) -> None:
        super().__init__(lang)
        if lang != "en":
            raise SmtError(f"The nltk tagger is for English, not {lang!r}. Use builtin, stanza or one that you train.")
        try:
            from nltk.tag import PerceptronTagger
        except ImportError:
            raise _not_installed("nltk") from None
        try:
            self._tagger = PerceptronTagger()
        except LookupError:
            raise SmtError(
                "The model of the nltk tagger is not on this machine. "
                "Get it with: python -m nltk.downloader averaged_perceptron_tagger_eng"
            ) from None

    @property
    def factors(self) -> tuple[str, ...]:
        return ("pos",)

    def _respell(self, word: str) -> str:
        return _PENN_QUOTES.get(word) or super()._respell(word)

    def _tag(self, sentences: list[list[str]], factors: Sequence[str], threads: int) -> Iterator[Word]:
        return (Word(form, xpos=tag) for sentence in sentences for form, tag in self._tagger.tag(sentence))


def _not_installed(library: str) -> SmtError:
    return SmtError(f"The {library} tagger needs that library. Install it with: pip install 'factored-smt[{library}]'")
