import functools
import subprocess
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and of Moses's outputs, which is not part of the project."""
    if not (SHARED / "moses").is_dir():
        pytest.skip("needs the reference data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def smt_cli():
    """Run `smt ARGS`, check its exit status and that it shows no traceback; gives .stdout and .stderr as text."""

    def run(*args, stdin="", status=0, cwd=None):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        command = [sys.executable, "-P", "-m", "smt", *map(str, args)]
        result = subprocess.run(command, input=data, capture_output=True, cwd=cwd, check=False)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def sample():
    """The bundled sample: (English lines, Arabic lines) under "train", "dev" and "test"."""
    folder = Path(__file__).resolve().parents[1] / "corpora"
    parts = {part: (folder / f"sample.{part}.tsv").read_text("utf-8").splitlines() for part in ("train", "dev", "test")}
    return {
        part: tuple(map(list, zip(*(line.split("\t") for line in lines), strict=True))) for part, lines in parts.items()
    }


@pytest.fixture(scope="session")
def sample_files(sample, tmp_path_factory):
    """A folder with the sample as train.en, train.ar, dev.en and so on."""
    folder = tmp_path_factory.mktemp("sample")
    for part, sides in sample.items():
        for lang, lines in zip(("en", "ar"), sides, strict=True):
            (folder / f"{part}.{lang}").write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return folder


@pytest.fixture(scope="session")
def sample_model(sample, tmp_path_factory):
    """The folder of an untuned model of the sample, by preset. Do not change it."""
    import smt

    @functools.cache
    def folder_of(system="surface"):
        folder = tmp_path_factory.mktemp(system) / "model"
        smt.train(*sample["train"], folder, system=system, tune=False)
        return folder

    return folder_of
