"""Stock `MaskablePPO` against `heuristic`, with its own `MlpPolicy` or with the network that `bordsport train` uses."""

import torch
import typer
from sb3_contrib import MaskablePPO
from stable_baselines3.common.utils import LinearSchedule

from bordsport.agents import SB3VecEnv, rate, sb3_policy


def main(
    game: str = "hockey", mlp: bool = False, steps: int = 4_500_000, num_envs: int = 1024, games: int = 0, seed: int = 0
) -> None:
    """Train for `steps`, and then rate the model. With `--games 0`, that takes as many games as `bordsport rate`."""
    torch.set_num_threads(1)
    form = "scaled" if mlp else "flat"  # our policy makes its features from flat observations
    envs = SB3VecEnv(game, num_envs, opponent="heuristic", reward="goals", observation=form, backend="numba")
    model = MaskablePPO(
        "MlpPolicy" if mlp else sb3_policy(game),
        envs,
        n_steps=16,
        batch_size=512,
        n_epochs=1,
        learning_rate=LinearSchedule(0.003, 0, 1),
        gamma=0.99,
        gae_lambda=0.85,
        ent_coef=0.01,
        vf_coef=4,
        seed=seed,
        device="cpu",
    )
    result = rate(game, model.learn(steps), games=games or None, seed=10**9)
    low, high = result.ci95
    print(f"rated {result.rating:.0f} ({low:.0f} to {high:.0f}), {result.forfeits} forfeits")


if __name__ == "__main__":
    typer.run(main)
