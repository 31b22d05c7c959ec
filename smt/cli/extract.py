"""`smt extract`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from smt.cli.options import Encoding, Memory, Quiet, TempDir, Threads, say, show_progress
from smt.errors import SmtError

app = typer.Typer()


class Smoothing(StrEnum):
    NONE = "none"
    GOOD_TURING = "good-turing"
    KNESER_NEY = "kneser-ney"


@app.command()
def extract(
    source: Annotated[Path, typer.Argument(metavar="SRC", help="Tokenised source text.")],
    target: Annotated[Path, typer.Argument(metavar="TGT", help="Tokenised target text.")],
    alignment: Annotated[Path, typer.Argument(metavar="ALIGNMENT", help="A line of i-j links for each pair.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the tables.")],
    smoothing: Annotated[
        Smoothing, typer.Option(case_sensitive=False, help="Of the phrase probabilities.")
    ] = Smoothing.NONE,
    max_length: Annotated[int, typer.Option(min=1, max=255, help="The most words in a phrase.")] = 7,
    reordering: Annotated[
        str, typer.Option(metavar="MODEL", help="A reordering model as Moses names it, such as hier-mslr-backward-f.")
    ] = "msd-bidirectional-fe",
    threads: Threads = None,
    memory: Memory = None,
    temp_dir: TempDir = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Extract and score phrases, and write Moses's text tables."""
    from smt.align.formats import read_links, read_pairs
    from smt.corpus.files import display_name, require_same_length
    from smt.moses import tables
    from smt.moses.escape import escape_syntax
    from smt.phrases import PhraseSettings, ReorderingModel, extract_with_counts, lexical_table
    from smt.phrases.side import require_links_within
    from smt.workspace import open_workspace

    try:
        model = ReorderingModel.parse(reordering)
    except SmtError as error:
        raise typer.BadParameter(str(error), param_hint="--reordering") from None
    with open_workspace(memory, temp_dir, beside=output) as workspace:
        first, second = (text.map_types(escape_syntax) for text in read_pairs(source, target, encoding))
        links = read_links(alignment, encoding)
        require_same_length({display_name(source): first, display_name(alignment): links})
        require_links_within(first.lengths, second.lengths, links, display_name(alignment))
        settings = PhraseSettings(max_length, smoothing.value)
        words = [first.vocabulary], [second.vocabulary]
        with show_progress(quiet) as progress:
            table, counts = extract_with_counts(
                [first], [second], links, settings, model, threads=threads, workspace=workspace, progress=progress
            )
            if not len(table):
                raise SmtError(
                    f"{display_name(alignment)}: its links allow no phrase pair. Align the text, or raise --max-length."
                )
            progress("writing tables", 0, 3)
            tables.write_phrase_table(output / "phrase-table.gz", table, *words, counts, threads=threads)
            progress("writing tables", 1, 3)
            tables.write_reordering_table(output / "reordering-table.gz", table, *words, model, threads=threads)
            progress("writing tables", 2, 3)
            lexicon = lexical_table([first], [second], links)
            tables.write_lexical_tables(output / "lex.e2f", output / "lex.f2e", lexicon, *words)
    say(f"{len(table):,} phrase pairs written to {output}", quiet)
