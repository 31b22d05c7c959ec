"""Reading a text table: blocks of lines are parsed on threads and joined in order."""

import codecs
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from smt._ext.phrase_numbering import RunPool
from smt._ext.table_text_read import Block, Malformed
from smt.arrays import Array, Ids, offsets_of
from smt.corpus.files import StrPath, display_name, read_blocks
from smt.corpus.vocabulary import Vocabulary
from smt.errors import SmtError
from smt.phrases.build import EntryList
from smt.phrases.table import LONGEST_PHRASE, PhraseTable
from smt.work import ordered_map

_FORMS = {
    "phrases": "SOURCE ||| TARGET ||| SCORES ||| LINKS",
    "fe": "SOURCE ||| TARGET ||| SCORES",
    "f": "SOURCE ||| SCORES",
    "generation": "INPUT OUTPUT SCORES",
}
_FAULTS = {
    "fields": "{text} lacks a field. Each line is {form}.",
    "source": "{text} has no source phrase. Each line is {form}.",
    "length": f"{{text}} has a phrase of over {LONGEST_PHRASE} words. Remove the line.",
    "factors": "{text} has the wrong number of factors. Source words need {source} and target words {target}, "
    'joined by "|"; check input-factor and output-factor.',
    "scores": "{text} is not {columns} scores. Each line is {form}; check num-features and the model's type.",
    "probability": "{text} is not a probability. Each line is {form}, with scores of 0 or more, not logarithms.",
    "link": "{text} is not a link within this pair. Write each as i-j, source and target position from 0.",
    "sparse": "sparse scores such as {text} are not supported. Make the table without them, and tune again.",
    "property": "the phrase property {text} is not supported. Use the table as it was before that was added.",
}


def read_table(
    path: StrPath,
    layout: str,
    source: Sequence[Vocabulary],
    target: Sequence[Vocabulary],
    columns: int,
    threads: int | None,
) -> PhraseTable:
    """The table in `path`, whose lines have one of the layouts of _FORMS. The vocabularies grow only if it is sound."""

    def parse(numbered: tuple[int, bytes]) -> Block:
        first_line, text = numbered
        _require_utf8(path, first_line, text)
        try:
            return Block(text, layout, len(source), len(target), columns)
        except Malformed as error:
            line, fault, culprit = error.args
            shown = repr(culprit.decode().strip()[:80])
            details = {"form": _FORMS[layout], "source": len(source), "target": len(target), "columns": columns}
            message = _FAULTS[fault].format(text=shown, **details)
            raise SmtError(f"{display_name(path)}, line {first_line + line}: {message}") from None

    joined = _Joined()
    for block in ordered_map(parse, _whole_lines(path), threads):
        joined.add(block)
    return joined.entries(source, target, columns, oriented=layout in ("fe", "f")).indexed()


def _whole_lines(path: StrPath) -> Iterator[tuple[int, bytes]]:
    """Blocks, at least one, that end where a line does, each with the number of its first line."""
    line = 1
    pending: list[bytes] = []
    for number, block in enumerate(read_blocks(path)):
        lines, newline, rest = (block if number else block.removeprefix(codecs.BOM_UTF8)).rpartition(b"\n")
        if newline:
            yield line, b"".join([*pending, lines])
            line += lines.count(b"\n") + 1
            pending.clear()
        pending.append(rest)
    yield line, b"".join(pending)


def _require_utf8(path: StrPath, first_line: int, text: bytes) -> None:
    try:
        text.decode()
        fault = text.find(b"\0")
    except UnicodeDecodeError as error:
        fault = error.start
    if fault >= 0:
        line = first_line + text.count(b"\n", 0, fault)
        raise SmtError(f"{display_name(path)}, line {line}: this is not UTF-8 text. Give a text table, saved as UTF-8.")


class _Joined:
    """The arrays of many blocks, renumbered into common pools."""

    def __init__(self) -> None:
        self._pools: defaultdict[str, RunPool] = defaultdict(RunPool)
        self._parts: defaultdict[str, list[Array]] = defaultdict(list)

    def add(self, block: Block) -> None:
        pools = {
            "source_words": block.source_pool,
            "target_words": block.target_pool,
            "link_sets": block.link_pool,
            "orientation_sets": block.orientation_pool,
        }
        for name, array in block.arrays().items():
            numbered = self._pools[name].absorb(*pools[name].arrays()).take(array) if name in pools else array
            self._parts[name].append(numbered)

    def entries(
        self, source: Sequence[Vocabulary], target: Sequence[Vocabulary], columns: int, oriented: bool
    ) -> EntryList:
        lengths = self._take("target_lengths")
        links, link_offsets = self._pools["link_sets"].arrays()
        orientations = self._pools["orientation_sets"].arrays()[0].view(np.float32)
        return EntryList(
            source_words=self._words("source_words", source),
            source_offsets=offsets_of(self._take("source_lengths")),
            source=np.cumsum(self._take("new_source"), dtype=np.int64) - 1,
            target_words=self._words("target_words", target),
            target_start=offsets_of(lengths)[:-1],
            target_length=lengths,
            scores=self._take("scores").reshape(len(lengths), 0 if oriented else columns),
            link_set=self._take("link_sets"),
            link_offsets=link_offsets // 2,
            links=links.reshape(-1, 2),
            orientation_set=self._take("orientation_sets"),
            orientations=orientations.reshape((-1, columns) if oriented else (0, 0)),
        )

    def _take(self, name: str) -> Array:
        return np.concatenate(self._parts.pop(name))

    def _words(self, name: str, vocabularies: Sequence[Vocabulary]) -> Ids:
        """(factors, words) The ids of one side's words."""
        data, offsets = self._pools[name].arrays()
        text = data.tobytes()
        spelt = [text[start:end].decode() for start, end in pairwise(offsets.tolist())]
        words = [word.split("|", len(vocabularies) - 1) for word in spelt]
        types = [vocabulary.add(word[factor] for word in words) for factor, vocabulary in enumerate(vocabularies)]
        return np.stack(types).take(self._take(name), axis=1)
