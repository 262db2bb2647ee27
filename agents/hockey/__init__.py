"""Hockey's built-in agents, network, training defaults and analysis."""

from pathlib import Path

from ..catalog import Catalog, register

register(
    "hockey",
    Catalog(
        agents={
            "heuristic": f"{__name__}.heuristic:Heuristic",
            "five-line": f"{__name__}.five_line:FiveLine",
            "ppo": Path(__file__).with_name("ppo"),
            "solver": f"{__name__}.solver:Solver",
            "champion": f"{__name__}.champion:Champion",
        },
        networks={"hockey-mlp-1": f"{__name__}.network:HockeyNetwork"},
        chance_baseline=f"{__name__}.chance_baseline:chance_baseline",
        training={
            "opponent": "heuristic=7,random=1",
            "steps": 6_000_000,
            "envs": 4096,
            "rollout": 32,
            "epochs": 2,
            "learning_rate": 0.004,
            "gamma": 0.99,
            "gae_lambda": 0.7,
            "entropy": 0.01,
            "value_weight": 0.5,
            "goal_reward": 1.0,
            "win_reward": 0.0,
            "width": 64,
            "checkpoints": 10,
            "eval_games": 2000,
            "final_games": 20_000,
        },
        # It starts from the shipped agent, so that its steps go on the target's faults and not on the rules.
        best_response={
            "start_from": "ppo",
            "steps": 10_000_000,
            "learning_rate": 0.001,
            "checkpoints": 4,
        },
        lens=f"{__name__}.lens:HockeyLens",
    ),
)
