"""Football positions from files: the JSON of `env.position()`, or the same keys typed by hand as YAML."""

import re
from typing import Any

import yaml

from ....envs.core.checks import InputError, as_text, refuse_workbook, short

MAX_BYTES = 20_000
FORMAT = 1
MAX_DEPTH = 4  # the position, a pair, one side's list, and in `ratings` one footballer's

_WAY_OUT = "save it as UTF-8 text, in YAML or JSON"
_NOTHING = ("", "-", "–", "—", "~", "off", "none", "null")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}
# A position's keys, by how their values are read.
_PLAYERS = ("to_move", "restarter", "second_kick_off")
_CODES = ("phase", "restart")
_NAMES = ("lineups", "benches")
_LISTS_BY_PLAYER = ("pieces", "yellow", "ratings", *_NAMES)
_PAIRS = ("score", "injured", "substitutions")


def parse_position(content: bytes) -> dict[str, Any]:
    """Turn a file's bytes into a position as `reset` takes it. Raises an InputError if they are no such file.

    Only the form is checked here. A value that cannot be understood is passed on as it is, for `reset` to refuse.
    """
    if len(content) > MAX_BYTES:
        refuse_workbook(content, _WAY_OUT)
        raise InputError(f"a position file may have at most {MAX_BYTES:,} bytes")
    text = as_text(content, _WAY_OUT).expandtabs().replace("\N{NO-BREAK SPACE}", " ")
    try:
        root = yaml.compose(text, yaml.BaseLoader)  # every value stays text, and nothing is built or run
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}" if error.problem_mark else "the file"
        raise InputError(
            f"{line} is neither JSON nor YAML ({error.problem}); write one `key: value` a line, "
            "begin a title or comment with #, and write off for a piece that has left"
        ) from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):  # a bad \U escape gives the last two
        raise InputError("the file is neither JSON nor YAML") from None
    if not isinstance(root, yaml.MappingNode):
        raise InputError("this is no position: write one `key: value` a line, for to_move, points, ball and pieces")
    position = {key: _value(key, given) for key, given in _plain(root, 1, set()).items()}
    if (version := position.pop("format", FORMAT)) != FORMAT:
        raise InputError(f"this version of bordsport reads format {FORMAT}, not {short(version)}")
    return position


def _plain(node: yaml.Node, depth: int, met: set[int]) -> Any:
    """Turn a YAML node into text, lists and dicts. `met` has the ids of the nodes so far, to refuse aliases."""
    line = f"line {node.start_mark.line + 1}"
    if isinstance(node, yaml.ScalarNode):
        return node.value.strip()
    if depth > MAX_DEPTH or id(node) in met:
        raise InputError(f"{line}: a position has no lists that are nested so deeply, or used twice")
    met.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        return [_plain(part, depth + 1, met) for part in node.value]
    mapping: dict[str, Any] = {}
    for name, part in node.value:
        if (key := _word(str(_plain(name, depth + 1, met)))) in mapping:
            raise InputError(f"line {name.start_mark.line + 1}: the key {short(key)} is there twice")
        mapping[key] = _plain(part, depth + 1, met)
    return mapping


def _word(text: str) -> str:
    """Spell a key or a code as the game does: "To move" becomes "to_move"."""
    return re.sub(r"[\s_-]+", "_", text.casefold())


def _value(key: str, given: Any) -> Any:
    """Read what was typed for one of a position's keys, in the way that suits that key."""
    if key in _PLAYERS:
        return _player(given)
    if key in _CODES:
        return _word(given) if isinstance(given, str) else given
    if key in _LISTS_BY_PLAYER:
        sides = _pair(key, given)
        return [_entries(key, side) for side in sides] if isinstance(sides, list) else sides
    if key in _PAIRS:
        return _entries(key, _pair(key, given))
    return _entries(key, given) if key == "passed" else _single(given)


def _player(given: Any) -> Any:
    """Read "player_1", "Player 1" or "1" as a player's number."""
    found = re.fullmatch(r"(?:player_?)?([01])", _word(given)) if isinstance(given, str) else None
    return int(found[1]) if found else _single(given)


def _pair(key: str, given: Any) -> Any:
    """Read a pair that stands under the headings player_0 and player_1. In `yellow`, either may be left out."""
    if not isinstance(given, dict):
        return given
    sides = {_player(name): side for name, side in given.items()}
    if len(sides) < len(given) or not sides.keys() <= {0, 1} or (len(sides) < 2 and key != "yellow"):
        raise InputError(f"{key} is given by player_0 and player_1, not by {short(list(given))}")
    return [sides.get(player, []) for player in (0, 1)]


def _entries(key: str, given: Any) -> Any:
    """Read a list, which may be typed on one line with spaces, commas or semicolons; a score also as 2-1."""
    if isinstance(given, str):
        if key in ("yellow", "passed", "benches") and given.casefold() in _NOTHING:
            return []
        if key == "score":
            given = re.sub(r"(?<=[0-9])\s*[-–—:]", " ", given)
        separators = r"[,;]" if key in _NAMES else r"[\s,;]"
        given = [part.strip() for part in re.split(separators, given) if part.strip()]
    if not isinstance(given, list):
        return given
    if key == "ratings":
        return [_entries("one footballer's ratings", card) for card in given]
    if key in _NAMES:
        return [None if isinstance(name, str) and name.casefold() in _NOTHING else name for name in given]
    return [_single(part) for part in given]


def _single(given: Any) -> Any:
    """Read text as a whole number, None or a flag if it looks like one, and otherwise leave it as it is."""
    if not isinstance(given, str):
        return given
    if number := re.fullmatch(r"([+-]?[0-9]{1,9})(\.0)?", given):
        return int(number[1])
    return None if given.casefold() in _NOTHING else _FLAGS.get(given.casefold(), given)
