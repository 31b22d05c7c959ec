"""`smt run` and `smt demo`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smt.cli.options import Cluster, Encoding, Extensions, Memory, Quiet, Seed, TempDir, Threads, say, show_progress

if TYPE_CHECKING:
    from smt.experiment.experiments import Experiment
    from smt.work import Workspace

app = typer.Typer()
Folder = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for models and results.")]


@app.command()
def demo(output: Folder = Path("runs/demo"), threads: Threads = None, seed: Seed = 0, quiet: Quiet = False) -> None:
    """Compare surface with surface+POS on the bundled sample, offline."""
    from smt.experiment.experiments import demo_experiment
    from smt.work import IN_MEMORY

    _run(demo_experiment(), output, [], threads, IN_MEMORY, seed, quiet)
    print("The sample is small and model-written, so these scores only illustrate.")


@app.command()
def run(
    config: Annotated[Path, typer.Argument(metavar="CONFIG", help="An experiment's TOML file, or un or paper.")],
    output: Folder,
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="The data's folder. Default: CONFIG's.")] = None,
    extensions: Extensions = None,
    threads: Threads = None,
    memory: Memory = None,
    temp_dir: TempDir = None,
    cluster: Cluster = None,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Train, tune and score several systems, and test their differences."""
    from smt.experiment.experiments import load_experiment
    from smt.workspace import open_workspace

    with open_workspace(memory, temp_dir, cluster, beside=output) as workspace:
        _run(load_experiment(config, data, encoding), output, extensions or [], threads, workspace, seed, quiet)


def _run(
    experiment: "Experiment",
    output: Path,
    extensions: Sequence[Path],
    threads: int | None,
    workspace: "Workspace",
    seed: int,
    quiet: bool,
) -> None:
    from smt.corpus.files import write_lines
    from smt.experiment.extensions import load_extensions
    from smt.experiment.report import summary
    from smt.experiment.runner import run_experiment

    with show_progress(quiet) as progress:
        results = run_experiment(
            experiment,
            output,
            extensions=load_extensions(extensions),
            seed=seed,
            threads=threads,
            workspace=workspace,
            progress=progress,
            report=lambda message: say(message, quiet),
        )
    say(f"Wrote the models, translations, report.html and results.json to {output}.", quiet)
    write_lines(None, summary(results))
