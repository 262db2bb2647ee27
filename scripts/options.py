"""The arguments and flags that several subcommands share."""

import json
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
AGENT_HELP = "A built-in name, a run folder or module:attribute."


def parse_rules(given: list[str] | None) -> dict[str, Any]:
    """Keywords from KEY=VALUE texts. A value is JSON, a comma-separated list, or else plain text."""
    rules = {}
    for text in given or ():
        key, equals, value = text.partition("=")
        if not equals:
            raise ValueError(f"--rule takes KEY=VALUE, not {text!r}")
        rules[key.strip().lower().replace("-", "_")] = parse_value(value)
    return rules


def parse_value(text: str) -> Any:
    text = text.strip()
    try:
        return json.loads(text.lower() if text.isalpha() else text)
    except json.JSONDecodeError:
        return [parse_value(part) for part in text.split(",")] if "," in text else text
