"""Advice for someone at a real Hockey table, who may not know, or care to type, all that is public."""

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
from ....envs.hockey.observation import LAYOUT
from ....envs.hockey.rules import IN_FRONT
from ....envs.hockey.state import FULL_DECK, MOST_GOALS_A_PERIOD, Action
from ..champion.agents import Champion
from ..champion.endgame import MAX_DECK
from ..champion.table import RANKS, Table
from .possible_scores import score_fits
from .typed_cards import Card, Cards, read_card, read_cards

_PLACES = ("left midfielder", "centre midfielder", "right midfielder", "left defender", "right defender")
_UNKNOWN = -1  # a card of one's own that stands, but has not been named
_MID_PERIOD = 20
_SHUFFLES = 12


@dataclass(frozen=True)
class Play:
    action: int
    words: str
    goal_chance: float  # on this turn, so 0 for all but a shot
    worth: float  # the expected score of the match: 1 for a win, a half for a draw


@dataclass(frozen=True)
class Advice:
    plays: tuple[Play, ...]  # the best first
    exact: bool  # whether the worths are solved, and not the champion's estimates
    assumed: tuple[str, ...]
    table: str  # as it was understood, in text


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
    """Each legal play with the drawn card against the opposing `midfield` and `defence`, both from left to right.

    `deck` counts the cards left after the draw, `score` has one's own goals first, and `seen` is any of this period's
    discards. Whatever is left out is assumed, and named in the result.
    """
    game, assumed = Hockey(periods=periods), []
    held, theirs = read_card(drawn, "the drawn card"), _rink(midfield, defence, "the opposing")
    if (own_midfield is None) != (own_defence is None):
        raise InputError("give both your own midfield and your own defence, or neither")
    own = [] if own_midfield is None or own_defence is None else _rink(own_midfield, own_defence, "your own")
    discards = [card for card in read_cards(() if seen is None else seen, "the cards seen") if card]
    pool = _rest_of_the_pack([card for card in (held, *theirs, *own, *discards) if card])

    gaps = [*theirs, *own].count(None)
    most = min(FULL_DECK - gaps, FULL_DECK + gaps - len(discards))
    if most < 0:
        raise InputError(f"{len(discards)} cards seen are too many: these rinks allow {FULL_DECK + gaps} at most")
    if deck is not None and whole_number("the deck's size", deck, 0, FULL_DECK) > most:
        raise InputError(f"the deck cannot hold {deck} cards: these rinks and the cards seen leave at most {most}")
    if period is not None:
        period = whole_number("the period", period, 1, game.periods)
    goals = _goals((0, 0) if score is None else score, period or game.periods)
    decks = range(most if discards else _MID_PERIOD, -1, -1) if deck is None else [int(deck)]
    moment = _moment(goals, decks, [period] if period else range(1, game.periods + 1), theirs, own)
    if deck is None:
        limit = "cards seen" if moment[0] == decks[0] else "score and the cards"
        reason = f", the most that the {limit} allow" if discards or moment[0] < decks[0] else ""
        assumed.append(f"the deck holds {moment[0]} more{reason}")
    if score is None:
        assumed.append("the score is 0-0")
    if period is None:
        assumed.append(f"it is period {moment[1]} of {game.periods}")
    deck, period = moment
    if not own:
        assumed.append("your own rink is full, of any cards")
    if unnamed := FULL_DECK + gaps - deck - len(discards):
        assumed.append(f"the discards not named ({unnamed}) may be any of the other cards")
    if (game.periods - period) % 2:
        assumed.append("either side may have begun this period")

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
    champion = Champion(game, exact_deck=MAX_DECK if complete else 5)
    worth, margins = (values.mean(axis=0) for values in champion.assess(observations, masks))
    order = sorted(np.flatnonzero(masks[0]).tolist(), key=lambda action: (-worth[action].round(6), -margins[action]))
    chance = float(np.mean(pool <= held.rank))
    plays = (
        Play(action, _words(action, _ranks(theirs)), chance * (action == Action.SHOOT), float(worth[action]))
        for action in order
    )
    table = [
        f"Period {period} of {game.periods}, you {goals[0]}-{goals[1]} them, {deck} left in the deck",
        f"Their rink: {_rink_text(theirs)}",
        *[f"Your rink: {_rink_text(own)}"] * bool(own),
        *[f"Seen: {_text(discards)}"] * bool(discards),
        f"You drew: {_text([held])}",
    ]
    return Advice(tuple(plays), complete and bool(champion.exact(observations)[0]), tuple(assumed), "\n".join(table))


def _text(cards: Sequence[Card | None]) -> str:
    return " ".join(RANK_NAMES[card.rank] + (card.suit or "") if card else "-" for card in cards)


def _rink_text(rink: list[Card | None]) -> str:
    return f"midfield {_text(rink[:3])}, defence {_text(rink[3:])}"


def _rink(midfield: Cards, defence: Cards, whose: str) -> list[Card | None]:
    rink: list[Card | None] = []
    for typed, line, size in ((midfield, "midfield", 3), (defence, "defence", 2)):
        cards = read_cards(typed, f"{whose} {line}")
        if len(cards) != size:
            raise InputError(f"{whose} {line} has {size} places, not {len(cards)}; write - for an empty one")
        rink += cards
    for place, in_front in enumerate(IN_FRONT, 3):
        if rink[place] is None and all(rink[midfielder] for midfielder in in_front):
            raise InputError(f"{whose} {_PLACES[place]} cannot be gone while both midfielders in front of it stand")
    return rink


def _ranks(rink: list[Card | None]) -> list[int]:
    return [card.rank if card else 0 for card in rink]


def _rest_of_the_pack(named: list[Card]) -> Ints:
    counts = Counter(card.rank for card in named)
    for rank, count in counts.items():
        if count > 4:
            raise InputError(f"{count} cards of rank {RANK_NAMES[rank]} are named, and a pack has only four")
    for card, count in Counter(named).items():
        if card.suit and count > 1:
            raise InputError(f"{RANK_NAMES[card.rank]}{card.suit} is named {count} times, and a pack has only one")
    return RANKS.repeat([4 - counts[rank] for rank in RANK_NAMES])


def _goals(score: str | Sequence[int], period: int) -> list[int]:
    if isinstance(score, str):
        if not (parts := re.fullmatch(r"\s*(\d{1,3})\s*[-–—:,/ ]\s*(\d{1,3})\s*", score)):
            raise InputError(f"write the score as 2-1, with your own goals first, not as {short(score)}")
        score = int(parts[1]), int(parts[2])
    most = MOST_GOALS_A_PERIOD * period
    return [whole_number(f"a side's goals by period {period}", n, 0, most) for n in items("the score", score, 2)]


def _moment(
    goals: list[int], decks: Sequence[int], periods: Sequence[int], theirs: list[Card | None], own: list[Card | None]
) -> tuple[int, int]:
    """The first of the deck's sizes, and with it the first of the periods, at which the score is possible."""
    for deck, period in product(decks, periods):
        if score_fits(goals, period, deck, (theirs.count(None), own.count(None))):
            return deck, period
    raise InputError(
        f"the score cannot be {goals[0]}-{goals[1]} by period {periods[-1]} with {decks[-1]} left in the deck, as a "
        "goal takes three turns each and three new cards; check the score, the period and the deck's size"
    )


def _tables(pool: Ints, own: list[int], deck: int, complete: bool) -> Floats:
    """Observations that share out the cards not named between the unseen, the own rink and the discards.

    Each shuffle is used in all its rotations, so that every card is unseen equally often.
    """
    chance = np.random.default_rng(0)
    shuffles = [chance.permutation(pool) for _ in range(_SHUFFLES)]
    orders = np.array([np.roll(cards, shift) for cards in shuffles for shift in range(len(pool))])
    orders = orders[:1] if complete else orders
    observations = np.zeros((2, len(orders), LAYOUT.size), np.float32)
    observations[..., LAYOUT.slices["unseen"]] = (orders[:, : deck + 2, None] == RANKS).sum(axis=1)
    observations[..., LAYOUT.slices["own_rink"]] = orders[:, -5:] if _UNKNOWN in own else own
    observations[..., LAYOUT.slices["deck_size"]] = deck
    observations[1, :, LAYOUT.slices["opened"]] = 1
    return observations.reshape(-1, LAYOUT.size)


def _words(action: int, theirs: list[int]) -> str:
    if action in (Action.NOTHING, Action.SHOOT):
        return "shoot" if action else "do nothing"
    return f"knock out the {_PLACES[action - 1]} ({RANK_NAMES[theirs[action - 1]]})"
