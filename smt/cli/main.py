"""The `smt` command. Command files import the stages inside their functions, so that help answers at once."""

import gc
import os
import signal
import sys
from collections.abc import Callable

import typer

from smt.cli import (
    align,
    corpus,
    decode,
    export,
    extract,
    inspect,
    lexicon,
    lm,
    memory,
    run,
    score,
    serve,
    tag,
    text,
    train,
    translate,
)
from smt.cli.options import say
from smt.errors import SmtError

app = typer.Typer(
    help="Factored phrase-based statistical machine translation.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(run.app)
app.add_typer(train.app)
app.add_typer(translate.app)
app.add_typer(serve.app)
app.add_typer(memory.app)
app.add_typer(inspect.app)
app.add_typer(corpus.app)
app.add_typer(text.app)
app.add_typer(align.app)
app.add_typer(extract.app)
app.add_typer(decode.app)
app.add_typer(export.app)
app.add_typer(lm.app)
app.add_typer(score.app)
app.add_typer(tag.app)
app.add_typer(lexicon.app)


def run_guarded(command: Callable[[], object]) -> None:
    """Run a command so that bad input ends in one message and status 1, and a closed pipe in silence."""
    # Ending by an exception removes temporary files.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    # Our own threads fill the cores, and BLAS takes long to start its pool.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000, 1, 1)  # looking for cycles every 700 objects slows imports and tokenising
    try:
        command()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (SmtError, OSError) as error:
        say(f"error: {error}")
        sys.exit(1)
    except MemoryError:
        say("error: out of memory. Use fewer threads, a smaller beam or less text.")
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)


def main() -> None:
    run_guarded(app)
