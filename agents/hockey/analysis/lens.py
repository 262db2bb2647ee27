"""Hockey's lens: the kinds of its actions, the details of its events, and its exactly solved endgames."""

from typing import Any

import numpy as np

from ....envs.core.arrays import Array, Bools, Floats, Ints
from ....envs.core.events import Event
from ....envs.core.matches import Matches
from ....envs.hockey.cards import beats, rank
from ....envs.hockey.observation import goal_chances as hockey_chances
from ....envs.hockey.state import Action
from ...analysis.lens import Lens
from ..champion.agents import Solver
from ..champion.endgame import MAX_DECK

_LAST_CARDS = 8  # With at most so many in the deck, a decision is about the end of the period.


class HockeyLens(Lens):
    """What the analysis tools must know of Hockey. `Lens` describes each method."""

    agent, rollouts = "solver", 1000
    fields = ("period", "deck_size", "own_goals", "their_goals", "drawn", "their_rink", "own_rink")
    event_kinds = ("nothing", "knockout", "shot", "goal", "period_end", "full_time")
    theme_names = ("when to shoot", "which card to knock out", "the last cards")
    theme_fields = ("deck_size",)
    _KINDS = np.array(["nothing", *["midfield"] * 3, *["defence"] * 2, "shoot"], object)  # by action

    def goal_chances(self, observations: Floats, masks: Bools) -> Array:
        """Return the probability [N, A] that each action scores, which is 0 for all but legal attempts on goal."""
        chances = np.zeros(masks.shape)
        chances[:, Action.SHOOT] = hockey_chances(observations) * masks[:, Action.SHOOT]
        return chances

    def kinds(self, matches: Matches, actions: Ints) -> Array:
        """Return the name [N] of each action's kind, such as "shoot", in its match."""
        return self._KINDS.take(actions)

    def details(self, event: Event) -> dict[str, Array]:
        """Return an event's details with cards as their ranks, and for a shot whether it was a goal."""
        details = {
            name: rank(values) if name in ("card", "target") else values for name, values in event.details.items()
        }
        if event.kind == "shot":
            details["goal"] = beats(event.details["card"], event.details["target"])
        return details

    def themes(self, decisions: Any, events: Any) -> Array:
        when_to_shoot, which_card, last_cards = self.theme_names
        about_a_shot = (decisions["action"] == Action.SHOOT) | (decisions["best"] == Action.SHOOT)
        return np.select([decisions["deck_size"] <= _LAST_CARDS, about_a_shot], [last_cards, when_to_shoot], which_card)

    def exact(self, match: Matches) -> Array | None:
        """Return the values [A] of one match's actions under best play, or None if its deck is too large to solve."""
        solver, seen = Solver(self.game, exact_deck=MAX_DECK), match.observe()
        return solver.assess(seen, match.mask)[0][0] if solver.exact(seen)[0] else None
