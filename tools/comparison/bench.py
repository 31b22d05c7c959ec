"""What the stages share: their folders, and the models that several of them use."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeAlias, TypeVar

from benchmark_runs import SMT, Cost, Shell

T = TypeVar("T")
Row: TypeAlias = dict[str, float]
Rows: TypeAlias = dict[str, Row]


@dataclass(frozen=True)
class Bench:
    """`output` holds plain copies of the data. Whatever is made there without being timed serves later runs too."""

    output: Path
    peers: Path

    def shell(self, name: str) -> Shell:
        return Shell(self.output / name, self.peers)

    def model(self, system: str) -> Path:
        """A preset, or a file SYSTEM.toml in `output`, trained and tuned."""
        folder = self.output / "models" / system
        if not folder.is_dir():
            settings = f"../{system}.toml" if (self.output / f"{system}.toml").is_file() else system
            self.shell("models").run(
                f"{SMT} train ../train.en ../train.ar --dev ../dev.en ../dev.ar --system {settings} -o {system}"
            )
        return folder


def apart(function: Callable[..., T], *arguments: object) -> T:
    """Call in another process, since a measured command's peak memory starts from this one's."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def row(cost: Cost, peer: Cost | None = None, **figures: float) -> Row:
    return asdict(cost) | ({"speed_up": peer.seconds / cost.seconds} if peer else {}) | figures


def megabytes(*paths: Path) -> float:
    return sum(file.stat().st_size for path in paths for file in (path.iterdir() if path.is_dir() else [path])) / 2**20


def lines_of(path: Path) -> list[bytes]:
    return path.read_bytes().splitlines()
