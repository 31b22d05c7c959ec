"""Running and measuring shell commands, for benchmark.py."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

THREADS = 2
SMT = f"{shlex.quote(sys.executable)} -P -m smt"


@dataclass(frozen=True)
class Cost:
    """`peak_mb` is that of the largest single process."""

    seconds: float
    cpu_seconds: float
    peak_mb: float

    @classmethod
    def total(cls, costs: Iterable["Cost"]) -> "Cost":
        seconds, cpu_seconds, peaks = zip(
            *((cost.seconds, cost.cpu_seconds, cost.peak_mb) for cost in costs), strict=True
        )
        return cls(sum(seconds), sum(cpu_seconds), max(peaks))


@dataclass(frozen=True)
class Shell:
    """Runs commands in `folder`, with the peers' programs on the PATH and their messages in the file `log`.

    A child's peak memory starts from its parent's, so the process that measures must itself stay small.
    """

    folder: Path
    peers: Path

    def run(self, *commands: str) -> Cost:
        """Run the commands at the same time."""
        self.folder.mkdir(parents=True, exist_ok=True)
        environment = os.environ | {
            "PATH": os.pathsep.join([str(self.peers), str(self.peers / "bin"), os.environ["PATH"]]),
            "XDG_CACHE_HOME": str(self.folder / "cache"),
            "OMP_NUM_THREADS": "1",
        }
        started = time.perf_counter()
        with (self.folder / "log").open("a") as log:
            shells = [["bash", "-e", "-o", "pipefail", "-c", command] for command in commands]
            children = [subprocess.Popen(s, cwd=self.folder, env=environment, stdout=log, stderr=log) for s in shells]
            ends = [os.wait4(child.pid, 0) for child in children]
        seconds = time.perf_counter() - started
        for command, child, (_, status, _) in zip(commands, children, ends, strict=True):
            child.returncode = os.waitstatus_to_exitcode(status)
            if child.returncode:
                sys.exit(f"This failed; {self.folder / 'log'} has its messages:\n{command}")
        usages = [usage for _, _, usage in ends]
        cpu_seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
        return Cost(seconds, cpu_seconds, max(usage.ru_maxrss for usage in usages) / 1024)


def quoted(path: Path) -> str:
    return shlex.quote(str(path))


def probing_table(phrases: str, orientations: str, columns: int, cached: int) -> str:
    """The command that makes the folder `probing` of the output of two commands: tables with the same pairs."""
    scores = f"{orientations} | cut -d'|' -f7 | LC_ALL=C sed 's/^/{{{{LexRO/; s/$/}}}}/'"
    return f"""
        paste -d' ' <({phrases}) <({scores}) > joined
        rm -rf probing
        CreateProbingPT --input-pt joined --output-dir probing --num-scores 4 --num-lex-scores {columns} --log-prob \\
            --max-cache-size {cached}
        rm joined
    """
