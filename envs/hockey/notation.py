"""Hockey's notation. A turn is one play: `discard`, `shoot`, or a knockout such as `knock out left midfielder`."""

import re
from collections.abc import Iterator

from ..core.checks import short
from ..core.matches import Matches
from ..core.notation import Notation, UnreadableTurn
from .cards import NONE, beats
from .state import Action
from .words import PLACE_NAMES, rank_words

_KNOCKOUTS = range(Action.MIDFIELD_0, Action.SHOOT)
PLAYS = ("discard", *(f"knock out {PLACE_NAMES[place]}" for place in _KNOCKOUTS), "shoot")  # by action

# The spellings that people also use, and ours for each.
_SPELLINGS = {r"\bthe ": "", r"\bcenter\b": "centre", r"\bknockout\b": "knock out"}


class HockeyNotation(Notation):
    """`Notation` documents the methods."""

    def spell(self, match: Matches, action: int) -> str:
        """Return the text of a legal action in a batch of one match."""
        return PLAYS[action]

    def plays_in(self, text: str) -> Iterator[str]:
        """Yield the one play in a text, as `spell` writes it, or raise an UnreadableTurn."""
        play = " ".join(re.sub(r"[-_]", " ", text.lower()).split()).removesuffix(".")
        for other, ours in _SPELLINGS.items():
            play = re.sub(other, ours, play)
        if play not in PLAYS:
            raise UnreadableTurn(f"cannot read {short(text)}: a turn is one of {', '.join(PLAYS)}")
        yield play

    def objection(self, match: Matches, play: str) -> str:
        """Say why a play, as `spell` writes it, is illegal in a batch of one match."""
        state, place = match.state, PLAYS.index(play)
        if place == Action.SHOOT:
            return "both opposing defenders stand, and a shot needs one of them to be gone"
        drawn, target = state.drawn[0], state.rinks[0, 1 - state.to_move[0], place]
        if target == NONE:
            return f"the opposing {PLACE_NAMES[place]} is already gone"
        if not beats(drawn, target):
            return f"the opposing {PLACE_NAMES[place]}, {rank_words(target)}, is higher than your {rank_words(drawn)}"
        return f"the opposing {PLACE_NAMES[place]} is covered, as both midfielders in front of it stand"
