"""`smt lexicon`."""

import typer

app = typer.Typer()
