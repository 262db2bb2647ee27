"""How the subcommands print: results on standard output, progress on standard error, and users' text as text."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def print_json(data: Any) -> None:
    """Print data, which may hold result objects, as one line of JSON."""
    from ..agents.arena.reports import as_data

    print(json.dumps(data, default=as_data, allow_nan=False))


def print_line(text: str) -> None:
    """Print one line that may hold users' text, whose control characters are spelt out."""
    from ..agents.storage.display import escaped

    out.print(escaped(text), soft_wrap=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a table whose first column is aligned left and whose others, which hold figures, are aligned right."""
    from ..agents.storage.display import escaped

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for number, heading in enumerate(headings):
        table.add_column(Text(escaped(heading)), justify="right" if number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(escaped(cell)) for cell in row))
    if out.is_terminal:
        out.print(table)
    else:  # A file or a pipe has no width to fold the cells to.
        Console(width=10_000).print(table)


@contextmanager
def stray_output_to_stderr() -> Iterator[None]:
    """Send what the block prints, from Python, C or worker processes, to standard error and out of the results."""
    sys.stdout.flush()
    results = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(results, 1)
        os.close(results)


def with_interval(value: float, interval: Sequence[float], digits: int = 3) -> str:
    """Format a figure with its interval, as in "0.520 (0.489 to 0.551)"."""
    return f"{value:.{digits}f} ({interval[0]:.{digits}f} to {interval[1]:.{digits}f})"


def print_usage(name: str, usage: Mapping[str, int]) -> None:
    """Print a language model's calls, bad replies and tokens. For any other agent, `usage` is empty."""
    if usage:
        tokens = [f", {count:,} {key.replace('_', ' ')}" for key, count in usage.items() if key.endswith("_tokens")]
        replies = f"{usage['illegal']:,} illegal and {usage['unreadable']:,} unreadable replies"
        print_line(f"{name}: {usage['calls']:,} calls, {replies}{''.join(tokens)}")


def seat_report(score: float | None, interval: Sequence[float] | None, teams_differ: bool) -> str:
    """Put player 0's score into words. With `teams_differ` the seats kept different teams, so it compares those."""
    if score is None or interval is None:
        figure = "is not known, since an earlier release played some of these games and did not count it"
    else:
        figure = f"is {with_interval(score, interval)}, whichever agent sat there"
    if teams_differ:
        return f"The two teams differ. The score of the first, which is player_0's, {figure}."
    return f"The score of player_0 {figure}."


@contextmanager
def progress_bar(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Show a bar if standard error is a terminal, and yield a function that advances it by a given amount."""
    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda amount: bar.advance(task, amount)
