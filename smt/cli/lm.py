"""`smt lm train` and `smt lm score`."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from smt.cli.options import Encoding, Input, Memory, Output, Quiet, TempDir, Threads, say, show_progress
from smt.errors import SmtError

app = typer.Typer(name="lm", help="Train and query n-gram language models.", no_args_is_help=True)


@app.command()
def train(
    path: Annotated[
        Path | None, typer.Argument(metavar="[TEXT]", help="Tokenised text. Default, or -: standard input.")
    ] = None,
    order: Annotated[int, typer.Option(min=1, max=9, help="The most words in an n-gram.")] = 5,
    prune: Annotated[
        str, typer.Option(metavar="N,N,...", help="For each order, drop the n-grams seen at most this often.")
    ] = "",
    output: Output = None,
    threads: Threads = None,
    memory: Memory = None,
    temp_dir: TempDir = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Estimate a modified Kneser-Ney model, and write it as ARPA."""
    from smt.corpus.files import display_name, stream_lines
    from smt.corpus.text import Text
    from smt.lm import estimate, write_arpa
    from smt.lm.kneser_ney import least_counts
    from smt.workspace import open_workspace

    try:
        least_counts(order, counts := [int(count) for count in prune.replace(",", " ").split()])
    except (SmtError, ValueError):
        raise typer.BadParameter(
            f"give at most {order} counts that start with 0 and never fall, such as 0,0,1.", param_hint="--prune"
        ) from None
    with open_workspace(memory, temp_dir, beside=output) as workspace, show_progress(quiet) as progress:
        progress("Reading the text", 0, 0)
        text = Text.from_tokenized(stream_lines(path, encoding))
        if not len(text.ids):
            raise SmtError(f"{display_name(path)}: has no words. Give tokenised text, one sentence a line.")
        model = estimate(text, order, counts, threads=threads, workspace=workspace, progress=progress)
        progress("Writing the model", 0, 0)
        write_arpa(output, model, text.vocabulary)


@app.command()
def score(
    arpa: Annotated[Path, typer.Argument(metavar="LM", help="An ARPA file.")],
    path: Input = None,
    output: Output = None,
    encoding: Annotated[str, typer.Option(help="Encoding of the text.")] = "utf-8",
    lm_encoding: Annotated[str, typer.Option(help="Encoding of the ARPA file.")] = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Write the log10 probability of each tokenised line, and report the perplexity."""
    from smt.corpus.files import is_standard_stream, read_batches, write_batches
    from smt.corpus.text import Text
    from smt.corpus.vocabulary import Vocabulary
    from smt.lm import read_arpa

    if is_standard_stream(arpa) and is_standard_stream(path):
        raise typer.BadParameter("The model and the text cannot both come from standard input.", param_hint="LM")
    vocabulary = Vocabulary()
    try:
        model = read_arpa(arpa, vocabulary, lm_encoding)
    except SmtError as error:
        raise SmtError(str(error).replace("with --encoding", "with --lm-encoding")) from None
    total, tokens, unknown = 0.0, 0, 0

    def answers() -> Iterator[list[str]]:
        nonlocal total, tokens, unknown
        for lines in read_batches(path, encoding):
            batch = Text.from_tokenized(lines)
            text = Text(vocabulary.lookup(batch.vocabulary)[batch.ids], batch.offsets, vocabulary)
            scores = model.score(text) / math.log(10)
            total += float(scores.sum())
            tokens += len(text.ids) + len(text)
            unknown += int((text.ids < 0).sum())
            yield [f"{value:.6f}" for value in scores.tolist()]

    write_batches(output, answers())
    if tokens:
        perplexity = 10 ** (-total / tokens) if -total / tokens < 300 else math.inf
        say(f"perplexity {perplexity:.3f} over {tokens:,} tokens with the sentence ends; {unknown:,} unknown", quiet)
