"""Temporary files that hold arrays, and values written so that their arrays are mapped when they are read.

The rest of a value is pickled. Only the run that wrote it reads it, or its workers; no model is stored so.
"""

import io
import mmap
import os
import pickle
import secrets
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
from weakref import WeakSet, WeakValueDictionary

import numpy as np

from smt._ext.space_watch import Watch
from smt.arrays import Array, base_of
from smt.errors import SmtError

_SMALL = 1024  # bytes of an array that is simply pickled
_ALIGNMENT = 64


class Mapping(mmap.mmap):
    """A whole file. `release` is called before it is unmapped."""

    path: str
    release: Callable[[], None] | None = None

    def __del__(self) -> None:
        if self.release:
            self.release()


class Scratch:
    """One process's view of a run's temporary folder.

    Args:
        shared: The other folders that every process can read; None if no other process takes part.
        watch: Of the process that leads the run. It owns the files, and deletes each once it has no use for it.
    """

    def __init__(self, folder: Path, shared: Sequence[Path] | None, watch: Watch | None = None) -> None:
        self.folder, self.shared, self._watch = folder, shared, watch
        self._mappings: WeakValueDictionary[str, Mapping] = WeakValueDictionary()
        self._filling: WeakSet[Mapping] = WeakSet()
        _allow_many_files()

    def new_path(self) -> Path:
        return self.folder / secrets.token_hex(12)

    def zeros(self, size: int) -> Mapping:
        """Writable memory in a file. The disk's space is claimed now, since failing later would end the process."""
        path = self.new_path()
        try:
            with path.open("wb") as file:
                if hasattr(os, "posix_fallocate"):
                    os.posix_fallocate(file.fileno(), 0, size)
                else:
                    file.writelines(bytes(min(1 << 20, size - done)) for done in range(0, size, 1 << 20))
            mapping = self._mapped(str(path), mmap.ACCESS_WRITE)
        except OSError as error:
            raise self.failure(error) from None
        if sys.platform == "linux":
            # Reading ahead would fill it in blocks of megabytes, and later each stray read would map a whole one.
            mapping.madvise(mmap.MADV_RANDOM)
            self._filling.add(mapping)
        return mapping

    def settle(self) -> None:
        """The new arrays are filled, so the system may read ahead in them again."""
        while sys.platform == "linux" and self._filling:
            with suppress(KeyError):
                self._filling.pop().madvise(mmap.MADV_NORMAL)

    def dumps(self, value: object, pickler: type[pickle.Pickler] = pickle.Pickler) -> tuple[bytes, Path]:
        """`value`, and the new file for those of its arrays that are in none yet. It is not made if there are none."""
        text, path = io.BytesIO(), self.new_path()
        try:
            with path.open("wb") as file:
                writer = type("Writer", (pickler,), {"persistent_id": lambda _, part: self._place(part, file)})
                writer(text, pickle.HIGHEST_PROTOCOL).dump(value)
            if not path.stat().st_size:
                path.unlink()
        except OSError as error:
            raise self.failure(error) from None
        return text.getvalue(), path

    def loads(self, text: bytes) -> Any:
        """A value whose arrays are read-only."""

        def array(_: object, place: tuple[str, int, Any, tuple[int, ...]]) -> object:
            path, offset, dtype, shape = place
            return np.ndarray(shape, dtype, self._mappings.get(path) or self._mapped(path, mmap.ACCESS_READ), offset)

        try:
            return type("Reader", (pickle.Unpickler,), {"persistent_load": array})(io.BytesIO(text)).load()
        except OSError as error:
            raise self.failure(error) from None

    def drop(self, path: Path) -> None:
        """Delete a file that `dumps` made, unless some array has come to lie in it."""
        if str(path) not in self._mappings:
            _discard(path)

    def failure(self, error: OSError) -> SmtError:
        return no_room(self.folder.parent, error)

    def _place(self, value: object, file: IO[bytes]) -> tuple[str, int, Any, tuple[int, ...]] | None:
        if not isinstance(value, np.ndarray) or value.nbytes < _SMALL or value.dtype.hasobject:
            return None
        if not (place := self._file_of(value)):
            file.write(bytes(-file.tell() % _ALIGNMENT))
            place = file.name, file.tell()
            file.write(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
        return *place, value.dtype, value.shape

    def _file_of(self, array: Array) -> tuple[str, int] | None:
        """Where a read-only array lies already: in one of our files, or in a stored model's that all can read."""
        if array.flags.writeable or not array.flags.c_contiguous:
            return None
        whole = base_of(array)
        if isinstance(whole.base, Mapping) and self._mappings.get(whole.base.path) is whole.base:
            return whole.base.path, array.ctypes.data - np.frombuffer(whole.base, np.uint8).ctypes.data
        if isinstance(whole, np.memmap) and whole.filename:
            path = Path(whole.filename).resolve()
            if any(map(path.is_relative_to, self.shared or ())) and path.is_file():
                return str(path), array.ctypes.data - whole.ctypes.data + whole.offset
        return None

    def _mapped(self, path: str, access: int) -> Mapping:
        with Path(path).open("r+b" if access == mmap.ACCESS_WRITE else "rb") as file:
            mapping = Mapping(file.fileno(), 0, access=access)
        mapping.path = path
        if access == mmap.ACCESS_READ:
            self._mappings[path] = mapping
        if watch := self._watch:
            address, is_ours = watch.add(mapping), Path(path).parent == self.folder

            def release() -> None:
                watch.remove(address)
                if is_ours:
                    _discard(Path(path))

            mapping.release = release
            if is_ours and (self.shared is None or access == mmap.ACCESS_WRITE):
                _discard(Path(path))  # so that it goes even if the process is killed
        return mapping


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def no_room(folder: Path, error: OSError) -> SmtError:
    return SmtError(
        f"{folder}: cannot hold the temporary files ({error.strerror or error}). "
        "Free some space there, or give another --temp-dir."
    )


def _allow_many_files() -> None:
    """Each mapped file stays open."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, hard if hard > 0 else 1 << 16), hard))
