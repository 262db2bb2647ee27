"""The `bordsport` command. Each subcommand imports what it needs when it runs, so that `--help` answers at once."""

import sys
import warnings
from importlib.metadata import version
from io import TextIOWrapper
from typing import Annotated

from .errors import errors_in_one_line

with errors_in_one_line():
    import typer

from .bench.command import bench
from .export import export
from .games import by_game
from .match import match
from .play import play
from .rate import rate
from .replay import replay
from .review import review
from .serve import serve
from .sweep import sweep
from .tournament import tournament
from .train import exploit, train

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (play, serve, train, exploit, export, match, tournament, rate, sweep, replay, review, bench):
    app.command()(command)
app.add_typer(by_game("advise", "Ask for the best play in a position, the best lineup, or a card for the table."))
app.add_typer(by_game("train_champion", "Train an agent that searches, as champion does."))
app.add_typer(by_game("distil", "Teach a policy network by champion's value network."))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(version("bordsport"))
        raise typer.Exit


@app.callback()
def bordsport(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Train, measure and play agents for the table games Hockey and Football."""


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    from ..agents.storage.display import escaped

    print(f"warning: {escaped(str(message))}", file=sys.stderr)


def main() -> None:
    """Run the command. Bad input, a file error or a missing library prints one line and exits with status 2."""
    if isinstance(sys.stdout, TextIOWrapper):  # A pipe on Windows is not UTF-8, so spell out what it cannot carry.
        sys.stdout.reconfigure(errors="backslashreplace")
    with errors_in_one_line(), warnings.catch_warnings():
        warnings.showwarning = _show_warning
        app(prog_name="bordsport")


if __name__ == "__main__":
    main()
