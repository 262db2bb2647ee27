"""Football's built-in agents, network, training defaults and analysis."""

from pathlib import Path

from ..catalog import Catalog, register

register(
    "football",
    Catalog(
        agents={
            "heuristic": f"{__name__}.heuristic:Heuristic",
            "long-ball": f"{__name__}.long_ball:LongBall",
            "fortress": f"{__name__}.fortress:Fortress",
            "ppo": Path(__file__).with_name("ppo"),
            "champion": f"{__name__}.champion:Champion",
        },
        networks={"football-scorer-1": f"{__name__}.network:FootballNetwork"},
        chance_baseline=f"{__name__}.chance_baseline:chance_baseline",
        training={
            "opponent": "self=12,heuristic=5,random=0.5",
            "snapshot_share": 0.0,
            "steps": 2_700_000,
            "envs": 1024,
            "batch_size": 512,
            "rollout": 16,
            "epochs": 1,
            "learning_rate": 0.004,
            "gamma": 0.99,
            "gae_lambda": 0.88,
            "entropy": 0.02,
            "value_weight": 8.0,
            "goal_reward": 1.0,
            "win_reward": 0.0,
            "width": 24,
            "checkpoints": 4,
            "eval_games": 100,
            "final_games": 1000,
        },
        # It starts from the shipped agent, so that its steps go on the target's faults and not on the rules.
        best_response={
            "start_from": "ppo",
            "steps": 2_000_000,
            "envs": 768,
            "batch_size": 768,
            "rollout": 32,
            "learning_rate": 0.001,
        },
        lens=f"{__name__}.lens:FootballLens",
    ),
)
