"""The arguments that name parallel text: two files, or one bilingual file in their place."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from smt.corpus.formats.kinds import format_named

SourceOrBoth = Annotated[
    Path,
    typer.Argument(
        metavar="SRC", help="Raw source text, a sentence a line; or one TMX, XLIFF, PO, TSV, CSV or ZIP file."
    ),
]
OptionalTarget = Annotated[
    Path | None, typer.Argument(metavar="TGT", help="Its translation, line by line, unless SRC holds both.")
]


class WithDevFiles(TyperCommand):
    """Lets `--dev` take one file or two. An option has a fixed number of values, so a missing one is given as empty."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [part for word in args for part in (word.split("=", 1) if word.startswith("--dev=") else [word])]
        for place in reversed([place for place, word in enumerate(words[:-1]) if word == "--dev"]):
            following = words[place + 2 :][:1]
            # After a bilingual file, what follows may be SRC, if that has not come yet.
            if not following or _is_option(following[0]) or (format_named(words[place + 1]) and _is_option(words[0])):
                words.insert(place + 2, "")
        return super().parse_args(ctx, words)


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"
