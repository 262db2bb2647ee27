"""Attack a Football agent with odd styles of play, which may lead it into positions that it never met in training.

Each attacker is `champion` with a bonus for its style. It collects the turns that the champion likes best, adds turns
that begin with a few moves towards the style, and plays the one whose value plus bonus is highest. To try a style of
your own, write a function that measures it and add it to `STYLES`. The results are in strategy.md.
"""

from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np
import typer

from bordsport.agents import load_agent, match
from bordsport.agents.analysis import read_sample
from bordsport.envs import Simulator, make_game

Measure: TypeAlias = Callable[[np.ndarray], np.ndarray]  # from a side's observations [N, F] to numbers [N]
States: TypeAlias = Any  # a batch of the simulator's matches

read = make_game("football").layout.read
END_TURN, STEPS_AND_JUMPS = 0, np.arange(1, 177)  # actions
FIRST_DEAD_BALL_PHASE, CORNER_RESTART = 3, 4
TURNS = 12  # how many of the champion's best turns to consider after each opening
TURNS_BY_DICE = 300  # A style that the dice decide has no openings, and considers nearly every turn found.
OPENINGS = (1, 2, 4)  # the numbers of moves towards the style that a turn may open with


def outfield_ranks(observations: np.ndarray, side: int = 0) -> np.ndarray:
    """Return the ranks [N, 10] of the observer's outfield pieces, or of side 1's. A piece that has left has NaN."""
    ranks = read(observations, "pieces")[:, side, 1:, 1]
    return np.where(ranks < 0, np.nan, ranks + 1)


def keeper_lines_from_goal(observations: np.ndarray) -> np.ndarray:
    """Return how many lines the keeper is from d1, up to three. A keeper who has left counts as three."""
    return np.abs(read(observations, "pieces")[:, 0, 0] - (3, 0)).max(axis=1).clip(max=3)


def pieces_ahead_of_ball(observations: np.ndarray) -> np.ndarray:
    """Return how many outfield pieces are nearer to the opposing goal line than the ball is."""
    return (outfield_ranks(observations) > read(observations, "ball")[:, 1:] + 1).sum(axis=1)


def ranks_ahead_of_ball(observations: np.ndarray) -> np.ndarray:
    """Return by how many ranks in all those pieces are ahead. Unlike their number, it rewards each step back."""
    return np.nansum((outfield_ranks(observations) - read(observations, "ball")[:, 1:] - 1).clip(min=0), axis=1)


def rank_of_back_four(observations: np.ndarray) -> np.ndarray:
    """Return the mean rank of the four rearmost outfield pieces. A rank beyond the halfway line counts as that line."""
    return np.sort(outfield_ranks(observations), axis=1)[:, :4].clip(max=6).mean(axis=1)


def opponent_is_offside(observations: np.ndarray) -> np.ndarray:
    """Return 1 where an opponent without the ball is behind the last defender, so that a forward pass is offside."""
    is_beyond = outfield_ranks(observations, side=1) < np.nanmin(outfield_ranks(observations), axis=1, keepdims=True)
    has_ball = np.arange(1, 11) == read(observations, "on_ball")[:, 1:]
    return (is_beyond & ~has_ball).any(axis=1).astype(int)


def corners(observations: np.ndarray) -> np.ndarray:
    """Return 1 where the observer is about to take a corner."""
    return (read(observations, "restart") == CORNER_RESTART) * read(observations, "restarter")


def opposing_cards(observations: np.ndarray) -> np.ndarray:
    """Return the opponent's cards so far, with 1 for a yellow card and 2 for a piece that has left."""
    has_left = read(observations, "pieces")[:, 1, :, 0] < 0
    return np.where(has_left, 2, read(observations, "yellow")[:, 1]).sum(axis=1)


class Style(NamedTuple):
    """A way to play, given by measures of it and by what the attacker will pay for them."""

    prices: dict[Measure, float]  # the expected score that one more of each is worth in an even match
    by_dice: bool = False  # whether the dice that end a turn decide the measures


STYLES = {
    "wandering-keeper": Style({keeper_lines_from_goal: 0.04}),
    "behind-the-ball": Style({pieces_ahead_of_ball: -0.01, ranks_ahead_of_ball: -0.015}),
    "offside-trap": Style({rank_of_back_four: 0.1, opponent_is_offside: 0.04}),
    "corners": Style({corners: 0.6}, by_dice=True),
    "cards": Style({opposing_cards: 0.8}, by_dice=True),
}


class Attacker:
    """The champion with a bonus for a style. `zeal` multiplies the bonus, so with 0 it has no style."""

    def __init__(self, style: Style, zeal: float = 1.0, **rules: Any) -> None:
        self.style, self.zeal = style, zeal
        self.champion = load_agent("champion", "football", **rules)
        self.sim = Simulator("football", backend="numba", **rules)

    def for_new_match(self) -> Callable[[np.ndarray, np.ndarray], int]:
        """Return the player for one match. It plans once a turn, and remembers the actions that are left."""
        planned: list[int] = []

        def act(observation: np.ndarray, mask: np.ndarray) -> int:
            if not planned:
                planned.extend(self.plan(observation, mask))
            return planned.pop(0)

        return act

    def plan(self, observation: np.ndarray, mask: np.ndarray) -> list[int]:
        """Return the actions of the turn whose value plus bonus is highest."""
        if read(observation, "phase") >= FIRST_DEAD_BALL_PHASE:  # Substitutes and takers are the champion's choice.
            return list(self.champion.best_turns(observation, mask, 1)[0].actions)
        start = self.sim.from_observations(observation[None], seeds=[0])
        count = TURNS_BY_DICE if self.style.by_dice else TURNS
        turns, values = [], []
        for opening, state in self.openings(start):
            for turn in self.champion.best_turns(self.sim.observe(state)[0], self.sim.legal(state)[0], count):
                turns.append(opening + turn.actions)
                values.append(turn.value)
        # Values lie close together in a lopsided match, where a fixed bonus would throw away any chance of a comeback.
        evenness = max(4 * max(values) * (1 - max(values)), 0.25)
        return turns[np.argmax(values + self.zeal * evenness * self.bonus_of_turns(start, turns))]

    def openings(self, state: States) -> Iterator[tuple[list[int], States]]:
        """Yield ways to open the turn, each as its actions and the state after them. The first has no actions.

        The others repeat the step or jump that earns the largest bonus, for as long as one earns any.
        """
        actions: list[int] = []
        yield actions, state
        while len(actions) < max(OPENINGS) and not self.style.by_dice:
            moves = STEPS_AND_JUMPS[self.sim.legal(state)[0, STEPS_AND_JUMPS]]
            if not len(moves):
                return
            after = self.sim.step(state[[0] * len(moves)], moves)
            gains = self.zeal * (self.bonus(after) - self.bonus(state))
            if gains.max() <= 0:
                return
            best = int(gains.argmax())
            actions, state = [*actions, int(moves[best])], after[[best]]
            if len(actions) in OPENINGS:
                yield actions, state

    def bonus_of_turns(self, start: States, turns: list[list[int]]) -> np.ndarray:
        """Return the bonus [K] at the end of each of K turns. If the dice decide it, that is its mean."""
        states = start[[0] * len(turns)]
        for step in range(max(map(len, turns)) - 1):  # The last action is left out, since it rolls the dice.
            rows = [row for row, turn in enumerate(turns) if step < len(turn) - 1]
            states[rows] = self.sim.step(states[rows], [turns[row][step] for row in rows])
        if not self.style.by_dice:
            return self.bonus(states)
        outcomes = self.sim.outcomes(states, [turn[-1] for turn in turns])
        return np.bincount(outcomes.rows, outcomes.probabilities * self.bonus(outcomes.states))

    def bonus(self, states: States) -> np.ndarray:
        """Return the style's bonus [N] for the attacker, who is player 0 in the simulator."""
        observations = self.sim.observe(states, np.zeros(len(states), int))
        return np.sum([price * measure(observations) for measure, price in self.style.prices.items()], axis=0)


def style_shown(style: Style, sim: Simulator, records: Path) -> dict[str, list[float]]:
    """Return each of the style's measures in a series, for the attacker and for its target.

    That is the measure's mean when a side ends its turn. If the dice decide it, it is how much the side's own turns
    add to it in a match, with the mean over the dice in place of the few that were rolled.
    """
    sample = read_sample(records)
    attacker = sample.matches.player_0[0]  # The first agent of a series has the first seat in its first game.
    arrays, by_attacker = sample.arrays(), (sample.decisions([]).agent == attacker).to_numpy()
    in_turn = read(arrays.observations, "phase") < FIRST_DEAD_BALL_PHASE
    shown: dict[str, list[float]] = {}
    for measure, by_side in product(style.prices, (by_attacker, ~by_attacker)):
        label, rows = measure.__name__.replace("_", " "), in_turn & by_side
        observations, actions = arrays.observations[rows], arrays.actions[rows]
        if style.by_dice:
            outcomes = sim.outcomes(sim.from_observations(observations, seeds=range(len(actions))), actions)
            after = sim.observe(outcomes.states, np.zeros(len(outcomes.rows), int))
            gain = outcomes.probabilities @ measure(after) - measure(observations).sum()
            shown.setdefault(f"{label} a match", []).append(gain / len(sample))
        else:
            shown.setdefault(label, []).append(measure(observations[actions == END_TURN]).mean())
    return shown


def main(
    styles: Annotated[list[str] | None, typer.Argument(help=f"By default all of {', '.join(STYLES)}.")] = None,
    target: Annotated[str, typer.Option(help="The agent to attack.")] = "champion",
    games: Annotated[int, typer.Option(min=2, help="The games to play in each style.")] = 40,
    zeal: Annotated[float, typer.Option(min=0, help="A factor on the style's bonus.")] = 1.0,
    half_length: Annotated[int, typer.Option(help="The turns in a half.")] = 45,
    seed: int = 2031,
) -> None:
    """Play each style against the target. Print its score with the luck taken out, and how much of the style showed."""
    if unknown := set(styles or ()) - set(STYLES):
        raise typer.BadParameter(f"there is no style {min(unknown)}; choose among {', '.join(STYLES)}")
    for name in styles or STYLES:
        rules = {"half_length": half_length}
        attacker = Attacker(STYLES[name], zeal, **rules)
        with TemporaryDirectory() as folder:
            path = Path(folder, "games.jsonl")
            result = match(
                "football", attacker, target, games=games, seed=seed, adjust_luck=True, records=path, **rules
            )
            shown = style_shown(attacker.style, attacker.sim, path)
        if reason := result.forfeit_reasons[0] or result.forfeit_reasons[1]:
            raise RuntimeError(f"a forfeit spoilt the series: {reason}")
        low, high = result.adjusted_ci95
        print(f"{name}: adjusted score {result.adjusted_score:.3f} ({low:.3f} to {high:.3f}) in {games} games")
        for label, (own, theirs) in shown.items():
            print(f"  {label}: {own:.2f}, and the target {theirs:.2f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
