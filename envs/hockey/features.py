"""Hockey's features, made one match at a time by compiled code. Stored networks rely on their order and scales."""

import numpy as np

from ..core.arrays import Array, Floats, Ints
from ..core.checks import InputError
from ..core.columns import clear, record_type, rescale, within
from ..core.compiled.state import Struct
from ..core.compiler import inlined, kernel, local
from ..core.features import Feature, FeatureLayout, FeatureMaker
from ..core.threads import share_rows
from .cards import ACE, LOWEST
from .observation import LAYOUT
from .rules import IN_FRONT
from .state import FULL_DECK

# An axis of 2 is by rink, the opponent's and then the mover's. An axis of 5 is by place: midfield 0-2, defence 0-1.
STATE = FeatureLayout(
    Feature("standing", (2, 5), 0, 1, "the place holds a card", 1 / 2),
    Feature("safety", (2, 5), 0, 1, "the share of unseen cards below the place's card; ½ if it is empty", 1 / 2, 3),
    Feature("may_remove", (5,), 0, 1, "the drawn card may knock out the opponent's card in the place", 1 / 2),
    Feature("may_shoot", (), 0, 1, "a shot is legal", 1 / 2),
    Feature("goal_chance", (), 0, 1, "the probability that a shot with the drawn card scores", 1 / 2, 3),
    Feature("drawn", (), 0, ACE, "the drawn card's rank", 8, 1 / 4),
    Feature("up_to_eight", (), 0, 1, "the share of unseen cards that are eights or lower", 0.54, 4),
    Feature("up_to_jack", (), 0, 1, "the share of unseen cards that are jacks or lower", 0.77, 4),
    Feature("deck_gone", (), 0, 1, "the share of the deck that has been drawn", 1 / 2, 2),
    Feature("deck_size", (), 0, 16, "the number of cards left in the deck", 8, 1 / 8),
    Feature("deck_odd", (), 0, 1, "the deck has an odd number of cards left", 1 / 2),
    Feature("deck_size_is", (8,), 0, 1, "the number of cards left, one-hot from 0 to 7; all 0 if there are more"),
    Feature("lead", (), -4, 4, "own goals minus the opponent's", 0, 1 / 2),
    Feature("last_period", (), 0, 1, "this is the last period"),
    Feature("last_lead", (), -4, 4, "the lead in the last period, and 0 before it", 0, 1 / 2),
    Feature("late_lead", (), -4, 4, "in the last period, `deck_gone` times the clipped lead", 0, 1 / 2),
    Feature("late_leader", (), -1, 1, "in the last period, `deck_gone` times the sign of the lead"),
    Feature("late_level", (), 0, 1, "in the last period, `deck_gone` if the score is tied"),
    Feature("periods_left", (), 0, 3, "the number of periods after this one", 0, 1 / 2),
)

_OBSERVATION, _LOW, _HIGH = record_type(LAYOUT), LAYOUT.low, LAYOUT.high
_RECORD, _SCALING = record_type(STATE), STATE.scaling
_COUNTS = np.dtype([("up_to", np.float32, ACE + 1)])  # by rank: the unseen cards that it beats
_LEAST_SHARE = 1024  # A thread is given at least so many positions.
_DEFENCE = 3  # the first defender's place


class HockeyFeatures(FeatureMaker):
    """Seven actions are few enough for a network to have an output for each, so they have no features."""

    state_layout, action_layout = STATE, FeatureLayout()

    def _make(self, observations: Floats, rows: Ints, actions: Ints) -> tuple[Floats, Floats]:
        state = np.empty((len(observations), STATE.size), np.float32)

        def write(piece: range, *batches: Array) -> None:
            if (made := _write(*batches)) < len(piece):
                raise InputError(f"observation {piece[made]} is no flat hockey observation: pass what the env gave")

        records = np.frombuffer(observations, _OBSERVATION), np.frombuffer(state, _RECORD)
        share_rows(self._threads, _LEAST_SHARE, write, range(len(observations)), *records)
        return state, np.empty((len(actions), 0), np.float32)


@kernel
def _write(observations: Array, state: Array) -> int:
    """Fill each record in `state` from the one in `observations`. Return N, or the first row that is out of bounds."""
    for row in range(len(observations)):
        seen, out = observations[row], state[row]
        if not within(seen, _LOW, _HIGH):
            return row
        clear(out)
        _write_cards(seen, out)
        _write_clock(seen, out)
        rescale(out, _SCALING)
    return len(observations)


@inlined
def _write_cards(seen: Struct, out: Struct) -> None:
    """Write the features of the rinks and the drawn card in the observation `seen` to `out`, unscaled."""
    up_to, unseen = local(_COUNTS).up_to, 0
    for rank in range(LOWEST, ACE + 1):
        unseen += int(seen.unseen[rank - LOWEST])
        up_to[rank] = unseen
    each = 1 / max(unseen, 1)
    out.goal_chance = up_to[int(seen.drawn)] * each
    out.drawn = seen.drawn
    out.up_to_eight = up_to[8] * each
    out.up_to_jack = up_to[11] * each

    theirs = seen.their_rink
    for place in range(5):
        for rink in range(2):
            rank = int(seen.own_rink[place] if rink else theirs[place])
            out.standing[rink, place] = rank > 0
            out.safety[rink, place] = up_to[rank - 1] * each if rank > 0 else 1 / 2
        out.may_remove[place] = (theirs[place] > 0) & (theirs[place] <= seen.drawn)
    for defender in range(2):
        left, right = IN_FRONT[defender]
        out.may_remove[_DEFENCE + defender] *= min(theirs[left], theirs[right]) == 0
    out.may_shoot = min(theirs[_DEFENCE], theirs[_DEFENCE + 1]) == 0


@inlined
def _write_clock(seen: Struct, out: Struct) -> None:
    """Write the features of the deck, the score and the period in the observation `seen` to `out`, unscaled."""
    deck, gone = int(seen.deck_size), 1 - seen.deck_size / FULL_DECK
    out.deck_gone = gone
    out.deck_size = deck
    out.deck_odd = deck & 1
    if deck < 8:
        out.deck_size_is[deck] = 1
    lead = min(max(int(seen.own_goals - seen.their_goals), -4), 4)
    out.lead = lead
    out.periods_left = seen.periods_left
    if seen.periods_left == 0:
        out.last_period = 1
        out.last_lead = lead
        out.late_lead = gone * lead
        out.late_leader = gone * min(max(lead, -1), 1)
        out.late_level = gone * (lead == 0)
