"""`smt memory add`."""

from pathlib import Path
from typing import Annotated

import typer

from smt.cli.options import Encoding, Extensions, ModelFolder, Quiet, Threads, say
from smt.cli.parallel import OptionalTarget, SourceOrBoth

app = typer.Typer(name="memory", help="A model's translation memory.", no_args_is_help=True)


@app.command()
def add(
    folder: ModelFolder,
    source: SourceOrBoth,
    target: OptionalTarget = None,
    extensions: Extensions = None,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Add corrected pairs to the memory, without retraining. The newest translation of a line wins."""
    from smt.experiment.extensions import load_extensions
    from smt.experiment.model import load
    from smt.experiment.parallel import read_for

    model = load(folder, load_extensions(extensions or []))
    texts = read_for(model, source, target, encoding)
    added = model.remember(*texts, threads=threads)
    model.save(folder)
    say(f"Added {added:,} of {len(texts[0]):,} pairs to the memory of {folder}.", quiet)


@app.command()
def remove(
    folder: ModelFolder,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="COPY", help="Default: change MODEL itself.")
    ] = None,
    extensions: Extensions = None,
    quiet: Quiet = False,
) -> None:
    """Store a model without its memory. Its tables still hold the training text, as docs/privacy.md explains."""
    from smt.experiment.extensions import load_extensions
    from smt.experiment.model import load

    model = load(folder, load_extensions(extensions or []))
    model.forget()
    model.save(output or folder)
    say(f"Wrote the model to {output or folder}, without a memory.", quiet)
