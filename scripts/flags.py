"""The arguments and flags that several subcommands share, and the parsing of KEY=VALUE flags such as --rule."""

import inspect
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from .games import games_with

GameName = Annotated[
    str, typer.Argument(metavar="GAME", help=f"{' or '.join(games_with('page.py'))}.", show_default=False)
]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
Rules = Annotated[
    list[str] | None,
    typer.Option(
        "--rule",
        metavar="KEY=VALUE",
        help="A rule option, such as periods=1, row_tackles=true or squads=home.csv,None. One for each key.",
        show_default=False,
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option(
        help="Worker processes, or -1 for one per CPU. The default is 1, or all with --ray.", show_default=False
    ),
]
OnRay = Annotated[bool, typer.Option("--ray", help="Work on the Ray cluster that runs here or at RAY_ADDRESS.")]
AdjustLuck = Annotated[
    bool, typer.Option("--adjust-luck", help="Also give scores with the luck of cards and dice taken out.")
]
MoveTime = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="An agent of your own forfeits if a move takes longer.", show_default=False),
]
Host = Annotated[str, typer.Option(help="The address to listen on. There is no login.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on. 0 takes any free one.")]
AllowHost = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Another host name to answer to. May be repeated.", show_default=False),
]
Precision = Annotated[
    float | None,
    typer.Option(
        help="Instead of --games, play until each interval is within ± this of its score.", show_default=False
    ),
]
AGENT_HELP = (
    "A built-in name, a run folder, an .onnx file, module:attribute, file.py:attribute, an SB3 .zip file, "
    "or chat:MODEL for a language model at OPENAI_BASE_URL."
)


_DEFAULT_WORDS = ("none", "null", "default")  # Any of these asks for a side's default squad or lineup.
_LINEUP = 11  # The number of names in a lineup.
_MAX_DIGITS = 30


def arena_flags(
    move_time: MoveTime = None,
    records: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new .jsonl file to record every match in.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder for results as they arrive.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the work that is stored in --out.")] = False,
    jobs: Jobs = None,
    ray: OnRay = False,
    batch: Annotated[
        int | None,
        typer.Option(help="How many games to play at once. The default is a tenth of them, from 20 to 2,048."),
    ] = None,
) -> None:
    """Declare, for `with_flags`, the flags that `match`, `tournament` and `rate` pass on under the same names."""


def with_flags(declared: Callable[..., None]) -> Callable[[Any], Any]:
    """Return a decorator that gives a command the parameters of `declared` too. They arrive in its `**` parameter."""

    def add(command: Any) -> Any:
        *own, _ = inspect.signature(command).parameters.values()
        command.__signature__ = inspect.Signature([*own, *inspect.signature(declared).parameters.values()])
        return command

    return add


def parse_rules(given: list[str] | None) -> dict[str, Any]:
    """Turn the KEY=VALUE texts of --rule into a game's keywords. What cannot be read is an InputError."""
    return {
        key: _names(key, text) if key in ("board", "squads", "lineups") else parse_value(text)
        for key, text in key_values("--rule", given)
    }


def key_values(flag: str, given: list[str] | None) -> Iterator[tuple[str, str]]:
    """Split each KEY=VALUE text that was given to `flag`, and yield the key, as a Python name, and the value's text.

    Two different values for one key are an InputError, except for --vary, which collects them.
    """
    met: dict[str, str] = {}
    for text in given or ():
        key, equals, value = text.partition("=")
        key, value = key.strip().lower().replace("-", "_"), value.strip()
        if not equals or not value:
            raise _refusal(f"{flag} takes KEY=VALUE, not {text!r}")
        if met.setdefault(key, value) != value and flag != "--vary":
            raise _refusal(f"{flag} gives {key} twice, as {met[key]!r} and {value!r}; give it once")
        yield key, value


def parse_value(text: str) -> Any:
    """Read a value as None, as JSON or as a comma-separated list of values, and otherwise keep it as text."""
    text = text.strip()
    if text.lower() == "none":
        return None
    try:
        return _json(text.lower() if text.isalpha() else text)
    except json.JSONDecodeError:
        return [parse_value(part) for part in text.split(",")] if "," in text else text


def _names(key: str, text: str) -> Any:
    """Read the value of a rule option that names files or players, for both sides or as a pair with one for each.

    It is a file's path, JSON or comma-separated names. Outside JSON, a name stays text even if it is 007 or true.
    """
    if key != "lineups" and _is_file(text):
        return text
    if text[0] in '[{"':
        try:
            return _json(text)
        except json.JSONDecodeError as error:
            is_list_of_quoted_names = text[0] == '"' and "," in text
            if not is_list_of_quoted_names:
                raise _refusal(f"--rule {key} is not valid JSON ({error}); or write it without brackets") from None
    parts = [part.strip().strip('"') for part in ([text] if key == "board" else text.split(","))]
    if not all(parts):
        raise _refusal(f"--rule {key} has an empty part; remove the comma, or write None for a side's default")
    names = [None if part.lower() in _DEFAULT_WORDS and not _is_file(part) else part for part in parts]
    if key == "lineups" and len(names) == 2 * _LINEUP:
        return [parts[:_LINEUP], parts[_LINEUP:]]
    if key == "lineups" and len(names) == _LINEUP + 1 and None in (names[0], names[-1]):
        return [None, parts[1:]] if names[0] is None else [parts[:-1], None]
    if len(names) > 2:  # This is one lineup, in which a player may well be called Default.
        return parts
    return names if len(names) == 2 else names[0]


def _is_file(name: str) -> bool:
    return os.path.isfile(os.path.expanduser(name))


def _json(text: str) -> Any:
    """Parse JSON with limits on numbers and nesting. NaN and Infinity, which are not JSON, stay text."""

    def whole(digits: str) -> int:
        if len(digits) > _MAX_DIGITS:
            raise _refusal(f"a number may have {_MAX_DIGITS} digits, and {digits[:10]}... has {len(digits):,}")
        return int(digits)

    try:
        return json.loads(text, parse_int=whole, parse_constant=str)
    except RecursionError:
        raise _refusal("a value has lists that are nested too deeply") from None


def _refusal(message: str) -> Exception:
    from ..envs import InputError  # This is imported late, so that --help does not wait for numpy.

    return InputError(message)
