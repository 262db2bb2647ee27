"""What a Hockey player sees, and the way back from that to a state."""

from typing import Any

import numpy as np

from ..core.arrays import Floats, Ints, Keys
from ..core.chance import Stream, stream
from ..core.layout import Field, Layout
from .cards import ACE, LOWEST, NONE, PACK, rank
from .dealing import shuffled
from .state import (
    FACE_UP,
    FULL_DECK,
    GOALIE,
    MAX_PERIODS,
    MOST_GOALS_A_PERIOD,
    PLACES,
    HockeyState,
    blank,
    opposing_rinks,
    rink_numbers,
)

_MOST_GOALS = MOST_GOALS_A_PERIOD * (MAX_PERIODS + 1)
RANKS = slice(LOWEST, ACE + 1)

LAYOUT = Layout(
    Field("drawn", (), 0, ACE, "Rank of the drawn card: 2 to 14 (ace); 0 at full time"),
    Field("their_rink", (5,), 0, ACE, "The opponent's midfield 0-2 and defence 0-1, as ranks; 0 where empty"),
    Field("own_rink", (5,), 0, ACE, "The same for the observer"),
    Field("unseen", (13,), 0, 4, "For each rank from 2 to ace, how many are in the deck or in goal"),
    Field("deck_size", (), 0, FULL_DECK, "Cards left in the deck"),
    Field("own_goals", (), 0, _MOST_GOALS, "The observer's goals", usual=(0, 12)),
    Field("their_goals", (), 0, _MOST_GOALS, "The opponent's goals", usual=(0, 12)),
    Field("period", (), 1, MAX_PERIODS, "The period being played", usual=(1, 3)),
    Field("periods_left", (), 0, MAX_PERIODS - 1, "Whole periods still to come after it", usual=(0, 2)),
    Field("opened", (), 0, 1, "1 if the observer began this period, so that the opponent begins the next"),
    Field("to_move", (), 0, 1, "1 if the observer holds the drawn card"),
)
# Where each field is in a flat observation: a column for one number, and a slice for several.
COLUMNS: dict[str, Any] = {name: at if LAYOUT.fields[name].shape else at.start for name, at in LAYOUT.slices.items()}

# An observation as a record of bytes. Numpy copies a run of bytes far quicker as one item than one by one.
_RECORD = np.dtype([(name, f"V{field.shape[0]}" if field.shape else "u1") for name, field in LAYOUT.fields.items()])
_RINK = np.dtype({"names": ["face_up"], "formats": ["V5"], "offsets": [FACE_UP.start], "itemsize": PLACES})
_UNSEEN = np.dtype({"names": ["ranks"], "formats": ["V13"], "offsets": [RANKS.start], "itemsize": 16})


def observe(state: HockeyState, players: Ints, periods: int) -> Floats:
    """Return the flat observations [N, F] of `players` [N], in a match of `periods` periods.

    They are put together as bytes, in the order of `LAYOUT`, and widened to floats in one pass.
    """
    own, theirs = rink_numbers(players), opposing_rinks(players)
    face_up = np.frombuffer(rank(state.rinks), _RINK)["face_up"].copy()
    seen = np.empty(len(players), _RECORD)
    seen["drawn"] = rank(state.drawn)
    seen["their_rink"] = face_up.take(theirs)
    seen["own_rink"] = face_up.take(own)
    seen["unseen"] = np.frombuffer(state.unseen, _UNSEEN)["ranks"]
    seen["deck_size"] = state.deck_size
    seen["own_goals"] = state.score.take(own)
    seen["their_goals"] = state.score.take(theirs)
    seen["period"] = state.period
    seen["periods_left"] = periods - state.period
    seen["opened"] = state.opener == players
    seen["to_move"] = state.to_move == players
    return np.frombuffer(seen, np.uint8).astype(np.float32).reshape(-1, LAYOUT.size)


def rebuild(observations: Floats, seeds: Keys, periods: int) -> HockeyState:
    """Make matches that look like unchecked `observations` [N, F] to player 0. `seeds` [N] shuffle the unseen cards.

    Suits are not observed and never matter, so every card on the table becomes a spade.
    """
    seen = observations.astype(np.uint8)
    periods_left = seen[:, COLUMNS["periods_left"]]
    state = blank(seeds)
    state.period[:] = periods - periods_left

    def spades(ranks: Ints) -> Ints:
        return np.where(ranks > 0, 4 * ranks + 3, NONE)

    state.drawn[:] = spades(seen[:, COLUMNS["drawn"]])
    for player, side in enumerate(("own", "their")):
        state.rinks[:, player, FACE_UP] = spades(seen[:, COLUMNS[f"{side}_rink"]])
        state.score[:, player] = seen[:, COLUMNS[f"{side}_goals"]]
    state.unseen[:, RANKS] = seen[:, COLUMNS["unseen"]]
    state.deck_size[:] = seen[:, COLUMNS["deck_size"]]
    state.opener[:] = 1 - seen[:, COLUMNS["opened"]]
    state.to_move[:] = 1 - seen[:, COLUMNS["to_move"]]
    state.done[:] = state.drawn == NONE
    state.result[:] = np.sign(state.score[:, 0].astype(int) - state.score[:, 1]) * state.done
    hide_unseen(state)
    return state


def hide_unseen(state: HockeyState) -> None:
    """Shuffle cards of the ranks that `state.unseen` counts into the deck and the two goals."""
    suits = PACK & 3  # a rank with n unseen cards has them in its first n suits
    hide(state, PACK * (suits < state.unseen[:, RANKS].repeat(4, axis=1)))


def hide(state: HockeyState, cards: Ints) -> None:
    """Shuffle the unseen `cards`, [52] or [N, 52] padded with zeros, into the deck and the two goals (ruling H2)."""
    state.deck = shuffled(cards, stream(state.seed, Stream.DEAL))
    rows = np.arange(len(state))
    for player in (0, 1):
        state.rinks[:, player, GOALIE] = state.deck[rows, state.deck_size + player]


def goal_chances(observations: Floats) -> Floats:
    """Return the probability [N] that a shot scores, which is the share of unseen cards that the drawn one beats."""
    unseen = LAYOUT.read(observations, "unseen")
    beaten = np.arange(LOWEST, ACE + 1) <= LAYOUT.read(observations, "drawn")[:, None]
    chances: Floats = np.einsum("nr,nr->n", unseen, beaten) / np.maximum(np.einsum("nr->n", unseen), 1)
    return chances
