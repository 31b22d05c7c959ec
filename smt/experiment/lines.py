"""Users' text before it is tokenised."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from smt.arrays import Offsets
from smt.corpus.cleaning import look_swapped
from smt.corpus.files import StrPath, display_name, require_same_length, stream_lines
from smt.corpus.formats.kinds import plain_name
from smt.corpus.packed import PackedLines
from smt.errors import SmtError

SEPARATOR = "|"


@dataclass(frozen=True)
class Lines:
    """Text, and what messages call it. `factors` names the columns of text that a CoNLL-U file gave."""

    lines: Sequence[str]
    name: str
    factors: tuple[str, ...] = ()
    first_line: int = 1

    def __len__(self) -> int:
        return len(self.lines)

    @classmethod
    def of(cls, text: StrPath | Iterable[str], name: str, encoding: str = "utf-8") -> "Lines":
        """The lines of a file, or those given, which are then called `name`."""
        if isinstance(text, Iterable) and not isinstance(text, str):
            return cls(PackedLines.of(text) if isinstance(text, Iterator) else list(text), name)
        if not is_conllu(text):
            return cls(PackedLines.of(stream_lines(text, encoding)), display_name(text))
        from smt.corpus.conllu import read_factored

        texts = read_factored(text, encoding)
        sentences = zip(*(factor.sentences() for factor in texts.values()), strict=True)
        lines = (" ".join(map(SEPARATOR.join, zip(*factors, strict=True))) for factors in sentences)
        return cls(PackedLines.of(lines), str(text), tuple(texts))


def is_conllu(path: StrPath | None) -> bool:
    return path is not None and plain_name(path).suffix.lower() == ".conllu"


@dataclass(frozen=True)
class Corpus:
    """Two texts that answer each other line by line, in the languages that they should be in."""

    source: Lines
    target: Lines
    source_lang: str
    target_lang: str

    def __post_init__(self) -> None:
        require_same_length({self.source.name: self.source, self.target.name: self.target})
        if look_swapped(self.source.lines, self.target.lines, self.source_lang, self.target_lang):
            raise SmtError(
                f"The files look swapped: {self.source.name} should be in {self.source_lang} and {self.target.name} "
                f"in {self.target_lang}. Exchange them or, to translate the other way, give "
                f"--src-lang {self.target_lang} --tgt-lang {self.source_lang}."
            )

    @property
    def sides(self) -> tuple[Lines, Lines]:
        return self.source, self.target

    @property
    def languages(self) -> tuple[str, str]:
        return self.source_lang, self.target_lang

    def select(self, rows: Offsets) -> "Corpus":
        source, target = (replace(s, lines=PackedLines.of(s.lines).select(rows)) for s in self.sides)
        return replace(self, source=source, target=target)
