"""The review of a match: what each decision cost, what luck gave, and an account that adds up to the result.

The judge is the game's champion. Every figure is in expected score, where a win is 1 and a draw a half. The
"chances" at a moment are player 0's expected score by the judge. A decision's loss is how much less it is worth than
the judge's own choice. Luck is what a card or roll was worth beyond its mean (see `core/luck.py`).

A game may also have a deep judge, which is better but too slow to go through a whole match. It gives a second opinion
on the mistakes that a review lists.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...envs.core.arrays import Array, Ints, Keys
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.notation import notation_for
from ...envs.core.playout import STOP
from ...envs.records import Record, replay, turns_of
from ..core.catalog import catalog_for
from ..core.judge import Judge, ValuedTurn
from ..core.luck import luck_for
from ..loading import from_entry
from .lens import lens_for

LEAST_LOSS = 0.005  # A smaller loss may be the judge's own error.
_SUSPECTS = 4  # For each mistake that is to be listed, the deep judge looks at no more than so many moves.
_ROUNDING = 1e-6  # a play that loses less than this is as good as the best
_NOBODY = -1  # in place of a player, once a match is over


def judge_for(game: Game[Any], deep: bool = False) -> Judge:
    """Load the game's judge, or with `deep` its deep judge if it has one. Raises an InputError if it has no judge."""
    catalog = catalog_for(game)
    if (entry := catalog.deep_judge if deep and catalog.deep_judge else catalog.judge) is None:
        raise InputError(f"{game.version} has no agent that can judge a match")
    judge = from_entry(entry, game, 0)
    assert isinstance(judge, Judge)
    return judge


def for_player(players: Ints | int, scores: Array) -> Array:
    """Turn player 0's scores into those of `players`, or back again: player 1's score is 1 less player 0's."""
    return np.where(players == 1, 1 - scores, scores)


@dataclass(frozen=True)
class Account:
    """Why a match ended as it did, from player 0's side. The first four figures add up to the last."""

    start: float  # the chances before the first card or roll, which unequal squads move away from a half
    luck: float
    play: float  # player 1's losses less player 0's
    remainder: float  # the judge's own error: the change in its values that neither luck nor a loss explains
    result: float  # the score, or the last chances if the match is unfinished


class Review:
    """Judges N matches at once, from their seeds, their `start` options and their `actions` [N, T].

    Each row of actions must be legal up to its first STOP. These arrays are filled once `work` has run to its end:

    Attributes:
        players: [N, T + 1], who decides after so many moves, or -1 if the match is over.
        chances: [N, T + 1], player 0's expected score after so many moves.
        luck: [N, T + 1], player 0's luck in the opening, and then in what followed each move.
        best: [N, T], the judge's choice at each move that is charged with a loss, and otherwise the action played.
        loss: [N, T], what each move cost its player.
    """

    def __init__(self, game: Game[Any], seeds: Keys, actions: Ints, start: Mapping[str, Any] | None = None) -> None:
        self._game, self._seeds, self._start, self._actions = game.fastest(), seeds, start, actions.astype(np.intp)
        self._judge = judge_for(self._game)
        self.players = np.full((len(seeds), actions.shape[1] + 1), _NOBODY)
        self.chances, self.luck = np.zeros(self.players.shape), np.zeros(self.players.shape)
        self.best, self.loss = self._actions, np.zeros(actions.shape)

    def work(self) -> Iterator[int]:
        """Play the matches again and judge them, yielding each move's number when it is done."""
        matches, rows = Matches(self._game, self._seeds, self._start), np.arange(len(self._seeds))
        luck, lens = luck_for(self._game), lens_for(self._game)
        if not self._start:
            self.luck[:, 0] = luck.of_opening(matches.state)
        actions = np.pad(self._actions, ((0, 0), (0, 1)), constant_values=STOP)  # the last position is judged too
        best, postponing, played_values = actions.copy(), np.full(actions.shape, STOP), np.full(actions.shape, np.nan)

        for move in range(actions.shape[1]):
            done = matches.state.done
            self.chances[rows[done], move] = (1 + matches.state.result[done]) / 2
            if len(live := np.flatnonzero(~done)):
                at, players = (rows[live], move), matches.state.to_move[live]
                played = np.arange(self._game.action_count) == actions[at][:, None]
                values = self._judge.values_of(matches.observe()[live], matches.mask[live], played)
                best[at] = np.nanargmax(values, axis=1)
                self.players[at], postponing[at] = players, lens.postponing_actions(matches)[live]
                self.chances[at] = for_player(players, np.nanmax(values, axis=1))
                played_values[at] = values[np.arange(len(live)), actions[at]]
            if not len(going := np.flatnonzero(actions[rows, move] != STOP)):
                break
            before, rows = matches.take(going), rows[going]
            matches = before.after(actions[rows, move])
            self.luck[rows, move + 1] = luck.of_step(before.state, actions[rows, move], matches.state)
            yield move + 1

        self.loss = self._losses(best[:, :-1], played_values[:, :-1])
        self._charge_postponements_once(postponing[:, :-1])
        self.best = np.where(self.loss > 0, best[:, :-1], self._actions)

    def account(self, row: int, score: float | None) -> tuple[Account, list[float]]:
        """Return one match's account, and what each of its two players lost in all.

        `score` is player 0's, or None if the match is unfinished. A forfeit loses all the chances that were left.
        """
        moves = np.count_nonzero(self._actions[row] != STOP)
        losses = [float(self.loss[row, self.players[row, :-1] == player].sum()) for player in (0, 1)]
        last_chances, to_move = float(self.chances[row, moves]), self.players[row, moves]
        if score is not None and to_move != _NOBODY:
            losses[to_move] += abs(score - last_chances)
        start = float(np.clip(self.chances[row, 0] - self.luck[row, 0], 0, 1))
        luck, play = float(self.luck[row].sum()), losses[1] - losses[0]
        result = last_chances if score is None else score
        return Account(start, luck, play, result - start - luck - play, result), losses

    def _losses(self, best: Ints, played_values: Array) -> Array:
        """Return each move's loss [N, T], from the judge's choices and its values for the actions that were played.

        The judge searches less widely after a play that is not its own choice. So a play inside a turn is valued by the
        chances at the next decision, where it has searched in full.
        """
        movers = self.players[:, :-1]
        inside_a_turn = (self.players[:, 1:] == movers) & (self.luck[:, 1:] == 0)
        by_next_decision = for_player(movers, self.chances[:, 1:])
        values = np.where(inside_a_turn, by_next_decision, played_values)
        loss = for_player(movers, self.chances[:, :-1]) - values
        return np.where((self._actions != STOP) & (self._actions != best) & (loss > _ROUNDING), loss, 0.0)

    def _charge_postponements_once(self, postponing: Ints) -> None:
        """Leave only the largest loss among a player's repeated refusals of a choice that keeps coming back.

        `postponing` [N, T] has the action that puts such a choice off, or STOP at other decisions. The judge values
        each refusal as if it were final, so together they are one mistake. It ends when the player chooses well.
        """
        refused = (self._actions == postponing) & (self.loss > 0)
        made_well = (postponing != STOP) & (self._actions != postponing) & (self.loss == 0)
        for player in 0, 1:
            own = self.players[:, :-1] == player
            mistakes = np.cumsum(made_well & own, axis=1)  # the refusals of one mistake get the same number
            for row, mistake in set(zip(np.nonzero(refused & own)[0], mistakes[refused & own], strict=True)):
                moves = np.flatnonzero(refused[row] & own[row] & (mistakes[row] == mistake))
                self.loss[row, np.delete(moves, self.loss[row, moves].argmax())] = 0


@dataclass(frozen=True)
class Move:
    """One decision of a reviewed match."""

    number: int  # from 1
    player: int
    action: int
    words: str
    best: int
    best_words: str
    loss: float
    luck: float  # the player's, in the cards or dice that followed
    chances: float  # player 0's expected score before it
    play: str  # `action` in the notation
    best_play: str  # `best` in the notation


@dataclass(frozen=True)
class Mistake:
    """A move that a review lists, as the deep judge sees it."""

    number: int  # from 1
    player: int
    loss: float
    words: str
    turn: str  # the rest of the turn from this move on, in the notation
    best_words: str
    best_turn: str


@dataclass(frozen=True)
class Side:
    """One player's totals over a match."""

    name: str
    loss: float
    luck: float


@dataclass(frozen=True)
class MatchReview:
    """The review of one match. Its fields and `mistakes` are the keys of `bordsport review --json`."""

    moves: list[Move]
    players: list[Side]
    chances: float  # player 0's at the end: its score, unless the match is unfinished
    account: Account

    def curve(self) -> list[float]:
        """Return player 0's chances before each move, and at the end."""
        return [*(move.chances for move in self.moves), self.chances]

    def costliest(self, each: int = 3, least: float = LEAST_LOSS) -> list[Move]:
        """Return each side's `each` costliest moves that lose at least `least`, the costliest first."""
        ranked = sorted((move for move in self.moves if move.loss >= least), key=lambda move: -move.loss)
        kept = [move for player in (0, 1) for move in [own for own in ranked if own.player == player][:each]]
        return sorted(kept, key=lambda move: -move.loss)

    def verdict(self, name: str) -> str:
        """Tell the account in words, from the side of player 0, who is called `name`.

        The figures are whole points of a hundred. The remainder takes up their rounding, so that they still add up.
        """
        start, luck, result = (round(100 * x) for x in (self.account.start, self.account.luck, self.account.result))
        own_loss, their_loss = (round(100 * side.loss) for side in self.players)
        by_luck, by_error = (
            f"{'took away' if points < 0 else 'added'} {abs(points)}"
            for points in (luck, result - start - luck + own_loss - their_loss)
        )
        return (
            f"All figures are the champion's estimates, in points of which a win has 100. {name} began at {start}. "
            f"Luck {by_luck}, {name}'s mistakes took away {own_loss}, and the opponent's added {their_loss}. "
            f"The estimates are not exact, and their errors {by_error}, which makes {result}."
        )


class RecordReview(Review):
    """Judges one recorded match. Raises an InputError if the record does not fit the rules."""

    def __init__(self, record: Record) -> None:
        self.record, self.steps = record, list(replay(record))  # step n is the match after n moves
        seeds, actions = np.array([record.seed], np.uint64), np.array([record.actions], np.intp)
        super().__init__(record.game, seeds, actions, record.start)
        self._deep_judge = judge_for(self._game, deep=True) if catalog_for(self._game).deep_judge else self._judge

    def result(self) -> MatchReview:
        """Return the review. `work` must have run to its end."""
        record, moves, notation = self.record, [], notation_for(self.record.game)
        for at, action in enumerate(record.actions):
            player, best, words = int(self.players[0, at]), int(self.best[0, at]), self.steps[at + 1].words
            best_words = words if best == action else record.game.describe(self.steps[at].matches.state, 0, best)
            figures = self.loss[0, at], self.luck[0, at + 1] * (1 - 2 * player), self.chances[0, at]
            loss, luck, chances = map(float, figures)
            before = notation.one_match(self.steps[at].matches.state, 0)
            play, best_play = notation.spell(before, action), notation.spell(before, best)
            moves.append(Move(at + 1, player, action, words, best, best_words, loss, luck, chances, play, best_play))
        account, losses = self.account(0, None if record.result is None else (1 + record.result) / 2)
        sides = list(map(Side, record.players, losses, (account.luck, -account.luck)))
        return MatchReview(moves, sides, account.result, account)

    def mistakes(self, each: int = 3) -> list[Mistake]:
        """Return each side's `each` worst mistakes as the deep judge sees them, the worst first.

        It looks at the costliest moves in order, until it has confirmed so many. `work` must have run to its end.
        """
        notation, turns, found = notation_for(self._game), turns_of(self.record, self.steps), list[Mistake]()
        for move in self.result().costliest(_SUSPECTS * each):
            if sum(mistake.player == move.player for mistake in found) == each:
                continue
            loss, better = self.second_opinion(move.number - 1, move.number, move.loss)
            if loss >= LEAST_LOSS:
                before = self.steps[move.number - 1].matches.state
                turn = next(turn for turn in reversed(turns) if turn.move <= move.number)
                played = notation.write(before, 0, turn.actions[move.number - turn.move :])
                best = self.record.game.describe(before, 0, better[0]), notation.write(before, 0, better)
                found.append(Mistake(move.number, move.player, loss, move.words, played, *best))
        return sorted(found, key=lambda mistake: -mistake.loss)

    def second_opinion(self, start: int, stop: int, loss: float) -> tuple[float, list[int]]:
        """Ask the deep judge about the record's `actions[start:stop]`, which lie in one turn and seemed to cost `loss`.

        Returns what they cost, and the best way to play the rest of that turn. They cost nothing if it begins with
        them. Otherwise `loss` stands if the game has only one judge.
        """
        played, best = list(self.record.actions[start:stop]), self._best_turn(start)
        if best.actions[: len(played)] == played:
            return 0.0, best.actions
        if self._deep_judge is self._judge:
            return loss, best.actions
        before, after = (self.steps[moves].matches.state for moves in (stop - 1, stop))
        goes_on = notation_for(self._game).goes_on(before, after)
        reached = self._best_turn(stop) if goes_on else self._best_turn(stop - 1, only=played[-1])
        return max(best.value - reached.value, 0.0), best.actions

    def _best_turn(self, moves: int, only: int | None = None) -> ValuedTurn:
        """Return the deep judge's turn after so many moves. With `only`, the turn must begin with that action."""
        matches = self.steps[moves].matches
        mask = matches.mask[0] if only is None else np.arange(self._game.action_count) == only
        return self._deep_judge.best_turns(matches.observe()[0], mask, 1)[0]
