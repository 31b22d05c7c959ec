"""`smt inspect` and `smt explain`."""

import typer

app = typer.Typer()
