"""How much memory a run may use, and how it shares that out."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from smt._ext.space_watch import own_memory, trim_heap
from smt.errors import SmtError

_UNITS = {unit: 1024**power for power, unit in enumerate("bkmgt")}
_MB = _UNITS["m"]
_LEAST = 200 * _MB
_PROGRAM = 100 * _MB  # what Python and our modules take before any work
_LIBRARIES = 40 * _MB  # their mapped code
_JOB = 170 * _MB  # about what one shard's work takes
_SURGE = 300 * _MB  # what stray reads may map while pages are being handed back
_DEFAULT_SHARE = 0.5  # of what the machine allows
# Of the budget: for data at rest, for one array, for jobs, and at least and at most for a surge.
_DATA_SHARE, _ARRAY_SHARE, _JOB_SHARE, _SURGE_SHARES = 0.25, 1 / 16, 0.45, (0.2, 0.4)


def parse_size(size: str | int) -> int:
    """Bytes, from a number of them or from text such as "2G" or "512 MB". Units are powers of 1,024."""
    match = re.fullmatch(r"\s*(\d{1,18}(?:\.\d*)?|\.\d+)\s*(?:([kmgt])i?)?b?\s*", str(size).lower())
    if not match:
        raise SmtError(f"{size!r} is not an amount of memory. Give a number and a unit, such as 2G or 800M.")
    return int(float(match[1]) * _UNITS[match[2] or "b"])


def allowed_memory(system: Path = Path("/")) -> int:
    """The machine's memory, or the least limit of the Linux control groups around this process."""
    import psutil

    limits = [psutil.virtual_memory().total]
    with suppress(OSError):
        for line in (system / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            group = Path(name.lstrip("/"))
            for folder in (group, *group.parents):
                for file in ("memory.max", "memory.high", "memory.limit_in_bytes"):
                    with suppress(OSError, ValueError):
                        limits.append(int((system / "sys/fs/cgroup" / controllers / folder / file).read_text()))
    return min(limits)


@dataclass(frozen=True)
class Budget:
    """Attributes:
    size: Bytes.
    foreign: What the calling program holds already, which does not count.
    strict: Whether passing it is an error. The default budget is only an aim.
    """

    size: int
    foreign: int
    strict: bool

    @classmethod
    def of(cls, memory: str | int | None) -> "Budget":
        foreign = max(0, own_memory() - _PROGRAM)
        if memory is None:
            return cls(int(_DEFAULT_SHARE * allowed_memory()), foreign, False)
        if (size := parse_size(memory)) < _LEAST:
            raise SmtError(f"A memory budget of {memory} is too small. Give --memory {_LEAST // _MB}M or more.")
        return cls(size, foreign, True)

    @property
    def jobs(self) -> int:
        """How many may run at once."""
        return max(1, int(_JOB_SHARE * self.size / _JOB))

    @property
    def resident(self) -> int:
        """Beyond this, the pages of mapped files are handed back."""
        least, most = (int(share * self.size) for share in _SURGE_SHARES)
        return self.foreign + self.size - max(least, min(_SURGE, most))

    def has_room(self, size: int) -> bool:
        """Whether an array of that many bytes may stay in memory."""
        return size <= _ARRAY_SHARE * self.size and self._used() + size <= _DATA_SHARE * self.size

    def review(self, peak: int) -> None:
        """Between jobs: refuse to go on if what cannot be spilled has passed the budget."""
        if self._used() > _DATA_SHARE * self.size:
            trim_heap()
        if self.strict and (needed := peak + _LIBRARIES - self.foreign) > self.size:
            raise SmtError(
                f"A memory budget of {self.size // _MB:,}M is too small for this corpus and system, which have "
                f"needed {needed // _MB:,}M so far. Give --memory {100 * math.ceil(2 * needed / _MB / 100)}M or more."
            )

    def _used(self) -> int:
        return own_memory() - self.foreign
