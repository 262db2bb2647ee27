"""Training throughput in steps a CPU second, over whole rounds of playing and learning, with default settings."""

import time
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any

import torch

from ...agents.training.ppo.learner import train
from ...agents.training.run import Progress
from ...envs.core.game import Game
from .tutorial import tutorial_model


class _EnoughError(Exception):
    pass


def our_rate(game: Game[Any], seconds: float) -> float:
    """The default run is broken off when it has been timed. It reports once a round, and the first is a warm-up."""
    marks: list[tuple[float, int]] = []

    def mark(progress: Progress) -> None:
        if progress.steps:
            marks.append((time.process_time(), progress.steps))
        if len(marks) > 2 and marks[-1][0] - marks[1][0] >= seconds:
            raise _EnoughError

    with TemporaryDirectory() as folder, suppress(_EnoughError):
        train(game, out=folder, progress=mark, checkpoints=1, eval_games=2, threads=1, device="cpu")
    _, (began, first), *_, (ended, last) = marks
    return (last - first) / (ended - began)


def tutorial_rate(game: Game[Any], seconds: float) -> float:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        tutorial_model(game, n_steps=64).learn(64)  # the warm-up
        model, began = tutorial_model(game), time.process_time()
        while not model.num_timesteps or time.process_time() - began < seconds:
            model.learn(model.n_steps, reset_num_timesteps=False)
        return model.num_timesteps / (time.process_time() - began)
    finally:
        torch.set_num_threads(threads)
