"""Hockey on the page: the drawn card is played by clicking a card in the other rink.

A *place* in a rink has the number of the action that empties it. Its spot has the id PLAYER-PLACE, and the drawn card's
spot is "hand".
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...envs.core.scene import Scene
from ...envs.hockey.cards import beats, parse_card
from ...envs.hockey.drawing import CARD_HEIGHT, CARD_WIDTH, hand_centre, place_centre, rink_cards
from ...envs.hockey.observation import goal_chances
from ...envs.hockey.state import MAX_PERIODS, Action
from ...envs.hockey.words import PLACE_NAMES, with_sign
from ..page.controls import Choice, Controls, Play, Setting, Spot, sentence

_SIZE = CARD_WIDTH + 8, CARD_HEIGHT + 8


class HockeyControls(Controls):
    """The controls of one moment in a Hockey match."""

    settings = (Setting("periods", "Periods", MAX_PERIODS),)
    notable = frozenset({"shot", "goal", "period_end", "full_time"})
    end_label = "Discard"

    def clock(self) -> str:
        """Name the period and the size of the deck."""
        return f"Period {self.position['period']}, {self.position['deck_size']} in the deck"

    def prompt(self) -> str:
        """Name the drawn card, and say what can be done with it."""
        drawn, legal = with_sign(self.position["drawn"]), self.matches.mask[0]
        if legal[Action.SHOOT]:
            other = "knock out a lit card" if legal.sum() > 2 else "discard it"
            return f"You drew {drawn}. The way to goal is open: shoot, or {other}."
        if legal.sum() > 1:
            return f"You drew {drawn}. Pick a lit card to knock out."
        return f"You drew {drawn}, which beats no card within reach."

    def spots(self) -> list[Spot]:
        """Return a spot for each card, with the reason if the drawn card cannot be played there."""
        return [replace(spot, note=self._obstacle(spot.id)) for spot in card_spots(self.position, self.scene)]

    def choices_for(self, actions: Sequence[int]) -> list[Choice]:
        """Return a Choice for each of these legal actions. All begin at the drawn card."""
        opponent, choices = 1 - self.position["to_move"], []
        for action in actions:
            how: dict[str, Any] = {"target": f"{opponent}-{action}"}
            if action == Action.NOTHING:
                label, forced = f"Discard {with_sign(self.position['drawn'])}", bool(self.matches.mask[0].sum() == 1)
                how = {"button": "end", "badge": "discard", "leading": forced}
            elif action == Action.SHOOT:
                label, scores = "Shoot", float(goal_chances(self.matches.observe())[0])
                how |= {"button": "shoot", "badge": f"shoot {scores:.0%}", "note": f"{scores:.0%} to score"}
                how["scores"] = scores
            else:
                label, how["badge"] = f"Knock out {self._card_taken_by(action)}", "hit"
            words = sentence(self.matches.game.describe(self.matches.state, 0, action))
            choices.append(Choice(action=action, label=label, words=words, source="hand", **how))
        return choices

    def difference(self, played: Sequence[Play], better: Sequence[Play]) -> str:
        """Compare a discard or a knockout with a better one."""
        action, best = played[0].choice.action, better[0].choice.action
        if action == Action.NOTHING:
            return f"Discarded {with_sign(self.position['drawn'])}, which could knock out {self._card_taken_by(best)}"
        instead = "a discard" if best == Action.NOTHING else self._card_taken_by(best)
        return f"Knocked out {self._card_taken_by(action)}, when {instead} was better"

    def _card_taken_by(self, knockout: int) -> str:
        return with_sign(str(rink_cards(self.position, 1 - self.position["to_move"])[knockout]))

    def _obstacle(self, spot: str) -> str:
        """Say why the drawn card cannot be played on a spot. If it can, say nothing."""
        if self.position["over"] or spot == "hand":
            return ""
        player, place = map(int, spot.split("-"))
        if player == self.position["to_move"]:
            return "That is your own rink. Play on the other one."
        if self.matches.mask[0, place]:
            return ""
        if place == Action.SHOOT:
            return "Knock out a defender before you shoot."
        if (card := rink_cards(self.position, player)[place]) is None:
            return "That place is empty."
        if not beats(self.matches.state.drawn[0], parse_card(card, "the rink")):
            return f"{with_sign(card)} is higher than your {with_sign(self.position['drawn'])}."
        return f"{with_sign(card)} is covered: first knock out a midfielder in front of it."


def card_spots(position: Mapping[str, Any], scene: Scene) -> list[Spot]:
    """Return a spot for each place in the two rinks, and one for the drawn card."""
    spots = []
    for player in 0, 1:
        for place, card in (rink_cards(position, player) | {Action.SHOOT: None}).items():
            shown = with_sign(card) if card else "face down" if place == Action.SHOOT else "gone"
            label = f"{scene.names[player]}, {PLACE_NAMES[place]}: {shown}"
            spots.append(Spot(f"{player}-{place}", place_centre(player, place, scene.bottom), _SIZE, label))
    if not position["over"]:
        centre = hand_centre(position["to_move"], scene.bottom)
        spots.append(Spot("hand", centre, _SIZE, f"The drawn card: {with_sign(position['drawn'])}"))
    return spots


CONTROLS = HockeyControls
