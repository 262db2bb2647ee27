"""Football's built-in agents, network, training defaults and analysis."""

from pathlib import Path

from ..core.catalog import RANDOM, Catalog, levels, register
from .benchmark import SUITE

WEIGHTS = Path(__file__).with_name("weights")
CHAMPION_V0 = WEIGHTS / "champion-v0"  # The benchmark's scale rests on the folders named -v0, so they never change.
CHAMPION = CHAMPION_V0  # Better weights get a folder of their own, which is then named here.
_CHAMPION_AGENT = (f"{__name__}.champion.agents:Champion", CHAMPION)
_DEEP_AGENT = (f"{__name__}.champion.deep:DeepChampion", CHAMPION)

register(
    "football",
    Catalog(
        agents={
            "heuristic": f"{__name__}.scripted.heuristic:Heuristic",
            "long-ball": f"{__name__}.scripted.long_ball:LongBall",
            "fortress": f"{__name__}.scripted.fortress:Fortress",
            "ppo": WEIGHTS / "ppo",
            "champion": _CHAMPION_AGENT,
            "champion:deep": _DEEP_AGENT,
            "staller": (f"{__name__}.champion.agents:Staller", CHAMPION),
            **levels(f"{__name__}.champion.agents:Level", CHAMPION, _CHAMPION_AGENT),
            # Frozen. Before you change the play of a class that one of these uses, give it a copy of its own.
            "random-v0": RANDOM,
            "level-1-v0": (f"{__name__}.champion.agents:Level", CHAMPION_V0, 1),
            "long-ball-v0": f"{__name__}.scripted.long_ball:LongBall",
            "heuristic-v0": f"{__name__}.scripted.heuristic:Heuristic",
            "ppo-v0": WEIGHTS / "ppo-v0",
            "staller-v0": (f"{__name__}.champion.agents:Staller", CHAMPION_V0),
            "champion-v0": CHAMPION_V0,
        },
        searches={"football-search-1": f"{__name__}.champion.agents:SearchAgent"},
        networks={"football-scorer-1": f"{__name__}.network:FootballNetwork"},
        chance_baseline=f"{__name__}.chance_baseline:chance_baseline",
        shaping=f"{__name__}.substitutions:shaping",
        training={
            "opponent": "self=12,heuristic=5,random=0.5",
            "snapshot_share": 0.0,
            "steps": 2_500_000,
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
            "envs": 2048,  # From here on, these are the settings of that agent's last stage of training.
            "batch_size": 2048,
            "learning_rate": 0.0007,
            "gamma": 0.995,
            "gae_lambda": 0.75,
            "entropy": 0.025,
            "shaping": 1.0,
        },
        lens=f"{__name__}.analysis.lens:FootballLens",
        luck=(f"{__name__}.champion.luck:FootballLuck", CHAMPION_V0),
        judge=_CHAMPION_AGENT,
        deep_judge=_DEEP_AGENT,
        benchmark=SUITE,
    ),
)
