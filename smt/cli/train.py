"""`smt train` and `smt tune`."""

from dataclasses import replace
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated, Any

import typer

from smt.cli.options import (
    Cluster,
    Encoding,
    Extensions,
    Memory,
    ModelFolder,
    Quiet,
    Seed,
    SourceLanguage,
    TargetLanguage,
    TempDir,
    Threads,
    decoding_workspace,
    say,
    show_progress,
)
from smt.cli.parallel import OptionalTarget, SourceOrBoth, WithDevFiles

app = typer.Typer()


class Method(StrEnum):
    MERT = auto()
    MIRA = auto()
    PRO = auto()


@app.command(cls=WithDevFiles)
def train(
    source: SourceOrBoth,
    target: OptionalTarget = None,
    *,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The folder to write.")],
    dev: Annotated[
        tuple[str, str] | None, typer.Option(metavar="SRC [TGT]", help="Pairs to tune on. Default: hold some out.")
    ] = None,
    no_tune: Annotated[bool, typer.Option("--no-tune", help="Keep the system's starting weights.")] = False,
    system: Annotated[str, typer.Option(help="A preset, such as surface, pos or best, or a TOML file.")] = "best",
    mono: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="More target text, for one more language model.")
    ] = None,
    src_mono: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="More source text. With --mono, it gives a lexicon.")
    ] = None,
    lexicon: Annotated[
        Path | None, typer.Option(metavar="MAP", help="From `smt lexicon map`, to guess at unknown words.")
    ] = None,
    src_lang: SourceLanguage = "en",
    tgt_lang: TargetLanguage = "ar",
    extensions: Extensions = None,
    threads: Threads = None,
    memory: Memory = None,
    temp_dir: TempDir = None,
    cluster: Cluster = None,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Train and tune a system on raw parallel text."""
    from smt.experiment import training
    from smt.experiment.extensions import load_extensions

    if dev and no_tune:
        raise typer.BadParameter("give --dev or --no-tune, not both.")
    with show_progress(quiet) as progress:
        training.train(
            source,
            target,
            output,
            dev=dev and (dev[0], dev[1] or None),
            tune=not no_tune,
            system=system,
            mono=mono or [],
            src_mono=src_mono or [],
            lexicon=lexicon,
            src_lang=src_lang,
            tgt_lang=tgt_lang,
            extensions=load_extensions(extensions or []),
            encoding=encoding,
            seed=seed,
            threads=threads,
            memory=memory,
            temp_dir=temp_dir,
            cluster=cluster,
            progress=progress,
            report=lambda message: say(message, quiet),
        )
    say(f"Wrote the model to {output}.", quiet)


@app.command()
def tune(
    folder: ModelFolder,
    source: SourceOrBoth,
    target: OptionalTarget = None,
    method: Annotated[Method | None, typer.Option(case_sensitive=False, help="Default: the system's.")] = None,
    iterations: Annotated[int | None, typer.Option(min=1, help="The most rounds. Default: the system's.")] = None,
    extensions: Extensions = None,
    threads: Threads = None,
    temp_dir: TempDir = None,
    cluster: Cluster = None,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Tune a model's weights on raw parallel text, and store them in the model."""
    from smt.experiment.extensions import load_extensions
    from smt.experiment.model import load
    from smt.experiment.parallel import read_for

    model = load(folder, load_extensions(extensions or []))
    texts = read_for(model, source, target, encoding)
    with decoding_workspace(cluster, temp_dir, folder) as workspace, show_progress(quiet) as progress:
        chosen: dict[str, Any] = {"method": method and method.value, "iterations": iterations}
        settings = replace(model.tune_settings, **{name: value for name, value in chosen.items() if value})
        result = model.tune(*texts, settings, seed=seed, threads=threads, workspace=workspace, progress=progress)
    model.save_weights(folder)
    say(f"Tuned on {len(texts[0]):,} pairs: BLEU {result.history[0]:.2f} to {result.bleu:.2f}.", quiet)
