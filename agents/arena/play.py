"""Two agents play a batch of matches to the end."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...envs.core.arrays import Ints, Keys
from ...envs.core.events import Event
from ...envs.core.game import Game
from ...envs.core.matches import Matches, as_actions
from ..base import Agent


@dataclass(frozen=True)
class Outcomes:
    """How each match went for the first agent. Axis 0 is the seed, axis 1 that agent's seat."""

    results: Ints  # [P, 2] +1, 0 or -1
    goals: Ints  # [P, 2, 2] for and against
    forfeited: Ints  # [P, 2] whether the loser forfeited
    counts: dict[str, Ints]  # [2] for each of the game's statistics: the two agents' totals


def play_pairs(game: Game[Any], first: Agent, second: Agent, seeds: Keys) -> Outcomes:
    """Play each seed twice, with the agents changing seats. An illegal action forfeits its match."""
    matches = Matches(game, seeds.repeat(2))
    numbers = np.arange(len(matches))  # of the matches still on; `first` has seat number % 2
    results, forfeited = np.zeros(len(matches), np.int8), np.zeros(len(matches), bool)
    goals = np.zeros((len(matches), 2), np.int64)
    counts = {kind: np.zeros(2, np.int64) for kind in game.statistics.values()}
    while len(numbers):
        seats = numbers % 2
        observations, keys = matches.observe(), matches.keys()
        actions = np.zeros(len(matches), np.intp)
        for side, agent in enumerate((first, second)):
            if len(rows := np.flatnonzero(matches.state.to_move ^ seats == side)):
                chosen = agent.choose(observations[rows], matches.mask[rows], keys[rows])
                actions[rows] = as_actions(chosen, game, len(rows))
        matches.forfeit(np.flatnonzero(matches.illegal(actions)))
        events: list[Event] = []
        matches.play(actions, events)
        for event in events:
            if event.kind in counts:
                counts[event.kind] += np.bincount(event.player ^ seats[event.games], minlength=2)

        state = matches.state
        if len(rows := np.flatnonzero(state.done)):
            ended = numbers[rows]
            results[ended] = state.result[rows] * (1 - 2 * seats[rows])
            goals[ended] = state.score[rows[:, None], seats[rows, None] ^ np.arange(2)]
            forfeited[ended] = matches.forfeited[rows]
            live = np.flatnonzero(~state.done)
            matches, numbers = matches.take(live), numbers[live]
    by_label = {label: counts[kind] for label, kind in game.statistics.items()}
    return Outcomes(results.reshape(-1, 2), goals.reshape(-1, 2, 2), forfeited.reshape(-1, 2), by_label)
