"""`bordsport advise`, with a command for each game."""

import typer

from .advise_football import football
from .advise_hockey import hockey

advise = typer.Typer(name="advise", no_args_is_help=True, help="Ask for the best play in a position.")
for command in (hockey, football):
    advise.command()(command)
