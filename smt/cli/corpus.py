"""`smt corpus`."""

import typer

app = typer.Typer()
