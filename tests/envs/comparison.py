"""The two back ends side by side, under random rule options, boards, squads and scripted starts.

The long run is `python -m tests.envs.comparison GAME STEPS [SEED]`. It stops at the first difference.
"""

import sys
from collections import Counter, defaultdict
from itertools import count

import numpy as np

from bordsport.envs import make_game
from bordsport.envs.core.chance import as_seeds
from bordsport.envs.core.matches import Matches
from bordsport.envs.football.state import Phase
from tests.envs.football import varied
from tests.envs.football.test_reference import LOPSIDED
from tests.envs.hockey.reference import PACK

LEFTOVERS = ("deck", "unseen")  # Hockey's have spare places, where the engines leave different things


def hockey_rules(rng):
    return {"periods": int(rng.choice([1, 2, 3, 20]))}


def hockey_start(game, rng):
    start = {}
    if rng.random() < 0.5:
        start["decks"] = [rng.permutation(PACK).tolist() for _ in range(rng.integers(game.periods + 1))]
    if rng.random() < 0.5:
        return start | {"first": int(rng.integers(2))}
    match = Matches(game, as_seeds(int(rng.integers(2**62))))
    for _ in range(1 + rng.integers(60)):
        if not match.state.done[0]:
            start["position"] = game.position(match.state, 0)
            match.play(hockey_choice(match.mask, rng))
    return start


def hockey_choice(masks, rng):
    return (masks * (1 + rng.random(masks.shape))).argmax(axis=1)


def football_rules(rng):
    squads = [
        varied.uneven_squad(int(rng.integers(1000)), int(rng.choice([11, 12, 13, 16, 16])), int(rng.choice([4, 9, 20])))
        for _ in range(2)
    ]
    boards = [None, None, varied.SMALL, varied.SMALL, varied.SPARSE, varied.LARGE, LOPSIDED]
    return {
        "advanced": bool(rng.random() < 0.8),
        "half_length": int(rng.choice([1, 3, 10, 20, 45, 500])),
        "off_ball_fouls": bool(rng.random() < 0.3),
        "row_tackles": bool(rng.random() < 0.5),
        "board": boards[rng.integers(len(boards))],
        "squads": [squads, squads, squads, "random", None][int(5 * rng.random())],
    }


def football_start(game, rng):
    """Dice with many ones, for injuries, and mostly a position that is about to call on a rare rule."""
    start = {"dice": rng.choice(np.arange(1, 7), rng.integers(80), p=[0.3, 0.1, 0.1, 0.1, 0.1, 0.3]).tolist()}
    if rng.random() < 0.1:
        return start
    start["position"] = position = varied.scattered(game, rng)
    board, (own, other), scene = game.board, position["pieces"], rng.integers(3)
    position["minute"] = int(rng.choice([1, game.rules.half_length, 2 * game.rules.half_length]))
    if scene == 0:  # a duel in a box, with nothing left to do but end the turn
        point = board.point(rng.choice(board.box))
        ball = board.name(rng.choice([point, board.size - 1 - point]))
        for side in own, other:
            there = side.index(ball) if ball in side else rng.integers(7)
            side[there] = ball
        position |= {"ball": ball, "points": 0, "locked": True, "yellow": [rng.permutation(7)[:3].tolist()] * 2}
    elif scene == 1:  # a high offside line, which nobody has crossed yet
        for side in own, other:
            points = rng.permutation(board.files * (board.ranks // 2 + 1))
            side[:] = [name and board.name(point) for name, point in zip(side, points, strict=False)]
        position |= {"ball": own[5], "points": 9}
    for side, booked in zip((own, other), position.get("yellow", ([], [])), strict=True):
        if side[7] and side[0] != position["ball"] and 0 not in booked and rng.random() < 0.2:
            side[0] = None
    return start


def football_choice(masks, rng):
    """By the weights of `varied.eager`, which favour the ball, but with more substitutions."""
    starts, legal = np.arange(0, masks.size + 1, masks.shape[1]), np.flatnonzero(masks)
    actions = np.append(legal % masks.shape[1], 0)  # the last is for finished matches, which ignore theirs
    so_far = np.append(0, np.maximum(varied.WEIGHTS, 0.25).astype(float).take(actions).cumsum())
    bounds = so_far[legal.searchsorted(starts)]
    return actions[so_far.searchsorted(bounds[:-1] + rng.random(len(masks), np.float32) * np.diff(bounds), "right") - 1]


PLANS = {
    "hockey": (hockey_rules, hockey_start, hockey_choice),
    "football": (football_rules, football_start, football_choice),
}


def by_kind(events, size):
    """For each kind, a table with a row an event: its match, its place among that match's, its player and details."""
    told, parts = np.zeros(size, int), defaultdict(list)
    for event in events:
        if len(event.rows):
            heading = event.kind, *((name, values.dtype == bool) for name, values in event.details.items())
            parts[heading].append(
                np.column_stack([event.rows, told[event.rows], event.player, *event.details.values()])
            )
            told[event.rows] += 1
    tables = {heading: np.concatenate(rows) for heading, rows in parts.items()}
    return {heading: table[np.lexsort(table.T[1::-1])] for heading, table in tables.items()}


def assert_same(what, ours, theirs):
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), what
    assert np.array_equal(ours, theirs), f"{what} differs first at {np.argwhere(ours != theirs)[:1].tolist()}"


def assert_same_states(plain, fast):
    for name, array in vars(plain.state).items():
        if name not in LEFTOVERS:
            assert_same(name, getattr(fast.state, name), array)


def assert_same_views(plain, fast, rng):
    assert_same("the result", fast.cumulative_reward("win"), plain.cumulative_reward("win"))
    assert_same("the mask", fast.mask, plain.mask)
    assert_same("the count of decisions", fast.decisions, plain.decisions)
    players = rng.integers(2, size=len(plain)) if rng.random() < 0.25 else None
    assert_same("the observation", fast.observe(players), plain.observe(players))


def compare(name, seed, size, steps, scripts=8):
    """Play a batch on both back ends under one draw of the rules, and count what happened.

    Half the matches have one of `scripts` scripted starts. Finished ones wait a few steps, and then start again.
    """
    rng, seen = np.random.default_rng(seed), Counter()
    make_rules, make_start, choose = PLANS[name]
    game = make_game(name, **make_rules(rng))
    games, starts = (game, game.on("numba")), [make_start(game, rng) for _ in range(scripts)]
    plain, fast = pair = [Matches(each, as_seeds(seed, size)) for each in games]

    def start_again(rows, start):
        seeds = rng.integers(2**63, size=len(rows), dtype=np.uint64)
        for matches in pair:
            matches.put(rows, Matches(matches.game, seeds, start))

    for rows, start in zip(np.array_split(np.arange(size // 2), scripts), starts, strict=True):
        start_again(rows, start)
    assert_same_views(plain, fast, rng)
    for step in range(steps):
        actions, logs = choose(plain.mask, rng), ([], [])
        seen["steps"] += np.count_nonzero(~plain.state.done)
        for matches, log in zip(pair, logs, strict=True):
            matches.play(actions, log)
        expected, told = (by_kind(log, size) for log in logs)
        assert told.keys() == expected.keys()
        for heading, table in expected.items():
            assert_same(f"the event {heading[0]}", told[heading], table)
            seen[heading[0]] += len(table)
        if name == "football":
            seen.update({f"phase {phase.name}": np.count_nonzero(plain.state.phase == phase) for phase in Phase})
        assert_same_views(plain, fast, rng)
        if step % 8 == 7:
            assert_same_states(plain, fast)
            if len(over := np.flatnonzero(plain.state.done)):
                start_again(over, starts[rng.integers(scripts)] if rng.random() < 0.5 else None)
                assert_same_views(plain, fast, rng)
    return +seen


if __name__ == "__main__":
    name, wanted, first = sys.argv[1], float(sys.argv[2]), int(sys.argv[3]) if len(sys.argv) > 3 else 1000
    total = Counter()
    for seed in count(first):
        print(f"{total['steps']:,} steps without a difference; now seed {seed}", flush=True)
        total += compare(name, seed, size=4096, steps=250, scripts=32)
        if total["steps"] >= wanted:
            break
    print("No difference in", ", ".join(f"{number:,} {what}" for what, number in total.most_common()))
