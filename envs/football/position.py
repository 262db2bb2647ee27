"""A match's public state as plain data, and back.

A position is in player 0's view, and its pairs are by player. The manual lists its keys. `match` is a batch of one, and
`given` a user's position, from which the `_read` functions fill it.
"""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Any, TypeVar

import numpy as np

from ..core.arrays import Bools
from ..core.checks import InputError, flag, items, keyed, one_of, whole_number, without_format
from .actions import BENCH, KEEPER, SLOTS
from .board import Board
from .context import Rules
from .offside import offside_line
from .pitch import Pitch
from .position_checks import check_positions
from .squad import MAX_RATING, Squad
from .start import fill_team, read_skills, set_out, set_skills
from .state import (
    MAX_HEAD_START,
    NOBODY,
    SLOTS_IN,
    SUBSTITUTIONS,
    FootballState,
    Phase,
    Restart,
    put_ball,
    turn_round,
)

Code = TypeVar("Code", bound=IntEnum)

POSITION_FORMAT = 1  # the version that a position file may state
_TURN_FLAGS = ("locked", "in_air", "may_head")
_REQUIRED = ("to_move", "points", "ball", "pieces")
_OPTIONAL = (
    *("score", "minute", "phase", "restart", "restarter", "second_kick_off", "passed", "runner", *_TURN_FLAGS),
    *("lineups", "benches", "yellow", "injured", "substitutions", "over", "ratings"),
)
_USUAL_RESTART = {Phase.TAKER: Restart.FREE_KICK, Phase.CORNER: Restart.CORNER}
_ONLY = np.zeros(1, np.intp)  # the rows of a batch of one


def position(
    board: Board, pitch: Pitch, squads: Sequence[Squad], state: FootballState, row: int, always_ratings: bool
) -> dict[str, Any]:
    """Return the match in `row` as JSON-ready data, with points and footballers by name.

    It has the key `ratings` if `always_ratings`, or if the footballers' skills are not those in `squads`.
    """
    match = state.take(np.array([row]))
    to_move = int(match.to_move[0])
    turn_round(pitch, match, match.to_move.nonzero()[0])
    present = np.concatenate([match.pieces[0] != pitch.off, match.bench[0] > 0], axis=1)
    names = [
        [squad.name(member) if there else None for member, there in zip(members, places, strict=True)]
        for squad, members, places in zip(squads, match.members[0].tolist(), present.tolist(), strict=True)
    ]
    data = {
        "to_move": to_move,
        "score": match.score[0].tolist(),
        "minute": int(match.minute[0]),
        "points": int(match.points[0]),
        "ball": board.name(match.ball[0]),
        "pieces": [[None if at == pitch.off else board.name(at) for at in side] for side in match.pieces[0].tolist()],
        "phase": Phase(match.phase[0]).name.lower(),
        "restart": Restart(match.restart[0]).name.lower(),
        "restarter": int(match.restarter[0]),
        "second_kick_off": int(match.second_kick_off[0]),
        "passed": np.flatnonzero(SLOTS_IN[match.passed[0]]).tolist(),
        "runner": None if match.runner[0] == NOBODY else int(match.runner[0]),
        **{key: bool(getattr(match, key)[0]) for key in _TURN_FLAGS},
        "lineups": [side[:SLOTS] for side in names],
        "benches": [side[SLOTS:] for side in names],
        "yellow": [np.flatnonzero(side).tolist() for side in match.yellow[0]],
        "injured": match.injured[0].tolist(),
        "substitutions": match.substitutions[0].tolist(),
        "over": bool(match.done[0]),
    }
    if always_ratings or not _has_skills_of(squads, match, present):
        data["ratings"] = match.ratings[0].tolist()
    return data


def _has_skills_of(squads: Sequence[Squad], match: FootballState, present: Bools) -> bool:
    """Tell whether all who are `present` [2, 16] in a match, in player 0's view, have their skills from `squads`."""
    members, skills = match.members[0].tolist(), match.ratings[0].tolist()
    for player, place in np.argwhere(present).tolist():
        cards, index = squads[player].members, members[player][place]
        if index >= len(cards) or cards[index].ratings != skills[player][place]:
            return False
    return True


def from_position(rules: Rules, board: Board, pitch: Pitch, squads: Sequence[Squad], data: Any) -> FootballState:
    """Return a batch of one match, without dice, that goes on from the position `data`.

    A key that is unknown, missing or out of range, or a position that contradicts itself, is an InputError.
    """
    given = keyed("the position", without_format(data, POSITION_FORMAT), _REQUIRED, _OPTIONAL)
    if flag("over", given.get("over", False)):
        raise InputError("the position is that of a finished match")
    match = set_out(rules, pitch, squads)
    to_move = whole_number("to_move", given["to_move"], 0, 1)
    _read_clock(rules, given, match, to_move)
    for player, squad in enumerate(squads):
        playing = _read_pieces(board, given, match, player)
        fill_team(match, player, squad, _read_members(given, player, squad, playing))
        _read_cards_and_changes(rules, given, match, player, playing)
    if "ratings" in given:
        set_skills(pitch, match, read_skills(given["ratings"])[None])
    put_ball(match, _ONLY, np.array([board.point(given["ball"], "ball")]))
    if to_move:
        turn_round(pitch, match, _ONLY)
    _read_turn(given, match, match.pieces[0, 0] != pitch.off)
    if rules.advanced and match.phase[0] < Phase.TAKER:
        match.offside_line[:] = offside_line(pitch, match, _ONLY)
    check_positions(rules, pitch, match)
    return match


def _read_clock(rules: Rules, given: Mapping[str, Any], match: FootballState, to_move: int) -> None:
    """Read the minute, the score, the phase and who restarts."""
    match.minute[:] = minute = whole_number("minute", given.get("minute", 1), 1, 2 * rules.half_length)
    most = minute + MAX_HEAD_START - 1
    match.score[:] = [whole_number("a score", n, 0, most) for n in items("score", given.get("score", [0, 0]), 2)]
    match.phase[:] = phase = _code(given, "phase", Phase.PLAY)
    match.restart[:] = _code(given, "restart", _USUAL_RESTART.get(phase, Restart.NONE))
    match.restarter[:] = whole_number("restarter", given.get("restarter", to_move), 0, 1)
    match.second_kick_off[:] = whole_number("second_kick_off", given.get("second_kick_off", 1 - to_move), 0, 1)


def _read_pieces(board: Board, given: Mapping[str, Any], match: FootballState, player: int) -> Bools:
    """Place a player's pieces, and return which of the slots [11] are playing."""
    where = f"player_{player}'s pieces"
    names = items(where, _of_player(given, "pieces", player, None), SLOTS)
    points = [board.size if name is None else board.point(name, where) for name in names]
    for slot, point in enumerate(points):
        if point != board.size and points.index(point) != slot:
            raise InputError(f"{where}: slots {points.index(point)} and {slot} are both on {board.name(point)}")
    match.pieces[0, player] = points
    playing: Bools = np.array(points) != board.size
    return playing


def _read_members(given: Mapping[str, Any], player: int, squad: Squad, playing: Bools) -> list[int | None]:
    """Return the index in `squad` of who has each slot and bench place, or None.

    Without names, they are as at the start.
    """
    where = f"player_{player}'s lineup"
    starters = [member.name for member in squad.members[:SLOTS]]
    names = items(where, _of_player(given, "lineups", player, starters), SLOTS)
    members = [squad.index(name, f"{where}, slot {slot}") if playing[slot] else None for slot, name in enumerate(names)]
    for slot, index in enumerate(members):
        if index is not None and (member := squad.members[index]).is_keeper != (slot == KEEPER):
            raise InputError(f"{where} has {member.name!r} in slot {slot}, but slot 0 is for keepers and only for them")

    where = f"player_{player}'s bench"
    unused = [None if index in members else squad.name(index) for index in range(SLOTS, len(squad.members))]
    reserves = items(where, _of_player(given, "benches", player, unused))
    if len(reserves) > BENCH:
        raise InputError(f"{where} has room for {BENCH}, not {len(reserves)}")
    members += [None if name is None else squad.index(name, where) for name in reserves]
    for index in members:
        if index is not None and members.count(index) > 1:
            raise InputError(f"{squad.name(index)!r} is in player_{player}'s lineup and bench more than once")
    return members


def _read_cards_and_changes(
    rules: Rules, given: Mapping[str, Any], match: FootballState, player: int, playing: Bools
) -> None:
    """Read a player's yellow cards, injury and substitutions left."""
    match.yellow[0, player, _slots(f"player_{player}'s yellow", _of_player(given, "yellow", player, []), playing)] = 1
    match.injured[0, player] = flag("an entry in injured", _of_player(given, "injured", player, False))
    left = _of_player(given, "substitutions", player, SUBSTITUTIONS)
    match.substitutions[0, player] = whole_number("an entry in substitutions", left, 0, SUBSTITUTIONS) * rules.advanced


def _read_turn(given: Mapping[str, Any], match: FootballState, playing: Bools) -> None:
    """Read the points left and what the turn remembers. `playing` [11] are the mover's slots that are on the board."""
    match.points[:] = whole_number("points", given["points"], 0, 6 + MAX_RATING)
    match.passed[:] = sum(1 << slot for slot in set(_slots("passed", given.get("passed", []), playing)))
    if given.get("runner") is not None:
        match.runner[:] = _slots("runner", [given["runner"]], playing)
    for key in _TURN_FLAGS:
        getattr(match, key)[:] = flag(key, given.get(key, False))


def _of_player(given: Mapping[str, Any], key: str, player: int, default: Any) -> Any:
    """Return a player's entry of the pair under `key`, or `default` if the position lacks that key."""
    return items(f"{key}, which is by player,", given[key], 2)[player] if key in given else default


def _slots(where: str, given: Any, playing: Bools) -> list[int]:
    """Check a user's list of slots, all of which must be `playing`. `where` names the list in an error."""
    slots = [whole_number(f"a slot in {where}", slot, 0, SLOTS - 1) for slot in items(where, given)]
    for slot in slots:
        if not playing[slot]:
            raise InputError(f"{where} has slot {slot}, but that piece is off")
    return slots


def _code(given: Mapping[str, Any], key: str, default: Code) -> Code:
    """Return the member of `default`'s enum that is named under `key`, or else `default`."""
    codes = {code.name.lower(): code for code in type(default)}
    return codes[one_of(key, given.get(key, default.name.lower()), codes)]
