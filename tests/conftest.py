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
