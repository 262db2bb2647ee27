"""Two agents play a batch of matches to the end, in pairs: each seed twice, with the agents changing seats.

Where the rules give the two seats different teams, the teams stay in their seats, unless the second match of each pair
is played under `swapped`, which is the same game with the teams exchanged. Then each agent keeps its team.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from ...envs.core.arrays import Array, Bools, Ints, Keys
from ...envs.core.events import Event
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.playout import WAIT, play_out
from ...envs.core.seat import Seat
from ...envs.records import Record
from ..core.agent import Agent
from ..core.luck import luck_by_move


@dataclass(frozen=True)
class Outcomes:
    """How the matches of P seeds went for the first agent.

    In the first three arrays, axis 0 is the seed and axis 1 is that agent's seat. A match's number is twice its seed's
    row, plus that seat.
    """

    results: Ints  # [P, 2] +1 for a win, 0 for a draw and -1 for a loss.
    goals: Ints  # [P, 2, 2] The goals for and against.
    forfeited: Bools  # [P, 2] Whether the loser forfeited.
    counts: dict[str, Ints]  # [2] The two agents' totals, for each of the game's statistics.
    reasons: dict[int, str]  # The reason for each forfeit, by the match's number.
    moves: Ints  # [2] How many decisions each agent made.
    seconds: Array  # [2] The time that those took.
    actions: Ints  # [2P, T] Each match's actions, and -1 after its end. T is 0 unless they were asked for.
    usage: list[dict[str, int]]  # What each agent has used, such as calls. It is empty unless the agent is metered.


def play_pairs(
    game: Game[Any],
    first: Agent,
    second: Agent,
    seeds: Keys,
    keep_actions: bool = False,
    swapped: Game[Any] | None = None,
) -> Outcomes:
    """Play a pair of matches for each of `seeds` [P]. An exception or an illegal action forfeits that match.

    A match in which a metered agent must pay for an answer waits until all do, so that they are asked for together.
    """
    total = 2 * len(seeds)  # the first agent has seat 0 in the even matches
    counts = {kind: np.zeros(2, np.int64) for kind in game.statistics.values()}
    moves, seconds = np.zeros(2, np.int64), np.zeros(2)
    reasons: dict[int, str] = {}
    played: list[Ints] = []
    seats, metered = (Seat(first), Seat(second)), first.capabilities.metered or second.capabilities.metered

    def policy(matches: Matches, numbers: Ints, move: int) -> Ints:
        observations, keys = matches.observe(), matches.keys()
        movers = matches.state.to_move ^ (numbers % 2)  # This is 0 where the first agent is to move.
        actions = np.zeros(len(matches), np.intp)
        if metered:
            by_first, by_second = (seat.must_pay(matches.mask, numbers) for seat in seats)
            paying = np.where(movers == 0, by_first, by_second)
            if not paying.all():
                actions[paying], movers = WAIT, np.where(paying, -1, movers)  # Neither seat is asked there.
        for side, seat in enumerate(seats):
            if len(rows := np.flatnonzero(movers == side)):
                shown, began = (observations[rows], matches.mask[rows], keys[rows]), perf_counter()
                actions[rows], forfeits = seat.decide(*shown, numbers[rows])
                seconds[side] += perf_counter() - began
                moves[side] += len(rows)
                if forfeits:
                    matches.forfeit(rows[list(forfeits)])
                    reasons.update({int(numbers[rows[row]]): str(forfeit) for row, forfeit in forfeits.items()})
        if keep_actions:
            if move > len(played):
                played.append(np.full(total, -1, np.int16))
            played[move - 1][numbers] = np.where(matches.forfeited, -1, actions)
        return actions

    def count(events: list[Event], numbers: Ints, _move: int) -> None:
        for event in events:
            if event.kind in counts:
                counts[event.kind] += np.bincount(event.player ^ (numbers[event.rows] % 2), minlength=2)

    starts = Matches(game, seeds.repeat(2))
    if swapped:
        starts.put(np.arange(1, total, 2), Matches(swapped, seeds))
    endings = play_out(starts, policy, count)
    goals, actions = endings.goals.reshape(-1, 2, 2), np.array(played, np.int16).reshape(-1, total).T
    if metered:  # The gaps that waiting has left are moved to the end.
        actions = np.take_along_axis(actions.clip(-1), np.argsort(actions < 0, axis=1, kind="stable"), axis=1)
    return Outcomes(
        results=endings.results.reshape(-1, 2) * [1, -1],
        goals=np.stack([goals[:, 0], goals[:, 1, ::-1]], axis=1),
        forfeited=endings.forfeited.reshape(-1, 2),
        counts={label: counts[kind] for label, kind in game.statistics.items()},
        reasons=reasons,
        moves=moves,
        seconds=seconds,
        actions=actions,
        usage=[seat.usage() for seat in seats],
    )


def luck_of(games: Sequence[Game[Any]], seeds: Keys, outcomes: Outcomes) -> Array:
    """Return player 0's luck [P, 2] in the matches that `play_pairs` played with `keep_actions`.

    `games` are those of a pair's first match and of its second.
    """
    by_seat = [luck_by_move(game, seeds, outcomes.actions[seat::2]).sum(axis=1) for seat, game in enumerate(games)]
    return np.stack(by_seat, axis=1)


def records_of(games: Sequence[Game[Any]], names: tuple[str, str], seeds: Keys, outcomes: Outcomes) -> Iterator[Record]:
    """Yield a record of each match that `play_pairs` played with `keep_actions`. `games` are as for `luck_of`."""
    for number, actions in enumerate(outcomes.actions):
        row, seat = divmod(number, 2)
        goals = outcomes.goals[row, seat].tolist()
        yield Record(
            game=games[seat],
            seed=int(seeds[row]),
            actions=tuple(actions[actions >= 0].tolist()),
            score=(goals[seat], goals[1 - seat]),
            result=int(outcomes.results[row, seat]) * (1 - 2 * seat),
            players=(names[seat], names[1 - seat]),
            forfeit=outcomes.reasons.get(number),
        )
