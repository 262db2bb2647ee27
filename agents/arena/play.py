"""Two agents play a batch of matches to the end."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from ...envs.core.arrays import Array, Bools, Ints, Keys
from ...envs.core.events import Event
from ...envs.core.game import Game
from ...envs.core.matches import Matches, Memory
from ...envs.core.playout import Endings, play_out
from ...envs.records import Record
from ..core.agent import Agent
from ..external.agent import ExternalAgent
from ..external.guards import seeded_globals
from ..forfeits import decide, remembers
from .timed import Timed


@dataclass(frozen=True)
class Outcomes:
    """How each match went for the first agent. Axis 0 is the seed, axis 1 that agent's seat."""

    results: Ints  # [P, 2] +1, 0 or -1
    goals: Ints  # [P, 2, 2] for and against
    forfeited: Bools  # [P, 2] whether the loser forfeited
    counts: dict[str, Ints]  # [2] for each of the game's statistics: the two agents' totals
    reasons: dict[int, str]  # for each forfeit, by the match's number: 2 × the seed's row + the seat
    moves: Ints  # [2] the two agents' decisions
    seconds: Array  # [2] and the time that those took
    actions: Ints  # [2P, T] by the match's number, and -1 after its end; T is 0 unless they were asked for


def play_pairs(game: Game[Any], first: Agent, second: Agent, seeds: Keys, keep_actions: bool = False) -> Outcomes:
    """Play each seed twice, with the agents changing seats. To raise or to act illegally forfeits that match."""
    with (
        seeded_globals(int(seeds[0]))
        if isinstance(first, ExternalAgent) or isinstance(second, ExternalAgent)
        else nullcontext()
    ):
        return _play(game, (first, second), seeds, keep_actions)


def _play(game: Game[Any], agents: tuple[Agent, Agent], seeds: Keys, keep_actions: bool) -> Outcomes:
    total = 2 * len(seeds)  # the first agent has seat 0 in the even matches
    counts = {kind: np.zeros(2, np.int64) for kind in game.statistics.values()}
    moves, seconds = np.zeros(2, np.int64), np.zeros(2)
    reasons: dict[int, str] = {}
    played: list[Ints] = []
    memories: dict[tuple[int, int], Memory] = defaultdict(dict)  # by match and side

    def policy(matches: Matches, places: Ints, move: int) -> Ints:
        numbers = group[places]
        observations, keys, sides = matches.observe(), matches.keys(), matches.state.to_move ^ numbers % 2
        actions = np.zeros(len(matches), np.intp)
        for side, agent in enumerate(agents):
            if len(rows := np.flatnonzero(sides == side)):
                own = [memories[number, side] for number in numbers[rows]] if remembers(agent) else None
                shown, began = (observations[rows], matches.mask[rows], keys[rows]), perf_counter()
                actions[rows], faults = decide(agent, *shown, own)
                seconds[side] += perf_counter() - began
                moves[side] += len(rows)
                if faults:
                    matches.forfeit(rows[list(faults)])
                    reasons.update({int(numbers[rows[row]]): reason for row, reason in faults.items()})
        if keep_actions:
            if move > len(played):
                played.append(np.full(total, -1, np.int16))
            played[move - 1][numbers] = np.where(matches.forfeited, -1, actions)
        return actions

    def count(events: list[Event], places: Ints, _move: int) -> None:
        for event in events:
            if event.kind in counts:
                counts[event.kind] += np.bincount(event.player ^ group[places[event.rows]] % 2, minlength=2)

    # To stop an agent that hangs wipes all its memories, so such a one plays a match at a time.
    alone, parts = any(isinstance(agent, Timed) and agent.remembers for agent in agents), []
    for group in np.split(np.arange(total), total if alone else 1):
        parts.append(play_out(Matches(game, seeds[group // 2]), policy, count))
    endings = Endings(*map(np.concatenate, zip(*parts, strict=True)))
    goals = endings.goals.reshape(-1, 2, 2)
    return Outcomes(
        results=endings.results.reshape(-1, 2) * [1, -1],
        goals=np.stack([goals[:, 0], goals[:, 1, ::-1]], axis=1),
        forfeited=endings.forfeited.reshape(-1, 2),
        counts={label: counts[kind] for label, kind in game.statistics.items()},
        reasons=reasons,
        moves=moves,
        seconds=seconds,
        actions=np.array(played, np.int16).reshape(-1, total).T,
    )


def records_of(game: Game[Any], names: tuple[str, str], seeds: Keys, outcomes: Outcomes) -> Iterator[Record]:
    """The matches that `play_pairs` played with `keep_actions`."""
    for number, actions in enumerate(outcomes.actions):
        row, seat = divmod(number, 2)
        goals = outcomes.goals[row, seat].tolist()
        yield Record(
            game=game,
            seed=int(seeds[row]),
            actions=tuple(actions[actions >= 0].tolist()),
            score=(goals[seat], goals[1 - seat]),
            result=int(outcomes.results[row, seat]) * (1 - 2 * seat),
            players=(names[seat], names[1 - seat]),
            forfeit=outcomes.reasons.get(number),
        )
