"""Prints the tables in docs/text.md: python -m tests.agents.analysis.figures [text|intervals]..."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import gymnasium
import numpy as np

from bordsport.agents import match
from bordsport.agents.analysis import read_sample
from bordsport.agents.analysis.summary import summarise
from bordsport.envs.records import read_records, replay, turns_of
from tests.envs.adapters.test_text import play_match

SERIES = [("hockey", "level-3", "heuristic", 200), ("football", "long-ball", "heuristic", 30)]
BUDGETS = (1000, 10_000)  # in calls


def text():
    """The steps and characters of a match in the text environments, with `heuristic` on both sides."""
    for game in "Hockey", "Football":
        env = gymnasium.make(f"bordsport/{game}Text-v0", opponent="heuristic", backend="numba")
        played = [play_match(env, seed) for seed in range(30)]
        for label, counts in (
            ("steps", [len(rewards) for _, rewards, _ in played]),
            (
                "characters",
                [sum(map(len, observations)) for observations, _, _ in played],
            ),
        ):
            print(f"{game}: {np.mean(counts):,.0f} {label}, and at most {max(counts):,}")


def calls_in(record, name):
    """The turns in which the named agent had a choice."""
    steps = list(replay(record))
    own = (turn for turn in turns_of(record, steps) if record.players[turn.player] == name)
    return sum(any(step.matches.mask.sum() > 1 for step in steps[turn.move - 1 :][: len(turn.actions)]) for turn in own)


def intervals():
    """Half the width of each interval, in one series, and scaled by the square root to each budget of calls."""
    for game, agent, opponent, games in SERIES:
        with TemporaryDirectory() as folder:
            result = match(game, agent, opponent, games=games, adjust_luck=True, records=(file := Path(folder, "a")))
            calls = sum(calls_in(record, agent) for record in read_records(file))
            own, other = summarise(read_sample(file)).players
        print(f"{game}: {calls / games:.0f} calls a match; losses of {own.loss:.3f} and {other.loss:.3f}")
        for budget in BUDGETS:
            widths = np.ptp([result.ci95, result.adjusted_ci95, own.ci95], axis=1) / 2 * (calls / budget) ** 0.5
            print(f"  {budget:,} calls, {games * budget / calls:.0f} games: score, adjusted, loss ± {widths.round(3)}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("text", "intervals"):
        {"text": text, "intervals": intervals}[part]()
