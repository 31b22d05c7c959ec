"""The options that several commands share, and their messages on standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smt.errors import SmtError

if TYPE_CHECKING:
    from smt.work import Progress, Workspace


def _language(code: str) -> str:
    from smt.text import language_of

    return language_of(code)


def _size(text: str) -> str:
    from smt.workspace.budget import parse_size

    try:
        parse_size(text)
    except SmtError as error:
        raise typer.BadParameter(str(error)) from None
    return text


Input = Annotated[Path | None, typer.Argument(metavar="[INPUT]", help="Default, or -: standard input.")]
Source = Annotated[Path, typer.Argument(metavar="SRC", help="Raw source text, a sentence a line.")]
Target = Annotated[Path, typer.Argument(metavar="TGT", help="Its translation, line by line.")]
ModelFolder = Annotated[Path, typer.Argument(metavar="MODEL", help="A folder that `smt train` wrote.")]
Extensions = Annotated[
    list[Path] | None, typer.Option(metavar="FILE.py", help="Run this file for its factors and features.")
]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Default: all cores.")]
Memory = Annotated[
    str | None, typer.Option(parser=_size, metavar="SIZE", help="Such as 2G. Default: half of what the machine allows.")
]
TempDir = Annotated[Path | None, typer.Option(metavar="DIR", help="For temporary files. Default: beside the result.")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, whose workers share the --temp-dir.")
]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the random choices.")]
Encoding = Annotated[str, typer.Option(help="Encoding of the input files. Output is UTF-8.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress or messages.")]
Json = Annotated[bool, typer.Option("--json", help="Write JSON.")]
Language = Annotated[str, typer.Option("--lang", parser=_language, metavar="L", help="Language, such as en or ar.")]
SourceLanguage = Annotated[str, typer.Option("--src-lang", parser=_language, metavar="L", help="Source language.")]
TargetLanguage = Annotated[str, typer.Option("--tgt-lang", parser=_language, metavar="L", help="Target language.")]


def require_apart(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse to write over a file that is being read."""
    for output, source in product(outputs, inputs):
        if output and source and output.is_file() and source.is_file() and output.samefile(source):
            raise SmtError(f"{output}: is an input too, and would be lost. Choose another output.")


@contextmanager
def decoding_workspace(cluster: str | None, temp_dir: Path | None, model: Path) -> Iterator["Workspace"]:
    """Decoding spills nothing, so it needs temporary files only on a cluster."""
    if cluster is None:
        from smt.work import IN_MEMORY

        yield IN_MEMORY
    else:
        from smt.workspace import open_workspace

        with open_workspace(None, temp_dir, cluster, beside=model, shared=[model]) as workspace:
            yield workspace


def say(message: str, quiet: bool = False) -> None:
    if not quiet:
        print(message, file=sys.stderr, flush=True)


@contextmanager
def show_progress(quiet: bool) -> Iterator["Progress"]:
    """A bar for the current step on a terminal; elsewhere a line as each step starts."""
    if quiet or not sys.stderr.isatty():
        started: set[str] = set()

        def announce(step: str, done: int, total: int) -> None:
            if step not in started:
                started.add(step)
                say(step, quiet)

        yield announce
        return

    from rich import progress
    from rich.console import Console

    columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
    with progress.Progress(
        *columns, progress.TimeElapsedColumn(), console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=None)

        def update(step: str, done: int, total: int) -> None:
            bar.update(task, description=step, completed=done, total=total or 1)

        yield update
