"""The results of an experiment's steps, kept under the hash of their inputs.

A step's folder appears by one rename once it is whole, so a run that is killed leaves nothing that looks finished.
"""

import shutil
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from smt.corpus.files import unwritable
from smt.corpus.store import MANIFEST, described_by, load_folder, save_folder
from smt.errors import SmtError
from smt.experiment.step_values import fingerprint, pack_value, unpack_value

T = TypeVar("T")
P = ParamSpec("P")
_KIND = "step"
_NO_INPUTS = ("threads", "workspace", "progress")
_LIBRARIES = ("numpy", "sacrebleu", "PyStemmer", "nltk", "stanza")
_CODE_SUFFIXES = (".py", ".so", ".pyd")


@dataclass
class Steps:
    """Without a `folder`, each step is simply run.

    Attributes:
        log: For each step so far, its stage, the seconds that it took when it was made, and whether it was reused.
    """

    folder: Path | None = None
    log: list[dict[str, Any]] = field(default_factory=list)

    def once(
        self, stage: str, inputs: object, make: Callable[[], T], still_holds: Callable[[T], bool] = lambda value: True
    ) -> T:
        """What `make` gives, which must follow from `inputs` alone. The log has a step's own steps in its place."""
        if self.folder is None:
            return make()
        path = self.folder / f"{stage.replace(' ', '-')}-{fingerprint(inputs)}"
        value: T
        with suppress(SmtError), described_by(path):  # a step that is missing or damaged is made again
            value, log = unpack_value(load_folder(path, _KIND)["result"])
            if still_holds(value):
                self.log += [entry | {"reused": True} for entry in log]
                return value
        started, first = time.perf_counter(), len(self.log)
        value = make()
        own = time.perf_counter() - started - sum(entry["seconds"] for entry in self.log[first:] if not entry["reused"])
        self.log.append({"stage": stage, "seconds": own, "reused": False})
        shutil.rmtree(path, ignore_errors=True)
        save_folder(path, _KIND, {"result": pack_value((value, self.log[first:]))})
        return value

    def of(self, stage: str, function: Callable[P, T]) -> Callable[P, T]:
        """`function` as a step, whose inputs are all its arguments but `threads`, `workspace` and `progress`."""

        def step(*args: P.args, **keywords: P.kwargs) -> T:
            inputs = function.__qualname__, args, {k: v for k, v in keywords.items() if k not in _NO_INPUTS}
            return self.once(stage, inputs, lambda: function(*args, **keywords))

        return step


@contextmanager
def open_steps(folder: Path, report: Callable[[str], None]) -> Iterator[Steps]:
    """The steps under `folder`, for one process at a time. Unfinished ones, and those of other code, are deleted."""
    from filelock import FileLock, Timeout

    lock, current = FileLock(folder / ".lock"), folder / _code_fingerprint()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        report(f"Another run is using {folder.parent}; waiting for it to end.")
        lock.acquire()
    except OSError as error:
        raise unwritable(folder, error) from None
    try:
        for path in {*folder.glob("[0-9a-f]" * len(current.name))} - {current}:
            shutil.rmtree(path, ignore_errors=True)
        remove_unfinished(current)
        yield Steps(current)
    finally:
        lock.release()


def remove_unfinished(folder: Path, names: str = "*") -> None:
    """Delete what a killed process had begun to write in `folder` under the `names`, which are a pattern."""
    for path in folder.glob(f".partial-{'?' * 8}-{names}"):
        shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()


def _code_fingerprint() -> str:
    """Of this package, with its bundled taggers, and of the libraries that bear on results."""
    files = (p for p in Path(__file__).parents[1].rglob("*") if p.suffix in _CODE_SUFFIXES or p.name == MANIFEST)
    parts: list[object] = [zlib.crc32(path.read_bytes()) for path in sorted(files)]
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            parts.append(version(library))
    return fingerprint(parts)
