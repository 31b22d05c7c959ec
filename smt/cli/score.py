"""`smt score`."""

import json
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

from smt.cli.options import Encoding, Json, Language, Output, Seed

app = typer.Typer()


class Tokenization(StrEnum):
    CANONICAL = auto()
    V13A = "13a"
    INTL = auto()
    NONE = auto()


class Metric(StrEnum):
    BLEU = auto()
    NIST = auto()
    CHRF = auto()
    TER = auto()


@app.command()
def score(
    ref: Annotated[list[Path], typer.Option(help="A reference. Repeat it for several; SGML may hold several.")],
    hyp: Annotated[Path | None, typer.Argument(metavar="[HYP]", help="Default, or -: standard input.")] = None,
    src: Annotated[Path | None, typer.Option(help="The source, to check that every segment is there.")] = None,
    against: Annotated[Path | None, typer.Option(help="A second output: test whether HYP beats it.")] = None,
    tokenize: Annotated[
        Tokenization | None,
        typer.Option(case_sensitive=False, help="13a and intl are mteval's. Default: canonical for Arabic, else 13a."),
    ] = None,
    metric: Annotated[
        list[Metric] | None, typer.Option(case_sensitive=False, help="Repeat it for several. Default: all.")
    ] = None,
    lang: Language = "ar",
    as_json: Json = False,
    output: Output = None,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
) -> None:
    """Score a translation, in plain text or SGML, by BLEU, NIST, chrF and TER."""
    from smt import metrics
    from smt.corpus.files import display_name, read_lines, write_lines
    from smt.metrics.inputs import InputFile, line_up
    from smt.metrics.tokens import MTEVAL_TOKENIZATIONS

    def read(paths: list[Path | None], several: bool = False) -> list[InputFile]:
        return [InputFile(display_name(path), read_lines(path, encoding), several) for path in paths]

    sources, references = read([src] if src else []), read([*ref], several=True)
    outputs = read([hyp, against] if against else [hyp])
    tokens = tokenize or metrics.default_tokenization(lang)
    # mteval's tokenisers read entities themselves, and must not find them read already.
    texts = line_up(sources + references + outputs, raw=tokens in MTEVAL_TOKENIZATIONS)
    versions = [lines for systems in texts[len(sources) :] for lines in systems]
    other = versions.pop() if against else None
    scores = metrics.score(
        versions[-1], versions[:-1], tokenize=tokens, against=other, metrics=metric or metrics.METRICS, seed=seed
    )
    write_lines(output, [json.dumps(scores.to_dict()) if as_json else str(scores)])
