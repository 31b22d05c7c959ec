"""A lexicon grid's file: which embeddings and maps to compare, on which data."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from smt.corpus.files import StrPath
from smt.errors import SmtError, nearest
from smt.experiment.config_files import BUNDLED, blamed_on, convert, locate, read_toml
from smt.lexicon import EmbedSettings


@dataclass(frozen=True)
class Size:
    """One setting of the source corpus.

    Attributes:
        tokens: How far it is sampled down.
        pairs: Directions such as "en-ar".
    """

    tokens: int
    pairs: tuple[str, ...]
    embeddings: tuple[Literal["fasttext", "bpe"], ...] = ("fasttext", "bpe")
    methods: tuple[Literal["supervised", "semi-supervised", "unsupervised"], ...] = (
        "supervised",
        "semi-supervised",
        "unsupervised",
    )


@dataclass(frozen=True)
class Dictionaries:
    """Paths in which {pair} stands for the direction.

    Attributes:
        rare: Supplies unknown words, `rare_words` each for the dev set and the test set.
        few: How many of the seed's pairs the semi-supervised method gets.
    """

    seed: str
    test: str
    rare: str
    rare_words: int = 1000
    few: int = 25


@dataclass(frozen=True)
class Grid:
    """`text` has each language's corpus, and `size` the settings by name."""

    text: dict[str, str]
    dictionaries: Dictionaries
    size: dict[str, Size]
    measure: Literal["csls", "cosine"] = "csls"
    embed: EmbedSettings = field(default_factory=EmbedSettings)

    def __post_init__(self) -> None:
        for name, count in ("rare_words", self.dictionaries.rare_words), ("few", self.dictionaries.few):
            if count < 1:
                raise SmtError(f"dictionaries.{name} is {count}. Give 1 or more.")
        pairs = [f"{source}-{target}" for source in self.text for target in self.text if source != target]
        if not all(lang.isalpha() for lang in self.text):
            raise SmtError("text: name each language by its letters alone, such as en.")
        for name, size in self.size.items():
            if size.tokens < 1:
                raise SmtError(f"size.{name}.tokens is {size.tokens}. Give 1 or more.")
            for pair in size.pairs:
                if pair not in pairs:
                    raise SmtError(f"size.{name}.pairs: [text] has no languages for {pair!r}. {nearest(pair, pairs)}")

    def dictionaries_of(self, pair: str) -> list[Path]:
        """The seed, test and rare files."""
        files = self.dictionaries
        return [Path(path.replace("{pair}", pair)) for path in (files.seed, files.test, files.rare)]


def load_grid(config: StrPath, data: StrPath | None = None) -> Grid:
    """Read a grid's file, whose paths start at the folder `data` or else at its own."""
    path = locate(config, BUNDLED)
    settings, folder = read_toml(path), Path(data or path.parent)
    with blamed_on(path):
        grid = convert(Grid, settings)
    files = grid.dictionaries
    files = replace(files, seed=str(folder / files.seed), test=str(folder / files.test), rare=str(folder / files.rare))
    grid = replace(grid, text={lang: str(folder / name) for lang, name in grid.text.items()}, dictionaries=files)
    for pair in (pair for size in grid.size.values() for pair in size.pairs):
        for needed in (*(Path(grid.text[lang]) for lang in pair.split("-")), *grid.dictionaries_of(pair)):
            if not needed.is_file():
                raise SmtError(f"{needed}: no such file. Name the data's folder with --data.")
    return grid
