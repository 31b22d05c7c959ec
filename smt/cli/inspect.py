"""`smt inspect` and `smt explain`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from smt.cli.options import Encoding, Extensions, Input, Json, ModelFolder, Output, Quiet, Threads, require_apart, say

app = typer.Typer()
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}  # for some readers


@app.command()
def inspect(
    folder: ModelFolder,
    phrase: Annotated[str | None, typer.Option(help="Show this source phrase's options.")] = None,
    word: Annotated[str | None, typer.Option(help="Show this source word's alignments.")] = None,
    ngram: Annotated[str | None, typer.Option(help="Show these target words' n-grams and back-offs.")] = None,
    unlimited: Annotated[bool, typer.Option("--all", help="With --phrase: beyond the table's limit too.")] = False,
    lm: Annotated[str | None, typer.Option(metavar="NAME", help="With --ngram: the language model.")] = None,
    sentence: Annotated[bool, typer.Option("--sentence", help="With --ngram: between <s> and </s>.")] = False,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="The rows to show. JSON has all.")] = 20,
    as_json: Json = False,
    extensions: Extensions = None,
) -> None:
    """Show a model's parts, a phrase's options, a word's alignments or an n-gram's back-offs."""
    if [phrase, word, ngram].count(None) < 2:
        raise typer.BadParameter("Give one of --phrase, --word and --ngram.")
    if (unlimited and phrase is None) or ((lm or sentence) and ngram is None):
        raise typer.BadParameter("--all goes with --phrase, and --lm and --sentence with --ngram.")
    from smt.corpus.files import write_lines
    from smt.experiment import inspection, printouts
    from smt.experiment.extensions import load_extensions
    from smt.experiment.model import load

    model = load(folder, load_extensions(extensions or []))
    view: Any
    if phrase is not None:
        lines = printouts.phrase_lines(view := inspection.phrase_options(model, phrase, unlimited), top)
    elif word is not None:
        lines = printouts.word_lines(view := inspection.word_alignments(model, word), top)
    elif ngram is not None:
        lines = printouts.ngram_lines(view := inspection.ngram_backoffs(model, ngram, lm, sentence))
    else:
        lines = printouts.summary_lines(view := inspection.summarise(model))
    write_lines(None, [_json_line(view)] if as_json else lines)


@app.command()
def explain(
    folder: ModelFolder,
    source: Input = None,
    ref: Annotated[Path | None, typer.Option(help="The right translations, line by line, to be diagnosed.")] = None,
    output: Output = None,
    as_json: Json = False,
    glossary: Annotated[Path | None, typer.Option(help="As for `smt translate`.")] = None,
    beam: Annotated[int | None, typer.Option(min=1, help="As for `smt translate`.")] = None,
    distortion_limit: Annotated[int | None, typer.Option(min=0, help="As for `smt translate`.")] = None,
    extensions: Extensions = None,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Show each line's phrases, factors and weighted features, and why its reference did not come out."""
    from smt.corpus.files import is_standard_stream, write_batches
    from smt.experiment.explanation import Explainer
    from smt.experiment.extensions import load_extensions
    from smt.experiment.glossary import read_glossary
    from smt.experiment.lines import Lines
    from smt.experiment.model import load
    from smt.experiment.printouts import explanation_lines

    if ref and is_standard_stream(ref) and is_standard_stream(source):
        raise typer.BadParameter("The input and the references cannot both come from standard input.")
    require_apart([output], [source, ref, glossary])
    model = load(folder, load_extensions(extensions or []))
    if search := {k: v for k, v in {"beam": beam, "distortion_limit": distortion_limit}.items() if v is not None}:
        model = model.with_search(**search)
    explainer = Explainer(model, read_glossary(glossary, encoding) if glossary else None, threads)
    text, references = Lines.of(source or "-", "", encoding), Lines.of(ref, "", encoding) if ref else None
    verdicts: Counter[str] = Counter()

    def answers() -> Iterator[Iterable[str]]:
        for explanation in explainer.explain(text, references):
            verdicts.update([explanation.reference.verdict] if explanation.reference else [])
            yield [_json_line(explanation)] if as_json else explanation_lines(explanation)

    write_batches(output, answers())
    if verdicts:
        say(f"References: {', '.join(f'{count:,} {verdict}' for verdict, count in verdicts.most_common())}.", quiet)


def _json_line(view: object) -> str:
    import json

    return json.dumps(view, ensure_ascii=False, default=vars).translate(_LINE_ENDS)
