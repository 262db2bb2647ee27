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
        "squads": squads if rng.random() < 0.8 else None,
    }


def football_start(game, rng):
    """Dice with many ones, for injuries, and mostly pieces anywhere, sometimes without a keeper."""
    start = {"dice": rng.choice(np.arange(1, 7), rng.integers(80), p=[0.4, 0.1, 0.1, 0.1, 0.1, 0.2]).tolist()}
    if rng.random() < 0.8:
        start["position"] = position = varied.scattered(game, rng)
        for side in position["pieces"]:
            if side[7] and rng.random() < 0.2:
                side[0] = None
    return start


def football_choice(masks, rng):
    """As `varied.eager`, but with a draw only for the legal actions, and more substitutions."""
    rows, actions = masks.nonzero()
    tickets = np.zeros(masks.shape, np.float32)
    tickets[rows, actions] = np.maximum(varied.WEIGHTS[actions], 0.2) / (1e-9 + rng.exponential(size=len(rows)))
    return tickets.argmax(axis=1)


PLANS = {
    "hockey": (hockey_rules, hockey_start, hockey_choice),
    "football": (football_rules, football_start, football_choice),
}


def by_kind(events, size):
    """For each kind, a table with a row an event: its match, its place among that match's, its player and details."""
    told, parts = np.zeros(size, int), defaultdict(list)
    for event in events:
        if len(event.games):
            heading = event.kind, *((name, values.dtype == bool) for name, values in event.details.items())
            parts[heading].append(
                np.column_stack([event.games, told[event.games], event.player, *event.details.values()])
            )
            told[event.games] += 1
    tables = {heading: np.concatenate(rows) for heading, rows in parts.items()}
    return {heading: table[np.lexsort(table.T[1::-1])] for heading, table in tables.items()}


def assert_same(what, ours, theirs):
    assert ours.dtype == theirs.dtype, what
    assert np.array_equal(ours, theirs), f"{what} differs first at {np.argwhere(ours != theirs)[:1].tolist()}"


def assert_same_matches(plain, fast, rng):
    for name, array in vars(plain.state).items():
        if name not in LEFTOVERS:
            assert_same(name, getattr(fast.state, name), array)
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
    for step in range(steps):
        assert_same_matches(plain, fast, rng)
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
        if step % 4 == 3 and len(over := np.flatnonzero(plain.state.done)):
            assert_same_matches(plain, fast, rng)
            start_again(over, starts[rng.integers(scripts)] if rng.random() < 0.5 else None)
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
