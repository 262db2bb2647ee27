"""Advice for someone at a real Hockey table, who may not know, or care to type, all that is public.

What is left out is filled in many ways at random, and the champion's values are averaged over those. A rink is a list
of five cards or None for a gap: the three midfielders and then the two defenders, each from left to right.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ....envs.core.arrays import Floats, Ints
from ....envs.core.checks import InputError, items, short, whole_number
from ....envs.hockey.cards import RANK_NAMES
from ....envs.hockey.game import Hockey
from ....envs.hockey.notation import PLAYS
from ....envs.hockey.observation import LAYOUT
from ....envs.hockey.rules import IN_FRONT
from ....envs.hockey.state import FULL_DECK, MOST_GOALS_A_PERIOD, Action
from ....envs.hockey.words import PLACE_NAMES, with_sign
from .. import CHAMPION
from ..champion.agents import Champion
from ..champion.endgame import MAX_DECK
from ..champion.table import RANKS, Table
from .typed_cards import Card, Cards, read_card, read_cards

_UNKNOWN = -1  # a card of one's own that stands, but has not been named
_MID_PERIOD = 20  # the deck's size that is assumed if nothing tells it
_SHUFFLES = 12  # of the cards that are not named
_MOST_FOR_A_SIDE, _MOST_FOR_BOTH = 4, 6  # the goals that a whole period's cards suffice for


@dataclass(frozen=True)
class Play:
    """One legal play with the drawn card."""

    action: int  # the action's number
    words: str  # the action in words
    goal_chance: float  # the probability of a goal on this turn, which is 0 for all but a shot
    worth: float  # the expected score of the match: 1 for a win, a half for a draw
    play: str  # the play in the text notation


@dataclass(frozen=True)
class Advice:
    """The value of each legal play in a Hockey position, as `advise_hockey` returns it."""

    plays: tuple[Play, ...]  # the legal plays, the best first
    exact: bool  # whether the worths are solved, and not the champion's estimates
    assumed: tuple[str, ...]  # a sentence for each thing that was left out
    table: str  # the position as it was understood, as text


def advise_hockey(
    drawn: str | int,
    midfield: Cards,
    defence: Cards,
    *,
    deck: int | None = None,
    score: str | Sequence[int] | None = None,
    period: int | None = None,
    own_midfield: Cards | None = None,
    own_defence: Cards | None = None,
    seen: Cards | None = None,
    periods: int = 3,
) -> Advice:
    """Return the value of each legal play with the card `drawn`, against the opposing `midfield` and `defence`.

    Give each row of cards from left to right, as a list or as text such as "3,-,J", where - is an empty place. `deck`
    counts the cards left after the draw, `score` has one's own goals first, and `seen` is any of this period's
    discards. The result says what was assumed for anything that is left out. Raises an InputError for a card that
    cannot be read, or a position that no match could reach.
    """
    game, assumed = Hockey(periods=periods), []

    # 1. Read the cards.
    held, theirs = read_card(drawn, "the drawn card"), _rink(midfield, defence, "the opposing")
    if (own_midfield is None) != (own_defence is None):
        raise InputError("give both your own midfield and your own defence, or neither")
    own = [] if own_midfield is None or own_defence is None else _rink(own_midfield, own_defence, "your own")
    discards = [card for card in read_cards(() if seen is None else seen, "the cards seen") if card]
    pool = _rest_of_the_pack([card for card in (held, *theirs, *own, *discards) if card])

    # 2. Settle the deck's size, the score and the period, and note what had to be assumed.
    gaps = [*theirs, *own].count(None)
    most = min(FULL_DECK - gaps, FULL_DECK + gaps - len(discards))  # the largest deck that these cards allow
    if most < 0:
        raise InputError(f"{len(discards)} cards seen are too many: these rinks allow {FULL_DECK + gaps} at most")
    if deck is not None and whole_number("the deck's size", deck, 0, FULL_DECK) > most:
        raise InputError(f"the deck cannot hold {deck} cards: these rinks and the cards seen leave at most {most}")
    if period is not None:
        period = whole_number("the period", period, 1, game.periods)
    goals = _goals((0, 0) if score is None else score, period or game.periods)
    decks = range(most if discards else _MID_PERIOD, -1, -1) if deck is None else [int(deck)]
    candidates = [period] if period else range(1, game.periods + 1)
    fitting_deck, fitting_period = _moment(goals, decks, candidates, theirs, own)
    if deck is None:
        limit = "cards seen" if fitting_deck == decks[0] else "score and the cards"
        reason = f", the most that the {limit} allow" if discards or fitting_deck < decks[0] else ""
        assumed.append(f"the deck holds {fitting_deck} more{reason}")
    if score is None:
        assumed.append("the score is 0-0")
    if period is None:
        assumed.append(f"it is period {fitting_period} of {game.periods}")
    deck, period = fitting_deck, fitting_period
    if not own:
        assumed.append("your own rink is full, of any cards")
    if unnamed := FULL_DECK + gaps - deck - len(discards):
        assumed.append(f"the discards not named ({unnamed}) may be any of the other cards")
    if (game.periods - period) % 2:
        assumed.append("either side may have begun this period")

    # 3. Average the champion's values over the ways to fill in the rest. The margin of goals breaks ties.
    complete = bool(own) and not unnamed
    observations = _tables(pool, _ranks(own) or [_UNKNOWN] * 5, deck, complete)
    given: dict[str, int | list[int]] = {
        "drawn": held.rank,
        "their_rink": _ranks(theirs),
        "own_goals": goals[0],
        "their_goals": goals[1],
    }
    for name, value in (given | {"period": period, "periods_left": game.periods - period, "to_move": 1}).items():
        observations[:, LAYOUT.slices[name]] = value
    masks = Table.seen_in(observations).legal(np.full(len(observations), held.rank))
    champion = Champion(game, 0, CHAMPION, exact_deck=MAX_DECK if complete else 5)
    values, margins = (each.mean(axis=0) for each in champion.assess(observations, masks))
    order = sorted(np.flatnonzero(masks[0]).tolist(), key=lambda action: (-values[action].round(6), -margins[action]))
    shot, worths = float(np.mean(pool <= held.rank)), values.clip(0, 1).tolist()
    plays = (
        Play(
            action,
            _words(action, _ranks(theirs)),
            shot if action == Action.SHOOT else 0.0,
            worths[action],
            PLAYS[action],
        )
        for action in order
    )
    table = [
        f"Period {period} of {game.periods}, you {goals[0]}-{goals[1]} them, {deck} left in the deck",
        f"Their rink: {_rink_text(theirs)}",
        *([f"Your rink: {_rink_text(own)}"] if own else []),
        *([f"Seen: {_text(discards)}"] if discards else []),
        f"You drew: {_text([held])}",
    ]
    return Advice(tuple(plays), complete and bool(champion.exact(observations)[0]), tuple(assumed), "\n".join(table))


def _text(cards: Sequence[Card | None]) -> str:
    return " ".join(RANK_NAMES[card.rank] + with_sign(card.suit or "") if card else "-" for card in cards)


def _rink_text(rink: list[Card | None]) -> str:
    return f"midfield {_text(rink[:3])}, defence {_text(rink[3:])}"


def _rink(midfield: Cards, defence: Cards, whose: str) -> list[Card | None]:
    """Read a rink as it was typed, and check that play can give it. `whose` is for the messages."""
    rink: list[Card | None] = []
    for typed, line, size in ((midfield, "midfield", 3), (defence, "defence", 2)):
        cards = read_cards(typed, f"{whose} {line}")
        if len(cards) != size:
            raise InputError(f"{whose} {line} has {size} places, not {len(cards)}; write - for an empty one")
        rink += cards
    for place, in_front in enumerate(IN_FRONT, 3):
        if rink[place] is None and all(rink[midfielder] for midfielder in in_front):
            name = PLACE_NAMES[place + 1]
            raise InputError(f"{whose} {name} cannot be gone while both midfielders in front of it stand")
    return rink


def _ranks(rink: list[Card | None]) -> list[int]:
    return [card.rank if card else 0 for card in rink]


def _rest_of_the_pack(named: list[Card]) -> Ints:
    """Return the rank of every card that is not named. Raises an InputError if the named ones are not of one pack."""
    counts = Counter(card.rank for card in named)
    for rank, count in counts.items():
        if count > 4:
            raise InputError(f"{count} cards of rank {RANK_NAMES[rank]} are named, and a pack has only four")
    for card, count in Counter(named).items():
        if card.suit and count > 1:
            raise InputError(f"{RANK_NAMES[card.rank]}{card.suit} is named {count} times, and a pack has only one")
    return RANKS.repeat([4 - counts[rank] for rank in RANK_NAMES])


def _goals(score: str | Sequence[int], period: int) -> list[int]:
    """Read a score, such as "2-1" or (2, 1), that is reached by this period."""
    if isinstance(score, str):
        if not (parts := re.fullmatch(r"\s*(\d{1,3})\s*[-–—:,/ ]\s*(\d{1,3})\s*", score)):
            raise InputError(f"write the score as 2-1, with your own goals first, not as {short(score)}")
        score = int(parts[1]), int(parts[2])
    most = MOST_GOALS_A_PERIOD * period
    return [whole_number(f"a side's goals by period {period}", n, 0, most) for n in items("the score", score, 2)]


def _moment(
    goals: list[int], decks: Sequence[int], periods: Sequence[int], theirs: list[Card | None], own: list[Card | None]
) -> tuple[int, int]:
    """Return the first of the deck's sizes, and with it the first of the periods, at which the score is possible."""
    for deck, period in product(decks, periods):
        if score_fits(goals, period, deck, (theirs.count(None), own.count(None))):
            return deck, period
    raise InputError(
        f"the score cannot be {goals[0]}-{goals[1]} by period {periods[-1]} with {decks[-1]} left in the deck, as a "
        "goal takes three turns each and three new cards; check the score, the period and the deck's size"
    )


def score_fits(goals: Sequence[int], period: int, deck: int, knocked_out: Sequence[int]) -> bool:
    """Tell whether play can give this score in this period, with so many cards left in the deck.

    A goal takes three of the scorer's turns (a midfielder, a defender, the shot) and three cards to refill the rink.
    The other side has its turns in between, and every turn takes a card. `knocked_out` is how many gaps each side has
    made in the other's rink. It and `goals` have the player to move first.
    """
    earlier_periods = period - 1
    for own, theirs in product(*(range(min(count, _MOST_FOR_A_SIDE) + 1) for count in goals)):  # in this period
        before = goals[0] - own, goals[1] - theirs
        if max(before) > _MOST_FOR_A_SIDE * earlier_periods or sum(before) > _MOST_FOR_BOTH * earlier_periods:
            continue
        own_turns, their_turns = 3 * own + knocked_out[0], 3 * theirs + knocked_out[1]
        turns = max(2 * own_turns, 2 * their_turns - 1)  # they moved last, so they may have had one turn more
        if own == theirs == 0 or turns + 3 * (own + theirs) <= FULL_DECK - deck:
            return True
    return False


def _tables(pool: Ints, own: list[int], deck: int, complete: bool) -> Floats:
    """Make observations [N, F] that share out the `pool` of unnamed ranks between unseen, own and discarded cards.

    Each shuffle is used in all its rotations, so that every card is unseen equally often, and once for each side as the
    one that began the period. If the table is `complete`, one order of the pool is enough.
    """
    generator = np.random.default_rng(0)
    shuffles = [generator.permutation(pool) for _ in range(_SHUFFLES)]
    orders = np.array([np.roll(cards, shift) for cards in shuffles for shift in range(len(pool))])
    orders = orders[:1] if complete else orders
    observations = np.zeros((2, len(orders), LAYOUT.size), np.float32)
    unseen = orders[:, : deck + 2]  # the deck and the two goalies
    observations[..., LAYOUT.slices["unseen"]] = (unseen[:, :, None] == RANKS).sum(axis=1)
    observations[..., LAYOUT.slices["own_rink"]] = orders[:, -5:] if _UNKNOWN in own else own
    observations[..., LAYOUT.slices["deck_size"]] = deck
    observations[1, :, LAYOUT.slices["opened"]] = 1
    return observations.reshape(-1, LAYOUT.size)


def _words(action: int, theirs: list[int]) -> str:
    if action in (Action.NOTHING, Action.SHOOT):
        return PLAYS[action]
    return f"knock out the {PLACE_NAMES[action]} ({RANK_NAMES[theirs[action - 1]]})"
