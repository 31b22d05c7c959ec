"""Whether two machines would compute alike."""

import sys
import zlib
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path

from smt.errors import SmtError


@cache
def installation() -> dict[str, str]:
    """The checksum of the Python files tells apart builds with one version number."""
    checksum = 0
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        checksum = zlib.crc32(path.read_bytes(), checksum)
    return {
        "factored-smt": f"{version('factored-smt')} ({checksum:08x})",
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "numpy": version("numpy"),
    }


def require_same(ours: Mapping[str, str], theirs: Mapping[str, str], worker: str) -> None:
    for name, expected in ours.items():
        if theirs.get(name) != expected:
            found = f"{name} {theirs[name]}" if name in theirs else f"no {name}, or one without cluster support"
            raise SmtError(
                f"{worker} has {found}, and this machine {name} {expected}. "
                "Install the same on every worker, and start them again."
            )
