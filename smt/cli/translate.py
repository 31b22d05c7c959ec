"""`smt translate`."""

import json
from collections.abc import Iterator
from enum import StrEnum, auto
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from smt.cli.options import (
    Cluster,
    Encoding,
    Extensions,
    Input,
    Json,
    ModelFolder,
    Output,
    Quiet,
    TempDir,
    Threads,
    decoding_workspace,
    require_apart,
    say,
    show_progress,
)

if TYPE_CHECKING:
    from smt.experiment.lines import Lines
    from smt.experiment.translations import Translation
    from smt.experiment.unknown_words import Handling

app = typer.Typer()


class Unknown(StrEnum):
    GUESS = auto()
    COPY = auto()
    DROP = auto()
    MARK = auto()


@app.command()
def translate(
    folder: ModelFolder,
    source: Input = None,
    output: Output = None,
    n_best: Annotated[
        int | None, typer.Option(min=1, max=10**6, metavar="N", help="List N translations of each line.")
    ] = None,
    as_json: Json = False,
    glossary: Annotated[Path | None, typer.Option(help="Lines of term, tab, translation that must be used.")] = None,
    unknown: Annotated[
        Unknown, typer.Option(case_sensitive=False, help="What becomes of a word that training never saw.")
    ] = Unknown.GUESS,
    split: Annotated[bool, typer.Option("--split/--no-split", help="Translate a line sentence by sentence.")] = True,
    markup: Annotated[
        bool, typer.Option("--markup", help="Keep tags and placeholders in plain text too, as in XLIFF and PO.")
    ] = False,
    beam: Annotated[int | None, typer.Option(min=1, help="The pop limit. Default: the model's.")] = None,
    distortion_limit: Annotated[int | None, typer.Option(min=0, help="Default: the model's.")] = None,
    extensions: Extensions = None,
    threads: Threads = None,
    temp_dir: TempDir = None,
    cluster: Cluster = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Translate raw text or SGML line by line, or fill the empty targets of an XLIFF or PO file."""
    from smt.corpus.files import is_standard_stream, open_output, write_batches
    from smt.experiment.documents import Document
    from smt.experiment.extensions import load_extensions
    from smt.experiment.glossary import read_glossary
    from smt.experiment.line_translator import LineTranslator
    from smt.experiment.model import load
    from smt.experiment.passages import draft_passages, passages_of

    require_apart([output], [source, glossary])
    model = load(folder, load_extensions(extensions or []))
    if unknown != Unknown.GUESS:
        model = model.with_unknown(cast("Handling", unknown.value))
    if search := {k: v for k, v in {"beam": beam, "distortion_limit": distortion_limit}.items() if v is not None}:
        model = model.with_search(**search)
    terms = model.glossary(read_glossary(glossary, encoding)) if glossary else None
    document = Document(source, encoding)
    languages = model.pipeline.source_reader.lang, model.pipeline.target_reader.lang

    with (
        decoding_workspace(cluster, temp_dir, folder) as workspace,
        show_progress(quiet or is_standard_stream(output)) as progress,
    ):
        options: dict[str, Any] = {"glossary": terms, "threads": threads, "workspace": workspace, "progress": progress}
        if document.is_form and not n_best and not as_json:
            form = document.form(languages)
            drafts = draft_passages(model, passages_of(model, form.blanks, split), **options)
            with open_output(output) as file:
                file.write(form.filled(drafts))
            return say(f"Filled {len(drafts):,} empty targets, and marked them for review.", quiet)
        translator = LineTranslator(model, split, markup, options)

        def answer(batch: "Lines") -> list[str]:
            if not n_best and not as_json:
                return translator.translate(batch)
            lists = translator.n_best(batch, n_best or 1)
            if as_json:
                return [_json_line(line, found, bool(n_best)) for line, found in zip(batch.lines, lists, strict=True)]
            return list(chain.from_iterable(_n_best_lines(*pair) for pair in enumerate(lists, batch.first_line - 1)))

        answers = map(answer, document.batches())
        write_batches(output, answers if n_best or as_json else document.filled(answers, *languages))


def _json_line(source: str, found: list["Translation"], with_list: bool) -> str:
    def described(translation: "Translation") -> dict[str, Any]:
        return {
            "translation": translation.text,
            "score": translation.score,
            "features": translation.features,
            "unknown": translation.unknown,
            "unknown_handling": [
                {"word": p.source, "handling": p.handling, "translation": p.target, "confidence": p.confidence}
                for p in translation.phrases
                if p.origin == "unknown"
            ],
            "phrases": [vars(phrase) for phrase in translation.phrases],
        }

    match = found[0].match
    record = (
        {"source": source}
        | described(found[0])
        | {"match": match and vars(match)}
        | ({"n_best": list(map(described, found))} if with_list else {})
    )
    # Some readers end a line at these characters too.
    return json.dumps(record, ensure_ascii=False).translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)})


def _n_best_lines(number: int, found: list["Translation"]) -> Iterator[str]:
    from smt.moses.n_best import n_best_line

    return (n_best_line(number, translation.text, translation.features, translation.score) for translation in found)
