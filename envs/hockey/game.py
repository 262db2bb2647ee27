"""Hockey behind the Game interface. `Game` documents the methods, and the modules beside this one do the work."""

from collections.abc import Mapping
from functools import cached_property
from math import ceil
from typing import Any, ClassVar

import numpy as np

from ..core.arrays import Bools, Floats, Ints, Keys
from ..core.chance import Stream, below, stream
from ..core.checks import InputError, whole_number
from ..core.events import Event
from ..core.game import Game
from ..core.scene import PLAYERS, Scene
from ..core.svg import Picture
from . import dealing, drawing, observation, position, rules, words
from .state import MAX_PERIODS, Action, HockeyState, blank


class Hockey(Game[HockeyState]):
    """Hockey over `periods` periods. A match may start from given `decks`, a `first` player or a `position`."""

    name = "hockey"
    version = "hockey_v0"
    action_count = len(Action)
    start_options = ("decks", "first", "position")
    statistics: ClassVar[Mapping[str, str]] = {"shots": "shot", "knockouts": "knockout"}
    layout = observation.LAYOUT
    features_class = f"{__package__}.features:HockeyFeatures"
    chance_nodes_class = f"{__package__}.chance_nodes:HockeyChanceNodes"
    notation_class = f"{__package__}.notation:HockeyNotation"
    text_view_class = f"{__package__}.text_view:HockeyTextView"
    compiled_class = f"{__package__}.compiled.game:CompiledHockey"

    def __init__(self, *, periods: int = 3) -> None:
        self.periods = whole_number("periods", periods, 1, MAX_PERIODS)
        self.forfeit_cost = 20 * ceil(self.periods / 3)  # random play loses by about 4 goals in 3 periods

    def options(self) -> dict[str, Any]:
        """Return the rule options as keywords that make this game again."""
        return {"periods": self.periods}

    def new(self, seeds: Keys, start: Mapping[str, Any] | None = None) -> HockeyState:
        """Start a match for each of `seeds` [N]. `start` has the options of `reset`; a bad one is an InputError."""
        start = start or {}
        if "position" in start and "first" in start:
            raise InputError("give first or position, not both: a position says who is to move")
        state = position.from_position(start["position"], seeds, self.periods) if "position" in start else blank(seeds)
        if "decks" in start:
            state.script = np.tile(position.read_decks(start["decks"], self.periods), (len(seeds), 1, 1))
        if "position" not in start:
            coin = below(stream(seeds, Stream.COIN), 2)  # ruling H1
            first = whole_number("first", start["first"], 0, 1) if "first" in start else coin
            state.to_move[:] = state.opener[:] = first
            dealing.deal(state, np.arange(len(seeds)))
            dealing.draw_card(state)
        return state

    def legal(self, state: HockeyState) -> Bools:
        """Return the masks [N, A] of the players to move. A finished match allows nothing."""
        return rules.legal(state)

    def step(self, state: HockeyState, actions: Ints, events: list[Event] | None = None) -> None:
        """Play one legal action [N] in each live match, in place, and add to `events` if that is given."""
        rules.step(state, actions, self.periods, events)

    def observe(self, state: HockeyState, players: Ints | None = None) -> Floats:
        """Return flat observations [N, F], as `players` [N] or else the players to move see them."""
        return observation.observe(state, state.to_move if players is None else players, self.periods)

    def rebuild(self, observations: Floats, seeds: Keys) -> HockeyState:
        """Make matches that look like `observations` [N, F] to player 0, with what is hidden drawn from `seeds`."""
        return observation.rebuild(observations, seeds, self.periods)

    def redraw(self, state: HockeyState, seeds: Keys) -> None:
        """Draw the goalies and the order of the cards anew from `seeds` [N], in place."""
        state.seed[:], state.script = stream(seeds, Stream.RESAMPLE), state.script[:, :0]
        observation.hide_unseen(state)

    @cached_property
    def observation_check(self) -> position.HockeyObservationCheck:
        """The tests that a user's observations must pass."""
        return position.HockeyObservationCheck(self.name, self.layout)

    def check_positions(self, state: HockeyState) -> None:
        """Raise a `Misfit` if a live match is in a position that `new` would refuse."""
        position.check_positions(state)

    def position(self, state: HockeyState, row: int) -> dict[str, Any]:
        """Return the public state of the match in `row` as JSON-ready data, which `new` takes back."""
        return position.position(state, row)

    def describe(self, state: HockeyState, row: int, action: int) -> str:
        """Put a legal action in the match in `row` into words, before it is played."""
        return words.describe(state, row, action)

    def comment(self, event: Mapping[str, Any], names: tuple[str, str] = PLAYERS) -> str:
        """Return a line of commentary on one event, which calls the players by `names`."""
        return words.comment(event, names)

    def text(self, state: HockeyState, row: int) -> str:
        """Return the public state of the match in `row` as plain text."""
        return words.text(state, row, self.periods)

    def picture(self, state: HockeyState, row: int, scene: Scene) -> Picture:
        """Draw the public state of the match in `row`. `scene` gives the names and the latest events."""
        return drawing.picture(self.position(state, row), int(state.result[row]), self.periods, scene)
