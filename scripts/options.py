"""The arguments and flags that several subcommands share."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

GameName = Annotated[str, typer.Argument(metavar="GAME", help="hockey or football.", show_default=False)]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
Rules = Annotated[
    list[str] | None,
    typer.Option(
        "--rule",
        metavar="KEY=VALUE",
        help="A rule option, such as periods=1, row_tackles=true or squads=home.csv,away.csv. May be repeated.",
        show_default=False,
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option(help="Worker processes, or -1 for one a CPU. By default 1, and with --ray all.", show_default=False),
]
OnRay = Annotated[bool, typer.Option("--ray", help="Work on the Ray cluster that runs here or at RAY_ADDRESS.")]
Batch = Annotated[
    int | None,
    typer.Option(
        help="Games played and stored together: by default a tenth, from 20 to 2,048. Fewer suit slow agents.",
        show_default=False,
    ),
]
RecordsFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A new .jsonl file to record every match in.", show_default=False)
]
ResultsFolder = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="A folder for results as they arrive.", show_default=False)
]
Resume = Annotated[bool, typer.Option("--resume", help="Go on with what --out holds.")]
AGENT_HELP = "A built-in name, a run folder, module:attribute, file.py:attribute or an SB3 .zip file."


def parse_rules(given: list[str] | None) -> dict[str, Any]:
    """Keywords from KEY=VALUE texts. A value is JSON, a comma-separated list, or else plain text."""
    return {key: parse_value(value) for key, value in key_values("--rule", given)}


def key_values(flag: str, given: list[str] | None) -> Iterator[tuple[str, str]]:
    for text in given or ():
        key, equals, value = text.partition("=")
        if not equals:
            from ..envs import InputError

            raise InputError(f"{flag} takes KEY=VALUE, not {text!r}")
        yield key.strip().lower().replace("-", "_"), value


def parse_value(text: str) -> Any:
    text = text.strip()
    try:
        return json.loads(text.lower() if text.isalpha() else text)
    except json.JSONDecodeError:
        return [parse_value(part) for part in text.split(",")] if "," in text else text
