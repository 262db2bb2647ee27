"""What analysis must know of Football."""

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints
from ....envs.core.events import Event
from ....envs.core.matches import Matches
from ....envs.football import actions as football
from ....envs.football.context import POINT_DETAILS
from ....envs.football.game import Football
from ....envs.football.shots import Attempt, is_goal
from ....envs.football.state import Phase, Restart
from ...analysis.lens import Lens
from .chances import football_chances


class FootballLens(Lens):
    game: Football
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
        super().__init__(game)
        points = np.array([game.board.name(point) for point in range(game.board.size)], object)
        self._points = np.array([points, points[::-1]])  # [2, P] as each player sees them
        places = range(football.SLOTS + football.BENCH)
        self._names = np.array([[squad.name(member) for member in places] for squad in game.squads], object)

    def goal_chances(self, observations: Floats, masks: Bools) -> Array:
        state = self.game.on("numpy").rebuild(observations, np.zeros(len(masks), np.uint64))
        return football_chances(self.game.pitch, state, masks)

    def kinds(self, matches: Matches, actions: Ints) -> Array:
        kinds: Array = self._KINDS[matches.state.phase, actions]
        return kinds

    def details(self, event: Event) -> dict[str, Array]:
        details, player = dict(event.details), event.player
        if event.kind == "shot":
            details["goal"] = is_goal(details["total"], details["save"], details["die"])
        for name, values in event.details.items():
            if name in POINT_DETAILS:
                details[name] = self._points[player, values]
            elif name in ("member", "substitute", "opponent"):
                details[name] = self._names[player ^ (name == "opponent"), values]
            elif codes := {"attempt": Attempt, "restart": Restart}.get(name):
                details[name] = np.array([code.name.lower() for code in codes], object)[values]
        return details
