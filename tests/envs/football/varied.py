"""Boards, squads and play that between them reach every phase and every kind of event."""

from dataclasses import replace

import numpy as np

from bordsport.envs.core.chance import as_seeds
from bordsport.envs.football.actions import ACTION_COUNT, Action, span
from bordsport.envs.football.board import Board
from bordsport.envs.football.squad import DEFAULT_SQUAD, RATINGS, Squad

SMALL = Board(
    files=5,
    ranks=7,
    keeper_point="c1",
    penalty_spot="c2",
    box=("b1", "c1", "d1", "b2", "c2", "d2"),
    start=("c1", "c2", "c3", "a2", "b2", "d2", "e2", "a3", "e3", "b3", "d3"),
)
SPARSE = Board(diagonals="even", missing_lines=("a1-b2", "d2-d3", "c4-d4"))
LARGE = Board(
    files=15,
    ranks=17,
    diagonals="odd",
    keeper_point="h1",
    penalty_spot="h3",
    box=tuple(f"{file}{rank}" for file in "fghij" for rank in (1, 2, 3)),
    start=("h1", "c4", "f4", "j4", "m4", "c7", "f7", "j7", "m7", "g8", "i8"),
)


def uneven_squad(seed, size=16, best=9):
    """Ratings so far apart that duels bring fouls, cards and dives."""
    rng = np.random.default_rng(seed)
    return Squad(
        tuple(
            replace(member, name=f"{member.name} {seed}", **{key: int(rng.integers(best + 1)) for key in RATINGS})
            for member in DEFAULT_SQUAD.members[:size]
        )
    )


def new_with_loaded_dice(game, count, seed):
    """Matches whose first rolls have many ones, for injuries."""
    state = game.new(as_seeds(seed, count))
    odds = [0.4, 0.1, 0.1, 0.1, 0.1, 0.2]
    state.dice = np.random.default_rng(seed).choice(np.arange(1, 7, dtype=np.uint8), (count, 200), p=odds)
    return state


WEIGHTS = np.ones(ACTION_COUNT, np.float32)
WEIGHTS[Action.CARRY : Action.SUBSTITUTE] = 15
WEIGHTS[Action.SHOOT : Action.CORNER] = 100
WEIGHTS[span(Action.SUBSTITUTE)] = 0.02
WEIGHTS[Action.END] = 8


def eager(masks, rng):
    """Random legal actions, with the ball's favoured."""
    return (masks * WEIGHTS / (1e-9 - np.log1p(-rng.random(masks.shape, np.float32)))).argmax(axis=1)


def scattered(game, rng):
    """A position with seven to eleven pieces a side anywhere, and player 0 on the ball, often in a corner."""
    size = game.board.size
    points = [rng.permutation(size)[:11].tolist() for _ in range(2)]
    ball = size - 1 if size - 1 not in points[0] and rng.random() < 0.5 else points[0][5]
    points[0][5] = ball
    counts = rng.integers(7, 12, size=2)
    pieces = [
        [game.board.name(point) if slot < count else None for slot, point in enumerate(side)]
        for side, count in zip(points, counts, strict=True)
    ]
    return {"to_move": 0, "points": 6, "ball": game.board.name(ball), "pieces": pieces}


def decisions(game, count, steps, seed=0):
    """Yield (state, actions) before each of `steps` steps, to be played by the caller. Finished matches start again."""
    rng = np.random.default_rng(seed)
    state = new_with_loaded_dice(game, count, seed)
    for row in range(1, count, 3):
        start = {"position": scattered(game, rng), "dice": state.dice[row]}
        state.put(np.array([row]), game.new(state.seed[row : row + 1], start))
    for step in range(1, steps + 1):
        yield state, eager(game.legal(state), rng)
        if len(over := np.flatnonzero(state.done)):
            state.put(over, new_with_loaded_dice(game, len(over), seed + step * count))
