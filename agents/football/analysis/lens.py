"""Football's lens: the kinds of its actions, the details of its events, and each action's probability of a goal."""

from typing import Any

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints
from ....envs.core.events import Event
from ....envs.core.matches import Matches
from ....envs.core.playout import STOP
from ....envs.football.actions import BENCH, KEEPER, KIND, SLOTS, Action, span
from ....envs.football.context import POINT_DETAILS
from ....envs.football.game import Football
from ....envs.football.pitch import Pitch
from ....envs.football.shots import Attempt, cross_totals, is_goal, scoring_faces, totals
from ....envs.football.squad import Skill
from ....envs.football.state import NOBODY, OTHER, OWN, FootballState, Phase, Restart, holders
from ...analysis.lens import Lens

_PICKS = span(Action.PICK)  # the actions that pick a piece: a cross's target, a goal kick's, or a restart's taker

# The name of each action's kind, by phase and action. A few actions mean different things in different phases.
_KINDS = np.array([[Action(kind).name.lower() for kind in KIND]] * len(Phase), object)
_KINDS[Phase.SUBSTITUTION, Action.END] = "no_substitute"
_KINDS[Phase.PLAY, _PICKS], _KINDS[Phase.GOAL_KICK, _PICKS], _KINDS[Phase.TAKER, _PICKS] = "cross", "goal_kick", "taker"


class FootballLens(Lens):
    """What the analysis tools must know of Football. `Lens` describes each method."""

    game: Football
    agent, rollouts = "heuristic", 100
    fields = ("minute", "score", "points", "ball", "on_ball")
    event_kinds = (
        *("turn", "step", "jump", "carry", "short_pass", "long_pass", "goal_kick", "cross", "shot", "goal", "save"),
        *("corner", "penalty", "duel", "tie", "foul", "dive", "offside", "card", "injury", "substitution"),
        *("half_time", "full_time", "abandoned"),
    )
    theme_names = ("attack", "defence", "set pieces")
    theme_fields = ("minute", "phase", "on_ball")

    def __init__(self, game: Football) -> None:
        super().__init__(game)
        points = np.array([game.board.name(point) for point in range(game.board.size)], object)
        self._points = np.array([points, points[::-1]])  # [2, P] as each player sees them
        places = range(SLOTS + BENCH)
        # By player and place in the squad.
        self._names = np.array([[squad.name(member) for member in places] for squad in game.squads], object)

    def goal_chances(self, observations: Floats, masks: Bools) -> Array:
        """Return the probability [N, A] that each action scores, which is 0 for all but legal attempts on goal."""
        state = self.game.on("numpy").rebuild(observations, np.zeros(len(masks), np.uint64))
        return football_chances(self.game.pitch, state, masks)

    def kinds(self, matches: Matches, actions: Ints) -> Array:
        """Return the name [N] of each action's kind, such as "shoot", in its match."""
        kinds: Array = _KINDS[matches.state.phase, actions]
        return kinds

    def details(self, event: Event) -> dict[str, Array]:
        """Return an event's details with points and footballers by name, and for a shot whether it was a goal."""
        details, player = dict(event.details), event.player
        if event.kind == "shot":
            details["goal"] = is_goal(details["total"], details["save"], details["die"])
        for name, values in event.details.items():
            if name in POINT_DETAILS:
                details[name] = self._points[player, values]
            elif name in ("member", "substitute", "opponent"):
                details[name] = self._names[1 - player if name == "opponent" else player, values]
            elif codes := {"attempt": Attempt, "restart": Restart}.get(name):
                details[name] = np.array([code.name.lower() for code in codes], object)[values]
        return details

    def themes(self, decisions: Any, events: Any) -> Array:
        """Tell set pieces, which are choices at a dead ball and the turns that restart play, from other turns.

        Any other turn is attack if it begins with one of the side's pieces on the ball, and defence if not.
        """
        attack, defence, set_pieces = self.theme_names
        turn, rolls = ["match", "minute"], events(["turn"])  # Each turn has a minute of its own.
        at_dead_ball = (decisions["phase"] != Phase.PLAY).to_numpy()
        if len(rolls):
            restarts = rolls[rolls["restart"] != "none"].set_index(turn).index
            at_dead_ball = at_dead_ball | decisions.set_index(turn).index.isin(restarts)
        began_on_ball = decisions.groupby(turn)["on_ball_0"].transform("first") != NOBODY
        return np.select([at_dead_ball, began_on_ball], [set_pieces, attack], defence)

    def postponing_actions(self, matches: Matches) -> Ints:
        """Name the action that declines a substitution, since one is offered again at the next dead ball."""
        return np.where(matches.state.phase == Phase.SUBSTITUTION, Action.END, STOP)


def football_chances(pitch: Pitch, state: FootballState, masks: Bools) -> Array:
    """Return the probability [N, A] that each legal action scores.

    It is above 0 for shots, headers and crosses, for picking a penalty's taker, and for going ahead with a penalty.
    """
    chances = np.zeros(masks.shape)
    keeper, save = state.pieces[:, OTHER, KEEPER], state.ratings[:, OTHER, KEEPER, Skill.SAVE]
    keeper_home = keeper == pitch.goal

    for action, skill in (Action.SHOOT, Skill.SHOT), (Action.HEADER, Skill.HEADER):
        if len(rows := np.flatnonzero(masks[:, action])):
            chances[rows, action] = _probability(totals(pitch, state, rows)[:, skill], save[rows], keeper_home[rows])

    # A cross scores by the header of the piece that it picks, and only if no opponent shares its point (F13).
    if len(rows := np.flatnonzero((state.phase == Phase.PLAY) & masks[:, _PICKS].any(axis=1))):
        alone = (state.pieces[rows, OWN, :, None] != state.pieces[rows, OTHER, None, :]).all(axis=2)
        headers = _probability(cross_totals(pitch, state, rows), save[rows, None], keeper_home[rows, None])
        chances[rows, _PICKS] = headers * alone * masks[rows, _PICKS]

    # A penalty adds a die to the taker's skill. A keeper who is on the pitch returns to the goal for it (F16).
    if len(rows := np.flatnonzero((state.restart == Restart.PENALTY) & (state.restarter == state.to_move))):
        rolled = state.ratings[rows, OWN, :SLOTS, Skill.PENALTY] + np.arange(1, 7)[:, None, None]
        beaten = _probability(rolled - pitch.shot_loss[pitch.spot], save[rows, None], True).mean(axis=0)
        by_taker = np.where(keeper[rows, None] == pitch.off, 1, beaten)
        chances[rows, _PICKS] = by_taker * masks[rows, _PICKS]
        chances[rows, Action.END] = by_taker[np.arange(len(rows)), holders(state, rows)] * masks[rows, Action.END]
    return chances


def _probability(total: Array, save: Array, keeper_home: Array | bool) -> Array:
    """Return `shots.goal_chance` in double precision, so that a frame's figures can be compared with 1 / 6."""
    return scoring_faces(total, save, keeper_home) / 6
