"""`smt align` and `smt symmetrize`."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from smt.cli.options import Encoding, Memory, Output, Quiet, TempDir, Threads, require_apart, say, show_progress
from smt.errors import SmtError

if TYPE_CHECKING:
    from smt.align import AlignSettings, Gold
    from smt.corpus.links import Links
    from smt.corpus.text import Text

app = typer.Typer()

_HEURISTICS = "intersect, union, grow, grow-diag, grow-diag-final or grow-diag-final-and"
_MODELS = "ibm1, ibm2, diagonal, hmm (default), ibm3, ibm4, or a schedule such as ibm1:5,hmm:5,ibm3:3,ibm4:3."


def _file(help_text: str, metavar: str = "FILE") -> Any:
    return typer.Option(metavar=metavar, help=help_text)


def _switch(name: str, help_text: str) -> Any:
    return typer.Option(f"--{name}/--no-{name}", help=f"{help_text} Default: on.", show_default=False)


@app.command()
def align(
    source: Annotated[
        Path | None, typer.Argument(metavar="[SRC]", help="Tokenised text. Alone: lines of source ||| target.")
    ] = None,
    target: Annotated[Path | None, typer.Argument(metavar="[TGT]", help="Its tokenised translation.")] = None,
    output: Output = None,
    model: Annotated[str | None, typer.Option(metavar="M", help=_MODELS)] = None,
    symmetrize: Annotated[
        str | None, typer.Option(metavar="H", help=f"posterior (default), forward, reverse, {_HEURISTICS}.")
    ] = None,
    agreement: Annotated[bool | None, _switch("agreement", "Train the two directions to agree.")] = None,
    stems: Annotated[bool | None, _switch("stems", "Align prefixes and lower-cased stems.")] = None,
    smoothing: Annotated[bool | None, _switch("smoothing", "Use priors for rare words.")] = None,
    save: Annotated[Path | None, _file("Save the aligner.", "DIR")] = None,
    load: Annotated[Path | None, _file("Align with a saved aligner instead of training.", "DIR")] = None,
    scores: Annotated[Path | None, _file("Write a score for each pair; low means misaligned.")] = None,
    dictionary: Annotated[Path | None, _file("Write the linked words, with counts and probabilities.")] = None,
    gold: Annotated[Path | None, _file("Print precision, recall and AER against these links.")] = None,
    svg: Annotated[Path | None, _file("Draw one pair as a grid.")] = None,
    line: Annotated[int | None, typer.Option(min=1, metavar="N", help="The line that --svg draws. Default: 1.")] = None,
    threads: Threads = None,
    memory: Memory = None,
    temp_dir: TempDir = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Link the words of tokenised sentence pairs: one line of i-j links for each."""
    import smt.align as aligning
    from smt.align import formats, storage
    from smt.corpus.files import is_standard_stream, write_lines, write_together
    from smt.corpus.store import require_replaceable
    from smt.workspace import open_workspace

    training = {"model": model, "agreement": agreement, "stems": stems, "smoothing": smoothing}
    if load and (clash := [name for name, value in {**training, "save": save}.items() if value is not None]):
        raise typer.BadParameter("is about training, and --load does not train.", param_hint=f"--{clash[0]}")
    if line and not svg:
        raise typer.BadParameter("chooses the pair for --svg, which is not given.", param_hint="--line")
    aligner = aligning.load_aligner(load) if load else None
    settings = _changed(aligner.settings if aligner else aligning.AlignSettings(), **training, symmetrize=symmetrize)
    _require_distinct([output, scores, dictionary, svg, save], [source, target, gold])
    if save:
        require_replaceable(save, storage.KIND)
    with open_workspace(memory, temp_dir, beside=output) as workspace:
        texts = formats.read_pairs(source, target, encoding)
        reference = formats.read_gold(gold, *texts, encoding) if gold else None
        if svg and (line or 1) > len(texts[0]):
            raise SmtError(
                f"There is no line {line or 1} to draw: the input has {len(texts[0])}. Choose another --line."
            )

        with show_progress(quiet) as progress:
            if aligner:
                found = replace(aligner, settings=settings).align(
                    *texts, threads=threads, workspace=workspace, progress=progress
                )
            else:
                aligner, found = aligning.train_aligner(
                    *texts, settings, threads=threads, workspace=workspace, progress=progress
                )

        files: dict[Path, list[str]] = {}
        if scores:
            files[scores] = [f"{score:.4f}" for score in found.scores.tolist()]
        if dictionary:
            files[dictionary] = list(map(str, aligning.dictionary(*texts, found.links)))
        if svg:
            files[svg] = [_picture(texts, found.links, reference, (line or 1) - 1)]
        write_together(files)
        if save:
            aligning.save_aligner(aligner, save)
        write_lines(output, formats.format_links(found.links))
        if reference:
            (say if is_standard_stream(output) else print)(str(aligning.evaluate(found.links, reference)))


@app.command()
def symmetrize(
    forward: Annotated[Path, typer.Argument(metavar="FORWARD", help="i-j or A3: a link at most for each target word.")],
    reverse: Annotated[
        Path, typer.Argument(metavar="REVERSE", help="The other direction; i-j is still source-target.")
    ],
    method: Annotated[str, typer.Option(metavar="H", help=f"{_HEURISTICS}.")] = "grow-diag-final-and",
    output: Output = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Merge the links of two directions, as Moses does."""
    from smt.align import heuristics
    from smt.align.formats import format_links
    from smt.align.giza import read_directions
    from smt.align.settings import HEURISTICS
    from smt.corpus.files import write_lines

    chosen = next((name for name in HEURISTICS if name == method.lower()), None)
    if chosen is None:
        raise typer.BadParameter(f"choose {_HEURISTICS}.", param_hint="--method")
    require_apart([output], [forward, reverse])
    write_lines(output, format_links(heuristics.symmetrize(*read_directions(forward, reverse, encoding), chosen)))


def _changed(settings: "AlignSettings", **options: Any) -> "AlignSettings":
    for name, value in options.items():
        if value is not None:
            change: dict[str, Any] = {name: value.lower() if isinstance(value, str) else value}
            try:
                settings = replace(settings, **change)
            except SmtError as error:
                raise typer.BadParameter(str(error), param_hint=f"--{name}") from None
    return settings


def _require_distinct(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    require_apart(outputs, inputs)
    for first, second in combinations(filter(None, outputs), 2):
        if first.resolve() == second.resolve():
            raise SmtError(f"{first}: is named for two outputs. Give each its own.")


def _picture(texts: "tuple[Text, Text]", links: "Links", gold: "Gold | None", row: int) -> str:
    import numpy as np

    from smt.align import draw_grid

    rows = np.array([row])
    source, target = (next(text.select(rows).sentences()) for text in texts)
    layers = [links, gold.sure, gold.possible] if gold and row < len(gold.sure) else [links]
    return draw_grid(source, target, *(next(iter(layer.select(rows))) for layer in layers))
