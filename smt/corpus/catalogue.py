"""The catalogue of public corpora, and their download. Nothing else in `smt.corpus` uses the network."""

import logging
import tomllib
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from smt.corpus.files import StrPath, read_lines
from smt.errors import SmtError, nearest

_TIMEOUT = 60  # seconds of silence


class Download(BaseModel, extra="forbid", frozen=True):
    url: Annotated[str, Field(pattern=r"^https?://[^/]+/[^?#]*[^/.?#]([?#].*)?$")]
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")] | None = None


class Entry(BaseModel, extra="forbid", frozen=True):
    """`files` are one bilingual file, or a source, its translation and perhaps each line's document."""

    title: str
    licence: str
    credit: str = ""
    languages: tuple[str, str] = ("en", "ar")
    pairs: int | None = None
    files: Annotated[list[Download], Field(max_length=3)] = []
    instructions: str = ""  # for a corpus that cannot be downloaded


_ENTRIES = TypeAdapter(dict[Annotated[str, Field(pattern=r"^\w[\w.-]*$")], Entry])


def read_catalogue(path: StrPath | None = None) -> dict[str, Entry]:
    """The entries of a TOML file by name. The default is the bundled one."""
    path = path or Path(import_module("smt.corpora").__path__[0], "catalogue.toml")
    try:
        return _ENTRIES.validate_python(tomllib.loads("\n".join(read_lines(path))))
    except tomllib.TOMLDecodeError as error:
        raise SmtError(f"{path}: is not TOML ({error}). Correct that line.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise SmtError(f"{path}: {place}: {fault['msg']}. docs/corpora.md shows an entry.") from None


def find_entry(catalogue: dict[str, Entry], name: str) -> tuple[str, Entry]:
    for key, entry in catalogue.items():
        if key.lower() == name.lower():
            return key, entry
    raise SmtError(f"The catalogue has no corpus {name!r}. {nearest(name, catalogue)}")


def download(file: Download, folder: Path) -> tuple[Path, str]:
    """The file's path in `folder` and its SHA-256. One that is there already, and not known to be wrong, is kept."""
    import pooch

    pooch.get_logger().setLevel(logging.ERROR)
    name, known = PurePosixPath(urlsplit(file.url).path).name, file.sha256 and file.sha256.lower()
    try:
        path = pooch.retrieve(file.url, known, name, folder, downloader=pooch.HTTPDownloader(timeout=_TIMEOUT))
    except OSError as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        reason = f"HTTP {status}" if status else error.strerror or type(error).__name__
        raise SmtError(
            f"{file.url}: cannot be downloaded ({reason}). Try again, or fetch it yourself and put it in {folder}."
        ) from None
    except ValueError:
        raise SmtError(
            f"{file.url}: its SHA-256 is not the catalogue's, so it was discarded. Try again; if it still differs, "
            "the publisher has changed the file."
        ) from None
    return Path(path), pooch.file_hash(path)
