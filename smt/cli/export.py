"""`smt export`."""

from pathlib import Path
from typing import Annotated

import typer

from smt.cli.options import Extensions, ModelFolder, Quiet, Threads, say, show_progress

app = typer.Typer()


@app.command()
def export(
    folder: ModelFolder,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    max_order: Annotated[int, typer.Option(min=2, help="The highest n-gram order that your Moses is built for.")] = 6,
    extensions: Extensions = None,
    threads: Threads = None,
    quiet: Quiet = False,
) -> None:
    """Write a model in Moses's formats, and say what cannot be carried over."""
    from smt.experiment import export as exporting
    from smt.experiment.extensions import load_extensions
    from smt.experiment.model import load

    model = load(folder, load_extensions(extensions or []))
    with show_progress(quiet) as progress:
        notes = exporting.export(model, output, max_order=max_order, threads=threads, progress=progress)
    say("\n".join([f"Wrote {output / 'moses.ini'} and its tables.", *(f"- {note}" for note in notes)]), quiet)
