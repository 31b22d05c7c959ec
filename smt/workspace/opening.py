"""Setting a workspace up, and leaving nothing of it behind."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from threading import Thread
from typing import TYPE_CHECKING, TypeAlias

from smt._ext.space_allocator import Allocator
from smt._ext.space_watch import Watch
from smt.corpus.files import StrPath, is_standard_stream
from smt.errors import SmtError
from smt.work import Workspace
from smt.workspace.bounded import BoundedWorkspace
from smt.workspace.budget import Budget
from smt.workspace.scratch import Scratch, no_room

if TYPE_CHECKING:
    from distributed import Client

Cluster: TypeAlias = "str | Client"
_LARGE = 2 << 20  # bytes of the smallest array that may get a file of its own


@contextmanager
def open_workspace(
    memory: str | int | None = None,
    temp_dir: StrPath | None = None,
    cluster: "Cluster | None" = None,
    *,
    beside: StrPath | None = None,
    shared: Sequence[StrPath] = (),
) -> Iterator[Workspace]:
    """A workspace for the stages that the calling thread runs inside the block. Their results outlast it.

    Args:
        memory: The budget, such as "2G". By default half of what the machine or its container allows.
        temp_dir: Where data is spilled. By default the folder of `beside`, or else the system's temporary one.
        cluster: A Dask scheduler's address, or a client. Its workers must share `temp_dir`.
        beside: The run's output.
        shared: Folders of stored models, which the workers must share too.
    """
    budget, watch = Budget.of(memory), Watch()
    with ExitStack() as stack:
        folder = _temporary_folder(stack, Path(temp_dir) if temp_dir else _folder_beside(beside))
        if cluster is None:
            workspace = BoundedWorkspace(budget, Scratch(folder, None, watch), watch)
        else:
            workspace = _on_cluster(stack, cluster, budget, folder, [Path(path).resolve() for path in shared], watch)
        (watcher := Thread(target=watch.run, args=(budget.resident,), daemon=True)).start()
        stack.callback(watcher.join)
        stack.callback(setattr, watch, "stopped", True)
        with Allocator(workspace.memory_for, _LARGE):
            yield workspace


def _on_cluster(
    stack: ExitStack, cluster: Cluster, budget: Budget, folder: Path, shared: Sequence[Path], watch: Watch
) -> BoundedWorkspace:
    try:
        from smt.workspace.cluster import ClusterWorkspace
        from smt.workspace.connection import connected
    except ImportError:
        raise SmtError("--cluster needs Dask. Install it with: pip install 'factored-smt[cluster]'") from None
    client = stack.enter_context(connected(cluster, folder, shared))
    return ClusterWorkspace(budget, Scratch(folder, shared, watch), watch, client)


def _folder_beside(output: StrPath | None) -> Path:
    """The system's temporary folder is often memory itself, so an output's own disk comes first."""
    if output is not None and not is_standard_stream(output) and not Path(output).is_relative_to("/dev"):
        folder = next(filter(Path.is_dir, Path(output).resolve().parents))
        if os.access(folder, os.W_OK):
            return folder
    return Path(gettempdir())


def _temporary_folder(stack: ExitStack, parent: Path) -> Path:
    """Only its owner can read it."""
    try:
        parent.mkdir(parents=True, exist_ok=True)
        return Path(stack.enter_context(TemporaryDirectory("", ".smt-", parent.resolve(), ignore_cleanup_errors=True)))
    except OSError as error:
        raise no_room(parent, error) from None
