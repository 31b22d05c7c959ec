"""Reads TOML files and presets into settings, and says what is wrong with them."""

import dataclasses
import tomllib
import typing
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from pydantic import TypeAdapter, ValidationError

from smt.corpus.files import StrPath, read_lines
from smt.errors import SmtError, nearest
from smt.experiment.config import SystemConfig

T = TypeVar("T")
Settings: TypeAlias = Mapping[str, Any]

BUNDLED = Path(import_module("smt.configs").__path__[0])
_TABLE_GROUPS = ("translation", "generation", "reordering", "lm", "operations", "sparse")
_TAGGER_NAMES = ("builtin", "stanza", "nltk")


def locate(name: StrPath, bundled: Path, folder: Path = Path()) -> Path:
    """The file that `name` stands for: one of the `bundled` ones by its stem, or a path from `folder`."""
    known = {path.stem: path for path in sorted(bundled.glob("*.toml"))}
    path = known.get(str(name).lower(), folder / name)
    if not path.is_file():
        raise SmtError(f"{name}: is neither a file nor a bundled configuration. {nearest(Path(name).stem, known)}")
    return path


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads("\n".join(read_lines(path)))
    except tomllib.TOMLDecodeError as error:
        raise SmtError(f"{path}: {error}. Correct the TOML there.") from None


@contextmanager
def blamed_on(origin: object) -> Iterator[None]:
    """Begin any message with the file whose settings caused it."""
    try:
        yield
    except SmtError as error:
        raise SmtError(f"{origin}: {error}") from None


def merged(base: Settings, changes: Settings) -> dict[str, Any]:
    """`base` with `changes`, table by table. Anything but a table is replaced whole."""
    result = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        result[key] = merged(base[key], value) if both_tables else value
    return result


def resolved(settings: Settings, folder: Path, visited: Sequence[Path] = ()) -> dict[str, Any]:
    """A system's settings on top of those of its `base`. Paths in them start at `folder`."""
    own = dict(settings)
    for side in ("source", "target"):
        tagger = own[side].get("tagger") if isinstance(own.get(side), Mapping) else None
        if isinstance(tagger, str):
            own[side] = {
                **own[side],
                "tagger": tagger.lower() if tagger.lower() in _TAGGER_NAMES else str(folder / tagger),
            }
    if isinstance(own.get("weights"), Mapping):
        own["weights"] = dict(_by_dotted_name(own["weights"]))
    if "base" not in own:
        return own
    path = locate(str(own.pop("base")), BUNDLED / "systems", folder).resolve()
    if path in visited:
        raise SmtError(f"{path}: is its own base. Let the chain of bases end at a preset.")
    return merged(resolved(read_toml(path), path.parent, [*visited, path]), own)


def _by_dotted_name(table: Settings, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads the key lm.pos as a table in a table, but it is one feature's name."""
    for key, value in table.items():
        yield from _by_dotted_name(value, f"{prefix}{key}.") if isinstance(value, Mapping) else [(prefix + key, value)]


def system_from(settings: Settings) -> SystemConfig:
    """Resolved settings as a SystemConfig. A named table that is set to false is left out, with its weights."""
    groups = {
        group: {name: table for name, table in settings[group].items() if table is not False}
        for group in _TABLE_GROUPS
        if isinstance(settings.get(group), Mapping)
    }
    if isinstance(weights := settings.get("weights"), Mapping):
        off = {f"{group}.{name}" for group, kept in groups.items() for name in settings[group] if name not in kept}
        groups["weights"] = {name: values for name, values in weights.items() if name not in off}
    return convert(SystemConfig, {**settings, **groups})


def load_system(system: StrPath | Settings) -> SystemConfig:
    """A preset by name, a TOML file, or a mapping like one."""
    settings = resolved(system if isinstance(system, Mapping) else {"base": system}, Path())
    with blamed_on(origin_of(system)):
        return system_from(settings)


def origin_of(system: StrPath | Settings) -> str:
    return "The system's settings" if isinstance(system, Mapping) else str(system)


def convert(kind: type[T], settings: Settings) -> T:
    """TOML's values as the dataclass `kind`, or an error that names the setting and the nearest valid name."""
    try:
        return TypeAdapter(kind).validate_python(settings, extra="forbid")
    except ValidationError as errors:
        # A misspelt key is reported before the missing one that it causes.
        error = min(errors.errors(), key=lambda error: error["type"] == "missing")
        place = error["loc"]
        setting = ".".join(str(key + 1 if isinstance(key, int) else key) for key in place)
        if error["type"] == "unexpected_keyword_argument":
            valid = [field.name for field in dataclasses.fields(_type_at(kind, place[:-1]))]
            raise SmtError(f"{setting} is not a setting. {nearest(str(place[-1]), valid)}") from None
        if error["type"] == "literal_error":
            valid = list(map(str, typing.get_args(_type_at(kind, place))))
            raise SmtError(f"{setting} cannot be {error['input']!r}. {nearest(str(error['input']), valid)}") from None
        problem = error["msg"].replace("valid tuple", "list").replace("a dictionary or an instance", "a table")
        raise SmtError(f"{setting}: {problem}. Correct it as docs/configuration.md describes.") from None


def _type_at(kind: Any, place: Sequence[str | int]) -> Any:
    for key in place:
        if dataclasses.is_dataclass(kind):
            kind = typing.get_type_hints(kind)[str(key)]
        else:
            kind = typing.get_args(kind)[1 if typing.get_origin(kind) is dict else 0]
    return kind
