"""A file with empty targets to fill."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from smt.corpus.formats.pairs import Languages
from smt.errors import SmtError
from smt.text.placeholders import Marks

AUTHOR = "factored-smt"


class Form(Protocol):
    """Attributes:
    blanks: The source of each empty target, with a character for each of its marks.
    """

    blanks: list[tuple[str, Marks]]

    def filled(self, drafts: Sequence[tuple[str, int | None]]) -> bytes:
        """The file, given for each blank its translation, with the same characters, and its match in per cent."""


def review_note(matches: Iterable[int | None]) -> str:
    """What a reviser reads beside a unit. The weakest match of its parts counts."""
    known = [match for match in matches if match is not None]
    return "Machine translation, to be reviewed." + (f" Memory match: {min(known)}%." if known else "")


def wrong_direction(name: str, found: Languages, wanted: Languages) -> SmtError:
    return SmtError(
        f"{name}: is to be translated {f'from {found[0]} ' if found[0] else ''}into {found[1] or wanted[1]}, but the "
        f"model translates {wanted[0]} into {wanted[1]}. Use another model, or correct the file's language codes."
    )
