"""Hockey on the page: the drawn card is played by clicking a card in the other rink.

A *place* in a rink has the number of the action that empties it. Its spot has the id PLAYER-PLACE.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...envs.core.game import Game
from ...envs.hockey.cards import beats, parse_card
from ...envs.hockey.drawing import CARD_HEIGHT, CARD_WIDTH, hand_centre, place_centre, rink_cards
from ...envs.hockey.observation import goal_chances
from ...envs.hockey.state import MAX_PERIODS, Action
from ...envs.hockey.words import PLACE_NAMES, with_sign
from ..page.controls import Choice, Controls, Setting, Spot, sentence

_SIZE = CARD_WIDTH + 8, CARD_HEIGHT + 8


class HockeyControls(Controls):
    """`Controls` documents the shared methods."""

    settings = (Setting("periods", "Periods", MAX_PERIODS),)
    notable = frozenset({"shot", "goal", "period_end", "full_time"})

    def prompt(self) -> str:
        drawn, legal = with_sign(self.position["drawn"]), self.matches.mask[0]
        if legal[Action.SHOOT]:
            other = "knock out a lit card" if legal.sum() > 2 else "discard it"
            return f"You drew {drawn}. The way to goal is open: shoot, or {other}."
        if legal.sum() > 1:
            return f"You drew {drawn}. Pick a lit card to knock out."
        return f"You drew {drawn}, which beats no card within reach."

    def spots(self) -> list[Spot]:
        position, bottom = self.position, self.scene.bottom
        spots = []
        for player in 0, 1:
            for place, card in (rink_cards(position, player) | {Action.SHOOT: None}).items():
                shown = with_sign(card) if card else "face down" if place == Action.SHOOT else "gone"
                label = f"{self.scene.names[player]}, {PLACE_NAMES[place]}: {shown}"
                centre, note = place_centre(player, place, bottom), self._obstacle(player, place, card)
                spots.append(Spot(f"{player}-{place}", centre, _SIZE, label, note))
        if not position["over"]:
            drawn = with_sign(position["drawn"])
            spots.append(Spot("hand", hand_centre(position["to_move"], bottom), _SIZE, f"The drawn card: {drawn}"))
        return spots

    def choices(self) -> list[Choice]:
        opponent, choices = 1 - self.position["to_move"], []
        cards, forced = rink_cards(self.position, opponent), bool(self.matches.mask[0].sum() == 1)
        for action in np.flatnonzero(self.matches.mask[0]).tolist():
            how: dict[str, Any] = {"source": "hand", "target": f"{opponent}-{action}"}
            if action == Action.NOTHING:
                label, how = f"Discard {with_sign(self.position['drawn'])}", {"button": True, "leading": forced}
            elif action == Action.SHOOT:
                probability = f"{goal_chances(self.matches.observe())[0]:.0%}"
                label = "Shoot"
                how |= {"button": True, "badge": f"shoot {probability}", "note": f"{probability} to score"}
            else:
                label, how = f"Knock out {with_sign(str(cards[action]))}", how | {"badge": "hit"}
            words = f"{label}, the {PLACE_NAMES[action]}" if action in cards else label
            choices.append(Choice(action=action, label=label, words=words, **how))
        return choices

    @staticmethod
    def comment(game: Game[Any], event: Mapping[str, Any], names: tuple[str, str]) -> str:
        return sentence(game.comment(event, names), names)

    def _obstacle(self, player: int, place: int, card: str | None) -> str:
        """Say why the drawn card cannot be played on a place in this player's rink. If it can, say nothing."""
        drawn = self.position["drawn"]
        if self.position["over"] or (player != self.position["to_move"] and self.matches.mask[0, place]):
            return ""
        if player == self.position["to_move"]:
            return "That is your own rink. Play on the other one."
        if place == Action.SHOOT:
            return "Knock out a defender before you shoot."
        if card is None:
            return "That place is empty."
        if not beats(self.matches.state.drawn[0], parse_card(card, "the rink")):
            return f"{with_sign(card)} is higher than your {with_sign(drawn)}."
        return f"{with_sign(card)} is covered: first knock out a midfielder in front of it."


CONTROLS = HockeyControls
