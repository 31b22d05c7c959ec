"""A folder of memory-mapped arrays with a manifest: how models, taggers and aligners are stored.

Each array is an .npy file followed by the CRC-32 of its data. Opening compares each file's size and that stamp with
the manifest, so a truncated or swapped file is found without reading it. docs/model-format.md has the layout.
"""

import json
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from smt.arrays import Array, base_of
from smt.corpus.files import StrPath, open_output, temporary_beside, unwritable
from smt.errors import SmtError

FORMAT = 1
MANIFEST = "manifest.json"
_ARRAY_FILES = f"*.*.{'[0-9a-f]' * 8}.npy"
_SMALL = 4096  # bytes of an array that opening checks in full, since it reads a page anyway
_FAULTS = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)
_RESTORE = "Restore it from a copy, or train again."
_UPGRADE = "Upgrade factored-smt to open it."


@dataclass(frozen=True)
class Component:
    """One stored part: its arrays, and settings that JSON can hold."""

    kind: str
    version: int
    arrays: Mapping[str, Array] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    origin: str = MANIFEST

    def expect(self, kind: str, version: int) -> "Component":
        """This component, if a reader of `kind` that knows versions up to `version` can open it."""
        if self.kind != kind:
            raise SmtError(f"{self.origin}: found a {self.kind} where a {kind} should be. {_RESTORE}")
        if self.version > version:
            raise SmtError(f"{self.origin}: its {kind} has version {self.version}, newer than {version}. {_UPGRADE}")
        return self


@contextmanager
def described_by(folder: StrPath) -> Iterator[None]:
    """Blame the manifest of `folder` for whatever is missing or ill-typed while its contents are unpacked."""
    try:
        yield
    except _FAULTS as error:
        _require_whole_arrays(folder)
        raise SmtError(f"{Path(folder, MANIFEST)}: damaged ({type(error).__name__}: {error}). {_RESTORE}") from None


@contextmanager
def stored_in(folder: StrPath | None) -> Iterator[None]:
    """If using what `folder` holds fails, read it in full, and blame any file that has changed since it was written.

    A failure with every file whole is a fault of the program, and is left to show as one.
    """
    try:
        yield
    except (*_FAULTS, MemoryError):
        if folder is not None:
            _require_whole_arrays(folder)
            with suppress(OSError, *_FAULTS):
                manifest = json.loads(Path(folder, MANIFEST).read_bytes())
                if manifest["crc32"] != _manifest_stamp(manifest):
                    raise SmtError(f"{Path(folder, MANIFEST)}: damaged, or edited wrongly. {_RESTORE}") from None
        raise


def _require_whole_arrays(folder: StrPath) -> None:
    for path in sorted(Path(folder).glob(_ARRAY_FILES)):
        with suppress(OSError, *_FAULTS):
            if _stamp(np.load(path, mmap_mode="r", allow_pickle=False)) != path.suffixes[-2][1:]:
                raise SmtError(f"{path}: damaged, as its checksum shows. {_RESTORE}") from None


def _stamp(array: Array) -> str:
    return f"{zlib.crc32(array.reshape(-1).view(np.uint8).data):08x}"


def _manifest_stamp(manifest: Mapping[str, Any]) -> str:
    return f"{zlib.crc32(json.dumps(manifest['components']).encode()):08x}"


def require_replaceable(folder: StrPath, kind: str) -> None:
    """Refuse a destination that is not new, empty or an earlier folder of this kind."""
    path = Path(folder)
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    try:
        _read_manifest(folder, kind)
    except SmtError:
        raise SmtError(
            f"{folder}: exists and is not a {kind}, so it is left alone. Choose a new or empty folder."
        ) from None


def save_folder(folder: StrPath, kind: str, components: Mapping[str, Component]) -> None:
    """Store `components`. An earlier folder stays whole until the new manifest takes the old one's place."""
    require_replaceable(folder, kind)
    final = Path(folder).resolve()
    staged = temporary_beside(final)
    try:
        staged.mkdir(parents=True)
        described = {name: _write_component(staged, final, name, component) for name, component in components.items()}
        _write_manifest(staged, {"kind": kind, "format": FORMAT, "components": described})
        _move_in(staged, final)
    except OSError as error:
        raise unwritable(folder, error) from None
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def update_settings(folder: StrPath, kind: str, name: str, settings: Mapping[str, Any]) -> None:
    """Replace the settings of one component, and leave every array as it is."""
    manifest = _read_manifest(folder, kind)
    manifest["components"][name]["settings"] = settings
    _write_manifest(Path(folder), manifest)


def load_folder(folder: StrPath, kind: str) -> dict[str, Component]:
    """The components of a stored folder, with read-only arrays mapped from disk."""
    manifest = _read_manifest(folder, kind)
    origin = str(Path(folder, MANIFEST))
    with described_by(folder):
        return {
            name: Component(
                entry["kind"],
                int(entry["version"]),
                {key: _map_array(Path(folder), array) for key, array in entry["arrays"].items()},
                entry["settings"],
                origin,
            )
            for name, entry in manifest["components"].items()
        }


def _write_component(folder: Path, final: Path, name: str, component: Component) -> dict[str, Any]:
    arrays = {}
    for key, values in component.arrays.items():
        array = np.ascontiguousarray(values)
        stamp = _stamp(array)
        # The stamp in the name lets a new model's files lie beside an old one's until the manifest changes.
        path = folder / f"{name}.{key}.{stamp}.npy"
        if not _link_unchanged(array, final / path.name, path):
            with path.open("wb") as file:
                np.save(file, array, allow_pickle=False)
                file.write(stamp.encode())
        arrays[key] = {
            "file": path.name,
            "dtype": array.dtype.str,
            "shape": list(array.shape),
            "bytes": path.stat().st_size,
            "crc32": stamp,
        }
    return {"kind": component.kind, "version": component.version, "settings": component.settings, "arrays": arrays}


def _link_unchanged(array: Array, earlier: Path, path: Path) -> bool:
    """If `array` is all that the `earlier` file holds, give that file a second name, which saves writing it."""
    whole = base_of(array)
    if isinstance(whole, np.memmap) and whole.__array_interface__ == array.__array_interface__:
        with suppress(OSError):
            if earlier.samefile(str(whole.filename)):
                path.hardlink_to(earlier)
                return True
    return False


def _write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    stamped = {**manifest, "crc32": _manifest_stamp(manifest)}
    with open_output(folder / MANIFEST) as file:
        file.write(json.dumps(stamped, ensure_ascii=False, indent=1).encode() + b"\n")


def _move_in(staged: Path, final: Path) -> None:
    if not final.exists():
        staged.rename(final)
        return
    new = sorted(staged.iterdir(), key=lambda path: path.name == MANIFEST)
    stale = {path.name for path in final.glob(_ARRAY_FILES)} - {path.name for path in new}
    for path in new:
        path.replace(final / path.name)
    for name in stale:
        (final / name).unlink()


def _read_manifest(folder: StrPath, kind: str) -> dict[str, Any]:
    path = Path(folder, MANIFEST)
    if not path.is_file():
        raise SmtError(f"{folder}: is not a {kind}, as it has no {MANIFEST}. Give the folder that training wrote.")
    with described_by(folder):
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        if manifest["format"] > FORMAT:
            raise SmtError(f"{path}: has format version {manifest['format']}, newer than {FORMAT}. {_UPGRADE}")
        if manifest["kind"] != kind:
            raise SmtError(f"{path}: describes a {manifest['kind']}, not a {kind}. Give the folder of a {kind}.")
    return manifest


def _map_array(folder: Path, entry: Mapping[str, Any]) -> Array:
    path = folder / Path(entry["file"]).name
    try:
        if (size := path.stat().st_size) != entry["bytes"]:
            raise ValueError(f"it has {size} bytes, not {entry['bytes']}")
        with path.open("rb") as file:
            file.seek(size - len(entry["crc32"]))
            if file.read() != entry["crc32"].encode():
                raise ValueError("its checksum is another file's")
        array: Array = np.load(path, mmap_mode="r", allow_pickle=False)
        if array.dtype.str != entry["dtype"] or list(array.shape) != entry["shape"]:
            raise ValueError(f"it holds {array.dtype.str} {list(array.shape)}, not {entry['dtype']} {entry['shape']}")
        if array.nbytes <= _SMALL and _stamp(array) != entry["crc32"]:
            raise ValueError("it is damaged, as its checksum shows")
    except Exception as error:  # numpy reports a damaged header in many ways
        reason = getattr(error, "strerror", None) or str(error)[:80]
        raise SmtError(f"{path}: is not the file that the manifest lists ({reason}). {_RESTORE}") from None
    return np.asarray(array)
