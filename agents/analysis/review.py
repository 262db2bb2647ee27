"""What each decision in a match cost, by the game's strongest agent, and what luck gave. All is in expected score."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.playout import STOP
from ...envs.records import Record, replay
from ..core.agent import Agent
from ..core.catalog import catalog_for
from ..core.luck import luck_by_move
from ..loading import from_entry

_ROUNDING = 1e-6  # a play that loses less is as good as the best


def judge_for(game: Game[Any]) -> Agent:
    if (entry := catalog_for(game).judge) is None:
        raise InputError(f"{game.version} has no agent that can judge a match")
    return from_entry(entry, game, 0)


class Review:
    """Of N matches, whose `actions` [N, T] are legal up to a STOP. The arrays hold once `work` has run to its end."""

    def __init__(self, game: Game[Any], seeds: Keys, actions: Ints, start: Mapping[str, Any] | None = None) -> None:
        self._game, self._seeds, self._start, self._actions = game.fastest(), seeds, start, actions
        self._judge = judge_for(self._game)
        self.players = np.full((len(seeds), actions.shape[1] + 1), -1)  # who decides after so many moves
        self.chances = np.zeros(self.players.shape)  # player 0's expected score then
        self.luck = np.zeros(self.players.shape)  # player 0's, in the move that led there or in the opening
        self.best, self.loss = actions.astype(np.intp), np.zeros(actions.shape)  # [N, T] by move, from 0

    def work(self) -> Iterator[int]:
        """Judges a move at a time, and yields its number."""
        matches, rows = Matches(self._game, self._seeds, self._start), np.arange(len(self._seeds))
        worths = np.full(self._actions.shape, np.nan)  # of the plays that were made, for those who made them
        for move in range(self.players.shape[1]):
            done, seen = matches.state.done, matches.observe()
            self.chances[rows[done], move] = (1 + matches.state.result[done]) / 2
            actions = self._actions[rows, move] if move < self._actions.shape[1] else np.full(len(rows), STOP)
            if len(live := np.flatnonzero(~done)):
                best, top, played = self._weigh(seen[live], matches.mask[live], actions[live])
                self.players[rows[live], move] = players = matches.state.to_move[live]
                self.chances[rows[live], move] = abs(players - top)
                if move < self._actions.shape[1]:
                    self.best[rows[live], move], worths[rows[live], move] = best, played
            if not len(going := np.flatnonzero(actions != STOP)):
                break
            matches, rows = matches.take(going), rows[going]
            matches.play(actions[going].astype(np.intp))
            yield move + 1
        self.luck = luck_by_move(self._game, self._seeds, self._actions, self._start)
        self._count_losses(worths)

    def _weigh(self, observations: Floats, masks: Bools, actions: Ints) -> tuple[Ints, Array, Array]:
        """The judge's choice, its worth, and that of the action that was played."""
        keys, rows = np.zeros(len(masks), np.uint64), np.arange(len(masks))
        worths = self._judge.preferences(observations, masks, keys)
        top, best = np.nanmax(worths, axis=1), np.nanargmax(worths, axis=1)
        if len(tied := np.flatnonzero(np.count_nonzero(worths >= top[:, None] - _ROUNDING, axis=1) > 1)):
            best[tied] = self._judge.choose(observations[tied], masks[tied], keys[tied])
        return best, top.clip(0, 1), worths[rows, actions]

    def _count_losses(self, worths: Array) -> None:
        """A search looks closely only at good plays. So one inside a turn is worth what the next decision finds."""
        movers = self.players[:, :-1]
        inside_a_turn = (self.players[:, 1:] == movers) & (self.luck[:, 1:] == 0)
        by_the_next = abs(movers - (self.chances - self.luck)[:, 1:].clip(0, 1))
        loss = abs(movers - self.chances[:, :-1]) - np.where(inside_a_turn | np.isnan(worths), by_the_next, worths)
        erred = (self._actions != STOP) & (self._actions != self.best) & (loss > _ROUNDING)
        self.best, self.loss = np.where(erred, self.best, self._actions), np.where(erred, loss, 0.0)


@dataclass(frozen=True)
class Move:
    number: int  # from 1
    player: int
    action: int
    words: str
    best: int
    best_words: str
    loss: float
    luck: float  # the player's, in the cards or dice that followed
    chances: float  # player 0's expected score before it


@dataclass(frozen=True)
class Side:
    name: str
    loss: float
    luck: float


@dataclass(frozen=True)
class MatchReview:
    moves: list[Move]
    players: list[Side]
    chances: float  # player 0's at the end: its score, unless the match is unfinished


def reviewing(record: Record) -> tuple[Iterator[int], Callable[[], MatchReview]]:
    """The `work` on one record, and a function that gives the result after it."""
    steps, game = list(replay(record)), record.game
    review = Review(game, np.array([record.seed], np.uint64), np.array([record.actions], np.intp), record.start)

    def result() -> MatchReview:
        moves, luck = [], review.luck[0]
        for at, action in enumerate(record.actions):
            player, best, words = int(review.players[0, at]), int(review.best[0, at]), steps[at + 1].words
            better = words if best == action else game.describe(steps[at].matches.state, 0, best)
            figures = review.loss[0, at], luck[at + 1] * (1 - 2 * player), review.chances[0, at]
            moves.append(Move(at + 1, player, action, words, best, better, *map(float, figures)))
        sides = [
            Side(name, sum((move.loss for move in moves if move.player == player), 0.0), float(sign * luck.sum()))
            for player, (name, sign) in enumerate(zip(record.players, (1, -1), strict=True))
        ]
        end = float(review.chances[0, -1]) if record.result is None else (1 + record.result) / 2
        return MatchReview(moves, sides, end)

    return review.work(), result


def costliest(review: MatchReview, each: int = 3, least: float = 0.005) -> list[Move]:
    """Each side's worst mistakes, the worst first. Below `least`, the judge may be the one who errs."""
    ranked = sorted((move for move in review.moves if move.loss >= least), key=lambda move: -move.loss)
    kept = [move for player in (0, 1) for move in [own for own in ranked if own.player == player][:each]]
    return sorted(kept, key=lambda move: -move.loss)


def verdict(review: MatchReview, names: tuple[str, str]) -> str:
    """How much was luck and how much was play, in points of a hundred."""
    first, second = review.players
    parts = [
        f"{cause} gave {names[gain < 0]} {abs(100 * gain):.0f}" if abs(gain) >= 0.005 else f"{cause} gave neither any"
        for cause, gain in (("luck", first.luck), ("better play", second.loss - first.loss))
    ]
    return f"A win is 100 points and the match began at about 50. Of the swing, {parts[0]}, and {parts[1]}."
