"""Hockey's built-in agents, network, training defaults and analysis."""

from pathlib import Path

from ..core.catalog import RANDOM, Catalog, levels, register
from .benchmark import SUITE

WEIGHTS = Path(__file__).with_name("weights")
# The benchmark's scale rests on the folders named -v0, so they never change.
CHAMPION_V0, PPO_V0 = WEIGHTS / "champion-v0", WEIGHTS / "ppo-v0"
CHAMPION = WEIGHTS / "champion"
PPO = PPO_V0  # Better weights get a folder of their own, which is then named here.

register(
    "hockey",
    Catalog(
        agents={
            "heuristic": f"{__name__}.scripted.heuristic:Heuristic",
            "five-line": f"{__name__}.scripted.five_line:FiveLine",
            "ppo": PPO,
            "solver": f"{__name__}.champion.agents:Solver",
            "champion": CHAMPION,
            **levels(f"{__name__}.champion.agents:Level", CHAMPION),
            # Frozen. Before you change the play of a class that one of these uses, give it a copy of its own.
            "random-v0": RANDOM,
            "level-2-v0": (f"{__name__}.champion.agents:Level", CHAMPION_V0, 2),
            "heuristic-v0": f"{__name__}.scripted.heuristic:Heuristic",
            "five-line-v0": f"{__name__}.scripted.five_line:FiveLine",
            "ppo-v0": PPO_V0,
            "champion-v0": CHAMPION_V0,
        },
        searches=dict.fromkeys(("hockey-value-1", "hockey-value-2"), f"{__name__}.champion.agents:Champion"),
        networks={"hockey-mlp-1": f"{__name__}.network:HockeyNetwork"},
        torch_features=f"{__name__}.network:state_features",
        chance_baseline=f"{__name__}.chance_baseline:chance_baseline",
        training={
            "opponent": "self=1",
            "snapshot_share": 0.0,
            "steps": 3_000_000,
            "envs": 2048,
            "rollout": 16,
            "epochs": 1,
            "learning_rate": 0.01,
            "gamma": 0.999,  # a lower one makes it shoot too soon
            "gae_lambda": 0.7,
            "entropy": 0.3,  # with less, it settles before it has tried the quiet plays
            "value_weight": 4.0,
            "goal_reward": 1.0,
            "win_reward": 0.0,
            "width": 32,
            "checkpoints": 3,
            "eval_games": 1000,
            "final_games": 20_000,
        },
        # It starts from the shipped agent, so that its steps go on the target's faults and not on the rules.
        best_response={
            "start_from": "ppo",
            "steps": 10_000_000,
            "envs": 4096,
            "rollout": 32,
            "epochs": 2,
            "learning_rate": 0.001,
            "gamma": 0.99,
            "entropy": 0.01,
            "value_weight": 0.5,
            "checkpoints": 4,
            "eval_games": 2000,
        },
        relaxation=f"{__name__}.champion.bound:Relaxation",
        lens=f"{__name__}.analysis.lens:HockeyLens",
        luck=(f"{__name__}.champion.luck:HockeyLuck", CHAMPION_V0),
        judge=(f"{__name__}.champion.agents:Champion", CHAMPION, 8),  # exact from so many cards
        benchmark=SUITE,
    ),
)
