"""`smt translate`."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from smt.cli.options import (
    Encoding,
    Extensions,
    Input,
    Json,
    ModelFolder,
    Output,
    Quiet,
    Threads,
    require_apart,
    show_progress,
)

if TYPE_CHECKING:
    from smt.experiment.lines import Lines
    from smt.experiment.translations import Translation

app = typer.Typer()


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
    beam: Annotated[int | None, typer.Option(min=1, help="The pop limit. Default: the model's.")] = None,
    distortion_limit: Annotated[int | None, typer.Option(min=0, help="Default: the model's.")] = None,
    extensions: Extensions = None,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Translate raw text or SGML. Line N of the output answers line N of the input."""
    from smt.corpus.files import is_standard_stream, write_batches
    from smt.experiment.documents import Document
    from smt.experiment.extensions import load_extensions
    from smt.experiment.glossary import read_glossary
    from smt.experiment.model import load

    require_apart([output], [source, glossary])
    model = load(folder, load_extensions(extensions or []))
    if search := {k: v for k, v in {"beam": beam, "distortion_limit": distortion_limit}.items() if v is not None}:
        model = model.with_search(**search)
    terms = model.glossary(read_glossary(glossary, encoding)) if glossary else None
    document = Document(source, encoding)

    with show_progress(quiet or is_standard_stream(output)) as progress:

        def answer(batch: "Lines") -> list[str]:
            if not n_best and not as_json:
                return model.translate(batch, glossary=terms, threads=threads, progress=progress)
            lists = model.n_best(batch, n_best or 1, glossary=terms, threads=threads, progress=progress)
            if as_json:
                return [_json_line(line, found, bool(n_best)) for line, found in zip(batch.lines, lists, strict=True)]
            return list(chain.from_iterable(_n_best_lines(*pair) for pair in enumerate(lists, batch.first_line - 1)))

        answers = map(answer, document.batches())
        languages = model.pipeline.source_reader.lang, model.pipeline.target_reader.lang
        write_batches(output, answers if n_best or as_json else document.filled(answers, *languages))


def _json_line(source: str, found: list["Translation"], with_list: bool) -> str:
    def described(translation: "Translation") -> dict[str, Any]:
        return {
            "translation": translation.text,
            "score": translation.score,
            "features": translation.features,
            "unknown": translation.unknown,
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
