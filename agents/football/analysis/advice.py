"""Advice for one turn of Football: the line that an agent would play, that line's value, and the best few turns."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from ....envs import records
from ....envs.core.checks import InputError, open_input, whole_number
from ....envs.core.events import Event
from ....envs.core.matches import Matches
from ....envs.core.notation import notation_for
from ....envs.core.seat import Seat
from ....envs.football.game import Football
from ....envs.football.position_checks import check_attainable
from ....envs.football.state import Phase
from ....envs.games import make_game
from ...analysis.averages import scores_interval
from ...analysis.values import checked_rollouts, fresh_match, roll_out
from ...core.agent import Agent
from ...core.judge import MAX_TURNS, Judge
from ...loading import as_agent, refuse_metered
from .lens import football_chances
from .position_file import MAX_BYTES, parse_position

ROLLOUTS = 400  # for an agent that has no estimate of its own
_ENDINGS = {"duel": "a duel", "offside": "offside"}  # ways for a turn to end that do not depend on the dice, by event


@dataclass(frozen=True)
class Play:
    """One action of a line, with the points that it costs and the points that it leaves."""

    action: int  # the action's number
    words: str  # the action in words
    cost: int  # the action points that it costs
    points_left: int  # the action points that are left after it
    play: str  # the play in the text notation


@dataclass(frozen=True)
class AdvisedTurn:
    """One of an agent's `best_turns`."""

    actions: list[int]  # the turn's actions, in order
    value: float  # the score that the player can expect after them
    play: str  # the whole turn in the text notation
    goal_chance: float  # the probability that the turn scores a goal


@dataclass(frozen=True)
class Advice:
    """The plays that an agent would make for the rest of a Football turn, as `advise_football` returns them."""

    position: dict[str, Any]  # the position that the advice is for
    table: str  # the position as text
    line: tuple[Play, ...]  # the plays, up to the next roll of a die or the other side's next decision
    ends_in: str | None  # "a duel" or "offside" if the line ends in one, and otherwise None
    goal_chance: float  # the probability that the line scores a goal
    worth: float | None  # the expected score of the match: 1 for a win, a half for a draw
    ci95: tuple[float, float] | None  # the 95% interval of `worth`, if that comes from rollouts
    rollouts: int  # the number of rollouts behind `worth`, or 0 if it is the agent's own estimate
    turns: tuple[AdvisedTurn, ...]  # the agent's best turns in order, or none if it does not value actions
    play: str  # the line in the notation. At a dead ball it is the first choice alone, as each is a turn of its own.
    stand_in: str | None  # the name of the quicker agent that played the rollouts in the agent's place, if one did


def advise_football(
    position: Mapping[str, Any] | str | PathLike[str],
    *,
    agent: Any = "champion:deep",
    match: int | None = None,
    move: int | None = None,
    minute: int | None = None,
    rollouts: int | None = None,
    turns: int = 3,
    seed: int = 0,
    **rules: Any,
) -> Advice:
    """Tell what `agent` would play for the rest of the turn, from a position, a position file or a file of records.

    In a record, the advice is in place of move number `move`, or for the start of the turn `minute`, or else for where
    an unfinished match stands. Only the position is taken from it, so the dice to come are unknown. `match` is
    the record's number in its file, from 1.

    The line's worth comes from `rollouts` matches that the agent plays on against itself. For `champion:deep`, the
    quicker `champion` plays those. By default the worth is the agent's own estimate if it has one, and otherwise comes
    from 400 rollouts. An agent that has `best_turns` also lists up to `turns` of them. `rules` are the game's options,
    which a record has of its own. Raises an InputError for a position that play cannot give, a file that cannot be
    read, or an agent that fails.
    """
    rollouts = None if rollouts is None else checked_rollouts(rollouts)
    turns = whole_number("turns", turns, 1, MAX_TURNS)
    game, given = _locate(position, match, move, minute, rules)
    start, player = fresh_match(game, given, seed), as_agent(agent, game, seed)
    position = game.position(start.state, 0)  # with any squads that were drawn, so that all rollouts have the same
    line, ends_in, chance = _play_turn(game, player, start.take(np.zeros(1, np.intp)))

    best = _best_turns(player, start, turns) if isinstance(player, Judge) else ()
    worth, ci95 = best[0].value if best else None, None
    if rollouts is None:
        rollouts = 0 if best or player.capabilities.metered else ROLLOUTS
    if rollouts:
        refuse_metered(player, "rollouts")
        (scores,) = roll_out(game, position, np.array([[play.action for play in line]]), player, player, rollouts, seed)
        worth, ci95 = float(scores.mean()), scores_interval(scores)
    table, turn = game.text(start.state, 0), line if start.state.phase[0] < Phase.TAKER else line[:1]
    text = notation_for(game).write(start.state, 0, [play.action for play in turn])
    stand_in = player.rollout_stand_in if rollouts else None
    return Advice(position, table, line, ends_in, chance, worth, ci95, rollouts, best, text, stand_in)


def _best_turns(judge: Judge, start: Matches, count: int) -> tuple[AdvisedTurn, ...]:
    """Return the judge's best turns in one match, each with its text and its probability of a goal."""
    game, found = start.game, []
    assert isinstance(game, Football)
    for turn in judge.best_turns(start.observe()[0], start.mask[0], count):
        *leading, last = turn.actions
        match = start
        for action in leading:
            match = match.after(np.array([action]))
        chance = float(football_chances(game.pitch, match.state, match.mask)[0, last])
        play = notation_for(game).write(start.state, 0, turn.actions)
        found.append(AdvisedTurn(turn.actions, turn.value, play, chance))
    return tuple(found)


def _play_turn(game: Football, agent: Agent, match: Matches) -> tuple[tuple[Play, ...], str | None, float]:
    """Let the agent play one match on until a die is rolled or its turn is over. This changes `match`.

    Returns its plays, what the turn ends in if that is a duel or offside, and the last play's probability of a goal.
    """
    line: list[Play] = []
    state, seat, notation = match.state, Seat(agent), notation_for(game)
    mover, in_turn = state.to_move[0], state.phase[0] < Phase.TAKER  # the later phases lie between turns
    while True:
        action = int(seat.choose(match, np.zeros(1, np.intp), wrap_faults=True)[0])
        cost = int(game.cost(state, 0, action))
        words, spelt = game.describe(state, 0, action), notation.write(state, 0, [action])
        line.append(Play(action, words, cost, int(state.points[0]) - cost, spelt))
        chance = float(football_chances(game.pitch, state, match.mask)[0, action])
        events: list[Event] = []
        match.play(np.array([action]), events)
        turn_is_over = state.done[0] or state.to_move[0] != mover or (in_turn and state.phase[0] >= Phase.TAKER)
        if state.rolls[0] or turn_is_over:
            ends_in = next((_ENDINGS[event.kind] for event in events if event.kind in _ENDINGS), None)
            return tuple(line), ends_in, chance


def _locate(
    source: Any, match: int | None, move: int | None, minute: int | None, rules: Mapping[str, Any]
) -> tuple[Football, Mapping[str, Any]]:
    """Return the game and the position that the user means. `source` is a position, or a file's path."""
    content = None
    if isinstance(source, str | PathLike):
        with open_input(source) as file:
            content = file.read(MAX_BYTES + 1)
        if records.FORMAT.encode() in content:
            if rules:
                raise InputError(f"a record holds its own rule options, so it takes no {', '.join(rules)}")
            return _in_record(records.read_record(source, 1 if match is None else match), move, minute)
    if (match, move, minute) != (None, None, None):
        raise InputError("a match, move or minute is a point in a record, and this is no record")
    game = make_game("football", **rules)
    assert isinstance(game, Football)
    if content is None:
        check_attainable(game.rules, fresh_match(game, source, 0).state)
        return game, source
    try:
        position = parse_position(content)
        check_attainable(game.rules, fresh_match(game, position, 0).state)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return game, position


def _in_record(record: records.Record, move: int | None, minute: int | None) -> tuple[Football, Mapping[str, Any]]:
    """Return a record's game, and its position before a move, at the start of a minute's turn, or at its end."""
    if not isinstance(game := record.game, Football):
        raise InputError(f"the record is of {game.name}, not of football")
    if move is not None and minute is not None:
        raise InputError("give a move or a minute, not both")
    states = [step.matches.state for step in records.replay(record)][: len(record.actions) + 1]
    live = [state for state in states if not state.done[0]]
    # In reverse, so that each minute is left with its first decision.
    turns = {int(state.minute[0]): state for state in reversed(live) if state.phase[0] < Phase.TAKER}
    if move is not None:
        state = live[whole_number("the move", move, 1, len(live)) - 1]
    elif minute is not None:
        if not turns:
            raise InputError("the record holds no turn")
        state = turns[whole_number("the minute", minute, min(turns), max(turns))]
    elif record.result is None:
        state = live[-1]
    else:
        raise InputError(f"the match is over, so name a minute, or a move from 1 to {len(live)}")
    return game, game.position(state, 0)
