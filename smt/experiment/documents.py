"""A file to translate: its segments as they arrive, and the same kind of file made of their translations."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from smt.corpus.files import StrPath
from smt.corpus.formats.kinds import Format, format_named, format_opening
from smt.corpus.formats.pairs import Languages, Stream
from smt.errors import SmtError
from smt.experiment.lines import Lines, is_conllu
from smt.metrics.sgml import SgmlSet, could_be_sgml, is_sgml, read_sgml

if TYPE_CHECKING:
    from smt.corpus.formats.forms import Form

_BATCH = 2000  # lines that are answered at once, however many have arrived


class Document:
    """Plain text is answered as it arrives. SGML and CoNLL-U are read whole, and XLIFF and PO are forms to fill."""

    def __init__(self, path: StrPath | None, encoding: str = "utf-8") -> None:
        start, self._stream = Stream.open(path, encoding).peek()
        self._name = self._stream.name
        self._format = format_opening(start) or format_named(path)
        self._sgml: SgmlSet | None = None
        self._texts: Iterable[Lines]
        if self._format in (Format.TMX, Format.ZIP):
            raise SmtError(
                f"{self._name}: a {self._format.upper()} file is for training. Give text, SGML, XLIFF or PO."
            )
        if self.is_form:
            return
        if path is not None and is_conllu(path):
            self._texts = [Lines.of(path, self._name, encoding)]
            return
        arriving, head = self._stream.batches(), []
        for lines in arriving:
            head += lines
            if not could_be_sgml(head):
                break
        if is_sgml(head):
            self._sgml = read_sgml([*head, *chain.from_iterable(arriving)], self._name)
            self._texts = [Lines(self._sgml.segments(), self._name)]
        else:
            self._texts = (Lines(lines, self._name) for lines in chain([head], arriving))

    @property
    def is_form(self) -> bool:
        return self._format in (Format.XLIFF, Format.PO)

    def form(self, languages: Languages) -> "Form":
        from smt.corpus.formats.po import PoForm
        from smt.corpus.formats.xliff import XliffForm

        return (PoForm if self._format == Format.PO else XliffForm)(self._stream, languages)

    def batches(self) -> Iterator[Lines]:
        if self.is_form:
            raise SmtError(f"{self._name}: is XLIFF or PO, which only a plain `smt translate` fills. Give text here.")
        count = 0
        for text in self._texts:
            for start in range(0, len(text), _BATCH):
                yield replace(text, lines=text.lines[start : start + _BATCH], first_line=count + start + 1)
            count += len(text)

    def filled(self, translations: Iterable[list[str]], source_lang: str, target_lang: str) -> Iterable[Iterable[str]]:
        """The output's lines, in batches, given the translations of each of `batches`."""
        if self._sgml is None:
            return translations
        segments = list(chain.from_iterable(translations))
        return [self._sgml.translated(segments, src_lang=source_lang, tgt_lang=target_lang).to_lines()]
