"""`smt decode`, which is also installed as `smt-moses`. Its flags have Moses's syntax, so typer only passes them on."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from smt.cli.options import require_apart, say, show_progress

if TYPE_CHECKING:
    from smt.decode import Sentence
    from smt.moses.input import InputFormat
    from smt.moses.loader import MosesModel
    from smt.moses.output import Result
    from smt.moses.parameters import Parameters

app = typer.Typer()

_BATCH = 2000  # lines that are encoded at once, however many have arrived


@app.command(add_help_option=False, context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def decode(context: typer.Context) -> None:
    """Decode with a moses.ini, by Moses's flags and formats."""
    run(context.args)


def main() -> None:
    from smt.cli.main import run_guarded

    run_guarded(lambda: run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> None:
    from smt.moses.parameters import SUPPORTED, Parameters, UsageError

    if {"-h", "-help", "--help"}.intersection(arguments):
        print("Usage: smt decode -f moses.ini [FLAGS]\n\nDecode with a Moses model. A flag overrides the ini's section")
        print("of its name, and may start with - or --.\n\nFlags:")
        for name, (short, usage) in SUPPORTED.items():
            print(f"  {f'-{name}, -{short}' if short else f'-{name}':34}{usage}")
        return
    try:
        _decode(Parameters.parse(arguments))
    except UsageError as error:
        say(f"error: {error}")
        sys.exit(2)


def _decode(parameters: "Parameters") -> None:
    from smt.corpus.files import write_lines
    from smt.moses.configuration import Configuration
    from smt.moses.input import InputFormat
    from smt.moses.loader import load_model
    from smt.moses.output import OutputFormat, Result, weight_lines

    configuration = Configuration.of(parameters)
    reading, writing = InputFormat.of(parameters), OutputFormat(configuration)
    if parameters.is_on("show-weights"):
        return write_lines(None, weight_lines(configuration))
    threads = None if (cores := parameters.one("threads", "all")).text.lower() == "all" else cores.integer(1, 1024)
    first = parameters.one("start-translation-id", "0").integer()
    list_file, count, is_distinct = _n_best_request(parameters)
    links_file = parameters.one("alignment-output-file").text
    source, encoding = parameters.one("input-file", "-").text, parameters.one("encoding", "utf-8").text
    model_files = [feature.file(parameters.ini) for feature in configuration.features if feature.path]
    require_apart([Path(list_file), Path(links_file)], [Path(source), parameters.ini, *model_files])
    with show_progress(parameters.is_on("quiet") or not parameters.one("verbose", "1").integer()) as progress:
        model = load_model(configuration, threads=threads, progress=progress)

    def results() -> Iterator[Result]:
        for start, sentences in _batches(source, encoding, reading, model):
            found = model.decoder.decode(sentences, count, writing.distinct if is_distinct else (), threads)
            yield from map(Result, range(first + start, first + start + len(sentences)), sentences, found)

    outputs: list[tuple[str, Callable[[Result], Iterable[str]]]] = [
        (list_file, lambda result: writing.n_best(result, model.decoder.model.columns)),
        (links_file, writing.alignment),
        ("" if list_file == "-" else "-", writing.best),
    ]
    _write(results(), [(path, lines_of) for path, lines_of in outputs if path])


def _n_best_request(parameters: "Parameters") -> tuple[str, int, bool]:
    """The file, or "" if no list is asked for; the list's length; and whether its translations must differ."""
    if "n-best-list" not in parameters.values:
        return "", 1, False
    values = parameters.all("n-best-list")
    values = values if values[1:] else parameters.one("n-best-list").words() or values
    if len(values) not in (2, 3):
        values[0].refuse("give a file, a length and, if translations must differ, the word distinct.")
    return values[0].text, values[1].integer(1, 10**6), any(value.choice({"distinct": True}) for value in values[2:])


def _batches(
    source: str, encoding: str, reading: "InputFormat", model: "MosesModel"
) -> Iterator[tuple[int, list["Sentence"]]]:
    """The sentences as they arrive, each batch with the count of those before it."""
    from smt.corpus.files import display_name, read_batches
    from smt.moses.parameters import Value

    done, name = 0, display_name(source)
    for arrived in read_batches(source, encoding):
        for start in range(0, len(arrived), _BATCH):
            lines = [
                Value(text, f"{name}, line {n}") for n, text in enumerate(arrived[start : start + _BATCH], done + 1)
            ]
            yield done, reading.sentences(lines, model)
            done += len(lines)


def _write(results: Iterable["Result"], outputs: Sequence[tuple[str, Callable[["Result"], Iterable[str]]]]) -> None:
    """Each result is flushed as it comes, for scripts that talk to the decoder through pipes."""
    from smt.corpus.files import open_output

    with ExitStack() as stack:
        files = [(stack.enter_context(open_output(path)), lines_of) for path, lines_of in outputs]
        for result in results:
            for file, lines_of in files:
                file.write("".join(f"{line}\n" for line in lines_of(result)).encode())
                file.flush()
