"""Hockey's rules and positions for a player that reads text. Cards are told by rank alone, as suits never matter."""

from ..core.matches import Matches
from ..core.text_view import TextView
from .cards import RANK_NAMES
from .game import Hockey
from .state import FACE_UP, PLACES
from .words import PLACE_NAMES, rank_words

_TURNS_A_PERIOD = 9.5  # with a choice, for one player

_RULES = """\
You play Hockey, a card game for two, with one pack of 52 cards. Suits never matter. Most goals after {periods} wins.
Each side has a rink of six cards: three midfielders and two defenders face up, and a goalie that nobody has seen. \
The left defender is behind the left and centre midfielders, and the right defender behind the centre and right ones.
On your turn you draw a card and make one play with it. The card is then discarded.
- discard: do nothing.
- knock out PLACE, as in "knock out left midfielder": remove that opposing card, whose rank must be no higher than \
yours. A defender can be reached once a midfielder in front of him is gone.
- shoot: allowed once an opposing defender is gone. You score if your rank is at least their goalie's, which is \
equally likely to be any unseen card. Goal or not, they take a new goalie and fill all their empty places from the deck.
A period ends when the deck is empty. All cards are then dealt again, and the other side begins. \
If discard is your only play, it is made for you."""


class HockeyTextView(TextView):
    """`TextView` documents the methods."""

    game: Hockey
    example = "knock out left midfielder"

    def rules(self) -> str:
        """Return the rules in brief, under the game's options, and the notation."""
        return _RULES.format(periods=f"{self.game.periods} period{'s' * (self.game.periods > 1)}")

    def table(self, match: Matches, player: int) -> str:
        """Return the whole public position of a batch of one match, addressed to `player`."""
        state = match.state
        own, other = state.score[0, player], state.score[0, 1 - player]
        opener = "you" if state.opener[0] == player else "they"
        unseen = " ".join(f"{name}:{state.unseen[0, number]}" for number, name in RANK_NAMES.items())
        return "\n".join(
            [
                f"Period {state.period[0]} of {self.game.periods}, which {opener} began.",
                f"Goals: you {own}, they {other}.",
                f"Their rink: {self._rink(match, 1 - player)}.",
                f"Your rink: {self._rink(match, player)}.",
                f"Cards left in the deck: {0 if state.done[0] else state.deck_size[0]}.",
                f"Unseen cards, in the deck or in goal (rank:count, lowest rank first): {unseen}",
            ]
        )

    def question(self, match: Matches) -> str:
        """Say what the player to move is to decide, in a batch of one live match."""
        plays = ", ".join(self.notation.legal_plays(match))
        return f"You drew {rank_words(match.state.drawn[0])}. Play one of: {plays}."

    def turns_a_match(self) -> int:
        """Return about how many turns with a choice one player has in a match."""
        return round(_TURNS_A_PERIOD * self.game.periods)

    @staticmethod
    def _rink(match: Matches, player: int) -> str:
        names = [rank_words(card) if card else "gone" for card in match.state.rinks[0, player]]
        return ", ".join(f"{PLACE_NAMES[place]} {names[place]}" for place in range(PLACES)[FACE_UP])
