"""Compiled text models, kept in the user's cache folder.

An entry is named for the files' real paths and for how they are read, and it records their sizes and times. So weights
and search settings share an entry, and a changed file replaces it. Losing an entry costs only the time to compile it.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from smt.corpus.store import Component, described_by, load_folder, save_folder
from smt.errors import SmtError
from smt.moses.compiler import Compiled, TextFile, compile_files
from smt.work import Progress

SMALLEST_CACHED = 4 << 20
"""The bytes of a model's files, below which they are read anew each time."""

_KIND, _SOURCES, _VERSION = "compiled-moses-model", "sources", 1
_ABANDONED_AFTER = 24 * 3600  # seconds


def compiled(
    files: Sequence[TextFile], source_factors: int, target_factors: int, threads: int | None, progress: Progress
) -> Compiled:
    """The files as the decoder's arrays, from the cache if it has them as they are now."""
    real = [replace(file, path=file.path.resolve()) for file in files]
    stamps = _stamps(str(file.path) for file in real)
    home = _home() if sum(size for size, _ in stamps.values()) >= SMALLEST_CACHED else None
    if home is None:
        return compile_files(files, source_factors, target_factors, threads, progress)
    entry = home / hashlib.sha256(ascii((_VERSION, real, source_factors, target_factors)).encode()).hexdigest()[:24]
    with suppress(SmtError, OSError), described_by(entry):
        components = load_folder(entry, _KIND)
        if components[_SOURCES].settings == stamps:
            return Compiled.unpack(components)
    model = compile_files(files, source_factors, target_factors, threads, progress)
    progress(f"Keeping the compiled model in {entry}", 0, 1)
    try:
        _store(entry, model.pack() | {_SOURCES: Component(_SOURCES, _VERSION, settings=stamps)})
    except (SmtError, OSError) as error:
        progress(f"The compiled model is not kept: {error}", 1, 1)
    return model


def _home() -> Path | None:
    """None for a user who has no home folder."""
    chosen = Path(os.environ.get("XDG_CACHE_HOME", ""))
    with suppress(RuntimeError):
        return (chosen if chosen.is_absolute() else Path.home() / ".cache") / "factored-smt" / "moses"
    return None


def _stamps(paths: Iterable[str]) -> dict[str, list[int]]:
    return {path: [(status := Path(path).stat()).st_size, status.st_mtime_ns] for path in paths}


def _store(entry: Path, components: dict[str, Component]) -> None:
    """A process that has a removed entry mapped goes on reading it, and a new entry appears by one rename."""
    entry.parent.mkdir(0o700, parents=True, exist_ok=True)
    for other in entry.parent.iterdir():
        if other == entry or _is_stale(other):
            shutil.rmtree(other, ignore_errors=True)
    save_folder(entry, _KIND, components)


def _is_stale(entry: Path) -> bool:
    """Whether an entry's files have changed or gone, or the process that was writing it died."""
    try:
        if entry.name.startswith("."):
            return time.time() - entry.stat().st_mtime > _ABANDONED_AFTER
        stamps = load_folder(entry, _KIND)[_SOURCES].settings
        return stamps != _stamps(stamps)
    except (SmtError, OSError, KeyError):
        return True
