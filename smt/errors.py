"""The one exception that users are meant to see."""


class SmtError(Exception):
    """Bad input or settings. The message names the cause and the remedy, and the file and line where there is one."""
