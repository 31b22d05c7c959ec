"""`smt memory add`."""

import typer

from smt.cli.options import Encoding, Extensions, ModelFolder, Quiet, Source, Target, Threads, say

app = typer.Typer(name="memory", help="A model's translation memory.", no_args_is_help=True)


@app.command()
def add(
    folder: ModelFolder,
    source: Source,
    target: Target,
    extensions: Extensions = None,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Add corrected pairs to the memory, without retraining. The newest translation of a line wins."""
    from smt.experiment.extensions import load_extensions
    from smt.experiment.lines import Lines
    from smt.experiment.model import load

    model = load(folder, load_extensions(extensions or []))
    texts = Lines.of(source, "", encoding), Lines.of(target, "", encoding)
    added = model.remember(*texts, threads=threads)
    model.save(folder)
    say(f"Added {added:,} of {len(texts[0]):,} pairs to the memory of {folder}.", quiet)
