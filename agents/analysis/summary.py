"""The summary of many matches: what each player loses by its mistakes in a match, in all and by theme.

A loss is in expected score, by the judge of `review.py`. That judge favours agents that play as it does, so a mean loss
shows where a player is weak, and is no rating. A theme is a kind of decision, which each game's lens defines.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arena.statistics import Interval
from .averages import average
from .samples import FORFEITS, Sample


@dataclass(frozen=True)
class ThemeLoss:
    """A player's mean loss in a match, by its decisions of one theme."""

    theme: str
    loss: float
    ci95: Interval | None  # None if all the matches have one seed


@dataclass(frozen=True)
class PlayerLoss:
    """A player's mean loss in a match. Those of its `themes` add up to it."""

    name: str
    matches: int  # If both sides of a match have this name, the loss is the mean of theirs.
    loss: float
    ci95: Interval | None
    themes: list[ThemeLoss]


@dataclass(frozen=True)
class Summary:
    """Its fields are the keys of `bordsport review --summary --json`."""

    players: list[PlayerLoss]  # in the order in which the file first names them


def summarise(sample: Sample, progress: Callable[[float], None] | None = None) -> Summary:
    """Judge every match in a sample. `progress` is told how many more matches' worth of the work is done.

    Forfeits are a theme only if there is one, so that a player cannot seem to lose little by leaving early.
    """
    losses = sample.losses(progress=progress)
    themes = losses.columns.drop(["match", "seed", "player", "agent", *[FORFEITS] * (not losses[FORFEITS].any())])
    players = [
        PlayerLoss(
            str(name),
            own["match"].nunique(),
            *_mean(own[themes].sum(axis=1), own["seed"]),
            [ThemeLoss(theme, *_mean(own[theme], own["seed"])) for theme in themes],
        )
        for name, own in losses.groupby("agent", sort=False)
    ]
    return Summary(players)


def _mean(losses: pd.Series, seeds: pd.Series) -> tuple[float, Interval | None]:
    """Return the mean of some matches' losses, and its interval, in which the matches of one seed count as one.

    Most matches lose little and a few lose much, and an even interval would then lie too low. So this one is even on a
    logarithmic scale.
    """
    mean, _, high = average(pd.DataFrame({"lost": losses, "seed": seeds}), "lost").iloc[0][["mean", "low", "high"]]
    if np.isnan(high):
        return float(mean), None
    factor = np.exp(min((high - mean) / mean, 10)) if mean else 1.0
    return float(mean), (float(mean / factor), float(mean * factor))
