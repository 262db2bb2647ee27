"""Train and rate the baselines of benchmark.md, print its table and draw its plot: python docs/baselines.py [GAME]...

Each run is a row of baselines.csv, and one that is there is not run again.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from matplotlib import figure, ticker

from bordsport.agents.arena.benchmark import Estimate, interquartile_mean
from bordsport.agents.core.catalog import catalog_for
from bordsport.envs import make_game

ROOT = Path(__file__).absolute().parents[1]
DATA, PLOT = ROOT / "docs" / "baselines.csv", ROOT / "docs" / "images" / "baselines.png"
COLUMNS = ["game", "command", "steps", "seed", "cpu_seconds", "rating", "low", "high"]
SEEDS, RATING_SEED = (0, 1, 2), 10**9
SHARES = (16, 4, 1)  # a curve has runs of a 16th, a quarter and all of the steps, as each anneals to its own end

# By command: its steps, or 0 if it has no such flag.
BASELINES = {
    "hockey": {
        "bordsport train hockey": 3_000_000,
        "python examples/sb3_ppo.py": 4_500_000,
        "python examples/sb3_ppo.py --mlp": 4_500_000,
        "python examples/self_play.py": 6_000_000,
        "python examples/expectimax.py": 1_400_000,
        "python examples/tianshou_ppo.py": 100_000,
        "python examples/torchrl_ppo.py": 1_500_000,
        "python examples/imitation.py": 0,
    },
    "football": {
        "bordsport train football": 2_500_000,
        "python examples/expectimax.py --game football": 2_000_000,
        "python examples/sb3_ppo.py --game football": 4_500_000,
        "python examples/sb3_ppo.py --game football --mlp": 4_500_000,
    },
}


def output(words: list[str]) -> str:
    program = ["-m", "bordsport.scripts.cli"] if words[0] == "bordsport" else []
    command = [sys.executable, *program, *words[1:]]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def rated(game: str, command: str, steps: int, seed: int) -> list[int]:
    """The rating and its interval. An example rates its own agent."""
    words = [*command.split(), f"--seed={seed}", *[f"--steps={steps}"] * (steps > 0)]
    if words[0] == "python":
        return list(map(int, re.findall(r"rated (\S+) \((\S+) to (\S+)\)", output(words))[0]))
    with TemporaryDirectory() as folder:
        output([*words, f"--out={folder}", "--eval-games=2", "--final-games=2"])
        result = json.loads(output(["bordsport", "rate", game, folder, f"--seed={RATING_SEED}", "--json"]))
    return [round(each) for each in (result["rating"], *result["ci95"])]


def measure(games: list[str]) -> pd.DataFrame:
    runs = pd.read_csv(DATA) if DATA.exists() else pd.DataFrame(columns=COLUMNS)
    for game in games:
        for command, whole in BASELINES[game].items():
            done = set(zip(runs.command, runs.steps, runs.seed, strict=True))
            for key in sorted({(command, whole // share, seed) for share in SHARES for seed in SEEDS} - done):
                began, rating = sum(os.times()[2:4]), rated(game, *key)
                runs.loc[len(runs)] = [game, *key, round(sum(os.times()[2:4]) - began), *rating]
                runs.to_csv(DATA, index=False)
    return runs


def together(runs: pd.DataFrame) -> Estimate:
    suite = catalog_for(runs.game.iloc[0]).benchmark
    return interquartile_mean(suite, [Estimate(run.rating, (run.low, run.high)) for run in runs.itertuples()])


def print_table(runs: pd.DataFrame) -> None:
    print("| Command | Steps | CPU minutes | Rating |\n|---|--:|--:|--:|")
    for command, own in runs.groupby("command", sort=False):
        steps = own.steps.max()
        longest = own[own.steps == steps]
        rating, (low, high) = together(longest)
        budget = f"{steps:,}" if steps else "", f"{longest.cpu_seconds.mean() / 60:.1f}"
        print(f"| `{command}` | {' | '.join(budget)} | {rating:.0f} ({low:.0f} to {high:.0f}) |")


def draw(runs: pd.DataFrame) -> None:
    by_game = runs[runs.steps > 0].groupby("game", sort=False)
    plot = figure.Figure(figsize=(5.5 * len(by_game), 5.2), layout="constrained")
    for axes, (game, of_game) in zip(plot.subplots(1, len(by_game), squeeze=False)[0], by_game, strict=True):
        for command, own in of_game.groupby("command", sort=False):
            ratings = own.groupby("steps").rating
            label = re.sub(r"python examples/| --game \w+", "", command)
            axes.plot(ratings.mean(), marker="o", label=label)
            axes.fill_between(ratings.min().index, ratings.min(), ratings.max(), alpha=0.2)
        for member in catalog_for(make_game(game)).benchmark.members:
            if member.name in ("heuristic-v0", "champion-v0"):
                axes.axhline(member.rating, color="grey", linewidth=0.8, linestyle="--")
                axes.annotate(member.name, (0.01, member.rating), xycoords=("axes fraction", "data"), va="bottom")
        axes.set(title=game.title(), xscale="log", xlabel="training steps", ylabel="rating")
        axes.margins(y=0.1)
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
        axes.xaxis.set_minor_formatter(ticker.NullFormatter())
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=2, frameon=False)
    plot.savefig(PLOT, dpi=100)


if __name__ == "__main__":
    print_table(measured := measure(sys.argv[1:]))
    draw(measured)
