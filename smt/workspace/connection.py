"""Connecting to a Dask cluster, and checking its workers before any work starts."""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import dask.config
from dask.utils import parse_timedelta
from distributed import Client

from smt.errors import SmtError
from smt.workspace.cluster import forget_run
from smt.workspace.versions import installation, require_same


class _OwnClient(Client):
    def __del__(self) -> None:
        """We close it ourselves. Dask's way ends in a traceback for a client that never connected."""


@contextmanager
def connected(cluster: str | Client, folder: Path, shared: Sequence[Path]) -> Iterator[Client]:
    """A client whose workers run this version, can write in `folder` and can read the `shared` ones."""
    with ExitStack() as stack:
        client = stack.enter_context(_client(cluster)) if isinstance(cluster, str) else cluster
        _check_workers(client, folder, shared)
        try:
            yield client
        finally:
            with suppress(Exception):  # the cluster may be gone
                if client.status == "running":
                    client.run(forget_run, on_error="ignore", callback_timeout=5)


@contextmanager
def _client(address: str) -> Iterator[Client]:
    """Dask's own settings give the time limit and any TLS certificates. Its log would only repeat our messages."""
    with ExitStack() as stack:
        for log in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
        try:
            with warnings.catch_warnings(action="ignore"):
                client: Client = _OwnClient(address, set_as_default=False, name="smt")  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise SmtError(
                f"Cannot reach a Dask scheduler at {address} ({error}). Give the address that `dask scheduler` "
                "printed, such as tcp://HOST:8786, and Dask's TLS settings if it needs them."
            ) from None
        stack.callback(client.close)
        yield client


def _check_workers(client: Client, folder: Path, shared: Sequence[Path]) -> None:
    seconds = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
    try:
        client.wait_for_workers(1, seconds)
    except TimeoutError:
        raise SmtError(
            f"The scheduler has had no worker for {seconds:g} seconds. Start some with `dask worker ADDRESS`."
        ) from None
    token = folder / "token"
    token.touch()
    needed = {folder.parent: token} | {path: max(path.iterdir(), default=path) for path in shared}
    answers = client.run(_probe(), str(folder), list(map(str, needed.values())))
    for worker, (theirs, sees, wrote) in answers.items():
        require_same(installation(), theirs, f"The worker at {worker}")
        for path, seen in zip(needed, sees, strict=True):
            if not seen:
                remedy = "Give a --temp-dir" if path == folder.parent else "Put it on storage"
                raise SmtError(
                    f"The worker at {worker} cannot read {path}. {remedy} that every worker has at the same path, "
                    "and run them as this user."
                )
        if not wrote:
            raise SmtError(f"The worker at {worker} cannot write in {folder.parent}. Give a --temp-dir where it can.")


def _probe() -> Callable[[str, list[str]], Any]:
    """An inner function is sent whole, so it runs even on a worker that lacks this package."""

    def probe(folder: str, files: list[str]) -> tuple[dict[str, str], list[bool], bool]:
        import os

        try:
            from smt.workspace.versions import installation

            theirs = installation()
        except ImportError:
            theirs = {}
        return theirs, [os.access(file, os.R_OK) for file in files], os.access(folder, os.W_OK)

    return probe
