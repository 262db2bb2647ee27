"""What analysis must know of each game beyond the Game interface."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from ...envs.core.arrays import Array, Bools, Floats, Ints
from ...envs.core.events import Event
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.football import actions as football
from ...envs.football.game import Football
from ...envs.football.shots import Attempt
from ...envs.football.state import Phase, Restart
from ...envs.football.table import POINT_DETAILS
from ...envs.hockey.cards import rank
from ...envs.hockey.observation import goal_chances as hockey_chances
from ...envs.hockey.state import Action
from ..hockey.endgame import MAX_DECK
from ..hockey.solver import Solver
from .chances import football_chances


class Lens(ABC):
    agent: ClassVar[str]  # who plays the rollouts, unless the user says
    rollouts: ClassVar[int]  # and how many
    fields: ClassVar[tuple[str, ...]]  # of the observation, in a frame of decisions
    event_kinds: ClassVar[tuple[str, ...]]

    @abstractmethod
    def goal_chances(self, observations: Floats, masks: Bools) -> Array:
        """[N, A]: the chance that each action scores. It is 0 for all but legal attempts on goal."""

    @abstractmethod
    def kinds(self, matches: Matches, actions: Ints) -> Array:
        """[N]: the name of each action's kind."""

    @abstractmethod
    def details(self, event: Event) -> dict[str, Array]:
        """An event's details with codes spelt out."""

    def exact(self, match: Matches) -> Array | None:
        """[A]: the worth of one match's actions under best play, if it can be solved."""
        return None


class HockeyLens(Lens):
    agent, rollouts = "solver", 1000
    fields = ("period", "deck_size", "own_goals", "their_goals", "drawn", "their_rink", "own_rink")
    event_kinds = ("nothing", "knockout", "shot", "goal", "period_end", "full_time")
    _KINDS = np.array(["nothing", *["midfield"] * 3, *["defence"] * 2, "shoot"], object)

    def goal_chances(self, observations: Floats, masks: Bools) -> Array:
        chances = np.zeros(masks.shape)
        chances[:, Action.SHOOT] = hockey_chances(observations) * masks[:, Action.SHOOT]
        return chances

    def kinds(self, matches: Matches, actions: Ints) -> Array:
        return self._KINDS.take(actions)

    def details(self, event: Event) -> dict[str, Array]:
        details = {
            name: rank(values) if name in ("card", "target") else values for name, values in event.details.items()
        }
        if event.kind == "shot":
            details["goal"] = details["card"] >= details["target"]
        return details

    def exact(self, match: Matches) -> Array | None:
        solver, seen = Solver(match.game, exact_deck=MAX_DECK), match.observe()
        return solver.weigh(seen, match.mask)[0] if solver.exact(seen)[0] else None


class FootballLens(Lens):
    agent, rollouts = "heuristic", 100
    fields = ("minute", "score", "points", "ball", "on_ball")
    event_kinds = (
        *("turn", "step", "jump", "carry", "short_pass", "long_pass", "goal_kick", "cross", "shot", "goal", "save"),
        *("corner", "penalty", "duel", "tie", "foul", "dive", "offside", "card", "injury", "substitution"),
        *("half_time", "full_time", "abandoned"),
    )
    _KINDS = np.array([[football.Action(kind).name.lower() for kind in football.KIND]] * len(Phase), object)
    _KINDS[Phase.SUBSTITUTION, football.Action.END] = "no_substitute"
    for _phase, _name in (Phase.PLAY, "cross"), (Phase.GOAL_KICK, "goal_kick"), (Phase.TAKER, "taker"):
        _KINDS[_phase, football.span(football.Action.PICK)] = _name

    def __init__(self, game: Football) -> None:
        self._game = game
        points = np.array([game.board.name(point) for point in range(game.board.size)], object)
        self._points = np.array([points, points[::-1]])  # [2, P] as each player sees them
        places = range(football.SLOTS + football.BENCH)
        self._names = np.array([[squad.name(member) for member in places] for squad in game.squads], object)

    def goal_chances(self, observations: Floats, masks: Bools) -> Array:
        state = self._game.rebuild(observations, np.zeros(len(masks), np.uint64))
        return football_chances(self._game.pitch, state, masks)

    def kinds(self, matches: Matches, actions: Ints) -> Array:
        kinds: Array = self._KINDS[matches.state.phase, actions]
        return kinds

    def details(self, event: Event) -> dict[str, Array]:
        details, player = dict(event.details), event.player
        if event.kind == "shot":
            die, total, save = details["die"], details["total"], details["save"]
            details["goal"] = (die == 0) | ((die < 6) & (die + save < total))
        for name, values in event.details.items():
            if name in POINT_DETAILS:
                details[name] = self._points[player, values]
            elif name in ("member", "substitute", "opponent"):
                details[name] = self._names[player ^ (name == "opponent"), values]
            elif codes := {"attempt": Attempt, "restart": Restart}.get(name):
                details[name] = np.array([code.name.lower() for code in codes], object)[values]
        return details


def lens_for(game: Game[Any]) -> Lens:
    return FootballLens(game) if isinstance(game, Football) else HockeyLens()
