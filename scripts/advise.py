"""`bordsport advise`, with a command for each game that gives advice."""

import typer

from .games import games_with, part_of

advise = typer.Typer(name="advise", no_args_is_help=True, help="Ask for the best play in a position.")
for game in games_with("advise.py"):
    advise.command(game)(part_of(game, "advise").advise)
