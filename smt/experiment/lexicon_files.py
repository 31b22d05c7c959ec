"""The lexicon tools' inputs, with words spelt as the translation pipeline spells them."""

from smt.corpus.files import StrPath, display_name, read_lines
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.experiment.lines import Lines
from smt.experiment.reader import Reader
from smt.lexicon.embeddings import fold


def read_text(path: StrPath | None, lang: str, encoding: str = "utf-8") -> Text:
    """Raw text as whole, lower-cased words."""
    return Reader(lang).words(Lines(read_lines(path, encoding), display_name(path))).surface


def read_dictionary(path: StrPath, encoding: str = "utf-8") -> list[tuple[str, str]]:
    """The distinct pairs of a file with a word and a translation on each line, parted by a tab or else by spaces."""
    pairs = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        cells = [cell.strip() for cell in line.strip().split("\t" if "\t" in line.strip() else None)]
        if len(cells) == 2:
            pairs.append((fold(cells[0]), fold(cells[1])))
        elif cells:
            raise SmtError(f"{display_name(path)}, line {number}: write a word, one tab, and its translation.")
    if not pairs:
        raise SmtError(f"{display_name(path)}: has no pairs. Write a word, a tab and its translation on each line.")
    return list(dict.fromkeys(pairs))
