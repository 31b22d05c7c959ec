"""The one exception that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class SmtError(Exception):
    """Bad input or settings. The message names the cause and the remedy, and the file and line where there is one."""


def nearest(name: str, valid: Iterable[str]) -> str:
    """The remedy for a wrong name: the nearest valid one, and the others."""
    by_lower = {choice.lower(): choice for choice in valid}
    close = get_close_matches(name.lower(), by_lower, n=1, cutoff=0.5)
    choices = f"Choose from {', '.join(by_lower.values())}." if by_lower else "None is defined."
    return f"Did you mean {by_lower[close[0]]}? {choices}" if close else choices
