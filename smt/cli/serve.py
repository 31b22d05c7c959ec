"""`smt serve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from smt.cli.options import Encoding, Extensions, ModelFolder, Quiet, Threads, say
from smt.cli.translate import Unknown
from smt.errors import SmtError

if TYPE_CHECKING:
    from smt.experiment.unknown_words import Handling

app = typer.Typer()


@app.command()
def serve(
    folder: ModelFolder,
    host: Annotated[str, typer.Option(help="Any address but loopback needs an API key.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 5000,
    api_key: Annotated[
        str | None, typer.Option(envvar="SMT_API_KEY", help="Prefer the variable: other users can see a command line.")
    ] = None,
    max_characters: Annotated[int, typer.Option(min=1, help="The most in one request.")] = 20_000,
    max_queue: Annotated[int, typer.Option(min=1, help="The most requests in hand at once.")] = 128,
    unknown: Annotated[Unknown, typer.Option(case_sensitive=False, help="As for `smt translate`.")] = Unknown.GUESS,
    markup: Annotated[bool, typer.Option("--markup", help="Keep tags and placeholders in plain text too.")] = False,
    glossary: Annotated[Path | None, typer.Option(help="As for `smt translate`.")] = None,
    extensions: Extensions = None,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Translate over HTTP, with LibreTranslate's interface and a page to type in."""
    from smt.experiment.extensions import load_extensions
    from smt.experiment.glossary import read_glossary
    from smt.experiment.model import load
    from smt.server.settings import ServerSettings

    try:
        from smt.server.app import create_app
        from smt.server.listening import listen, run, url_of
        from smt.server.translator import Translator
    except ModuleNotFoundError as error:
        raise SmtError(f"The server needs {error.name}. Install it: pip install 'factored-smt[server]'.") from None

    settings = ServerSettings(api_key, max_characters)
    with listen(host, port, settings) as listener:
        model = load(folder, load_extensions(extensions or [])).with_unknown(cast("Handling", unknown.value))
        terms = read_glossary(glossary, encoding) if glossary else None
        service = create_app(Translator(model, terms, markup, threads, max_queue), settings)
        say(f"Serving {folder} at {url_of(listener)} until Ctrl-C.", quiet)
        run(service, listener)
