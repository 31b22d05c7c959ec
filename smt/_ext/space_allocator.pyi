from collections.abc import Callable
from mmap import mmap
from types import TracebackType

class Allocator:
    def __init__(self, provide: Callable[[int], mmap | None], least: int) -> None: ...
    def __enter__(self) -> None: ...
    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None: ...
