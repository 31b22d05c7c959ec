"""An experiment's file: which systems to compare, on which data."""

from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from smt.corpus.files import StrPath, read_lines, require_same_length
from smt.corpus.formats.kinds import format_named
from smt.errors import SmtError, nearest
from smt.experiment.config import SystemConfig
from smt.experiment.config_files import (
    BUNDLED,
    blamed_on,
    convert,
    locate,
    merged,
    read_toml,
    resolved,
    system_from,
)
from smt.experiment.lines import Corpus
from smt.experiment.parallel import read_texts
from smt.text import language_of

_SUFFIXES = [form + packing for form in ("", ".conllu") for packing in ("", ".gz", ".xz", ".bz2")]
_TAKEN_NAMES = ("src", "ref")


@dataclass(frozen=True)
class _Data:
    train: str = "train"
    dev: str = ""
    test: tuple[str, ...] = ("test",)


@dataclass(frozen=True)
class _File:
    systems: tuple[str, ...]
    src_lang: str = "en"
    tgt_lang: str = "ar"
    data: _Data = field(default_factory=_Data)
    all: dict[str, Any] = field(default_factory=dict)
    system: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class TestSet:
    """`documents` names the document of each line."""

    name: str
    corpus: Corpus
    documents: list[str] | None = None


@dataclass(frozen=True)
class Experiment:
    """The first system is the baseline that the others are tested against."""

    name: str
    systems: dict[str, SystemConfig]
    train: Corpus
    dev: Corpus | None
    tests: list[TestSet]


def load_experiment(config: StrPath, data: StrPath | None = None, encoding: str = "utf-8") -> Experiment:
    """Read an experiment's file and its data, which lie in the folder `data` or else beside the file."""
    path = locate(config, BUNDLED)
    settings = read_toml(path)
    with blamed_on(path):
        file = convert(_File, settings)
        systems = _systems(file, path.parent)
        _require_distinct([Path(name).name for name in file.data.test], "data.test")
    folder = Path(data or path.parent)
    languages = language_of(file.src_lang), language_of(file.tgt_lang)

    def corpus(name: str) -> Corpus:
        if format_named(name):
            return Corpus(*read_texts(folder / name, None, languages, encoding), *languages)
        source, target = (_find(folder / name, lang) for lang in languages)
        return Corpus(*read_texts(source, target, languages, encoding), *languages)

    def test_set(name: str) -> TestSet:
        texts, listing = corpus(name), folder / f"{name}.doc"
        if not len(texts.source):
            raise SmtError(f"{texts.source.name}: is empty. Give a test set with at least one line.")
        documents = read_lines(listing, encoding) if listing.is_file() else None
        if documents is not None:
            require_same_length({texts.source.name: texts.source, str(listing): documents})
        return TestSet(Path(name).name, texts, documents)

    dev = corpus(file.data.dev) if file.data.dev else None
    return Experiment(path.stem, systems, corpus(file.data.train), dev, [test_set(name) for name in file.data.test])


def _systems(file: _File, folder: Path) -> dict[str, SystemConfig]:
    """A listed name is a preset, a TOML file or a `[system.NAME]` with a base. `[all]` comes between the two."""
    names = [Path(listed).name.removesuffix(".toml") for listed in file.systems]
    _require_distinct(names, "systems")
    for name in file.system:
        if name not in names:
            raise SmtError(f"[system.{name}] is not among the systems. {nearest(name, names)}")
    systems = {}
    for name, listed in zip(names, file.systems, strict=True):
        if name.lower() in _TAKEN_NAMES or not name.strip("."):
            raise SmtError(f"A system cannot be called {name!r}, since {name}.sgm is taken. Choose another name.")
        own = {"base": listed} | merged(file.all, file.system.get(name, {}))
        with blamed_on(f"system {name}"):
            systems[name] = system_from(resolved(own, folder))
    return systems


def _require_distinct(names: list[str], setting: str) -> None:
    if not names or len({name.lower() for name in names}) < len(names):
        raise SmtError(f"{setting}: list at least one, and give each a name of its own.")


def _find(stem: Path, lang: str) -> Path:
    for suffix in _SUFFIXES:
        if (path := stem.with_name(f"{stem.name}.{lang}{suffix}")).is_file():
            return path
    raise SmtError(f"{stem}.{lang}: no such file, plain or compressed. Name the data's folder with --data.")


def demo_experiment() -> Experiment:
    """Surface against surface+POS on the model-written sample."""
    folder = Path(import_module("smt.corpora").__path__[0])

    def corpus(part: str) -> Corpus:
        sides = read_texts(folder / f"sample.{part}.tsv", None, ("en", "ar"))
        source, target = (replace(side, name=f"the sample's {part} set") for side in sides)
        return Corpus(source, target, "en", "ar")

    systems = _systems(_File(("surface", "pos")), BUNDLED)
    return Experiment("demo", systems, corpus("train"), corpus("dev"), [TestSet("sample", corpus("test"))])
