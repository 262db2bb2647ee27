"""Averages and differences with 95% intervals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ...envs.core.arrays import Array
from ...envs.core.checks import InputError, one_of
from ..arena.statistics import score_interval
from .sample import Sample

_ESTIMATE = ["mean", "low", "high", "rows", "seeds"]


def average(frame: pd.DataFrame, column: str, by: str | Sequence[str] | None = None) -> pd.DataFrame:
    """The mean of a column in one of a sample's frames, in all or for each group, with a 95% interval.

    Rows of one match go together, so the interval counts seeds as independent, and not rows. Gaps are left out.
    """
    keys = [] if by is None else [by] if isinstance(by, str) else list(by)
    for name in ("seed", column, *keys):
        one_of("a column", name, list(frame.columns))
    if len(frame) and not pd.api.types.is_numeric_dtype(frame[column]):
        raise InputError(f"the column {column!r} holds no numbers")
    frame = frame.dropna(subset=column)
    if not keys:
        return pd.DataFrame([_estimate(frame[column], frame["seed"])], pd.Index([column]), _ESTIMATE)
    groups = frame.groupby(keys, observed=True)
    return pd.DataFrame([_estimate(part[column], part["seed"]) for _, part in groups], groups.size().index, _ESTIMATE)


def compare(before: Sample, after: Sample) -> pd.DataFrame:
    """For each measure of a match: its mean in two samples, and the difference with a 95% interval, paired by seed."""
    one, other = before.matches, after.matches
    if list(one.columns) != list(other.columns):
        raise InputError("the two samples are of different games")
    if not one["seed"].equals(other["seed"]):
        raise InputError("the two samples must be on the same seeds: give both the same games and seed")
    if one["score"].isna().any() or other["score"].isna().any():
        raise InputError("a sample holds unfinished matches, which cannot be compared")
    rows = {}
    for name in one.columns.drop(["match", "seed", "player_0", "player_1"]):
        changes = (other[name].astype(float) - one[name].astype(float)).rename(None)
        change, low, high, *_ = _estimate(changes, one["seed"])
        if name in ("score", "draw") and one["seed"].is_unique:
            low, high = gain_interval(changes.to_numpy())
        rows[name] = one[name].mean(), other[name].mean(), change, low, high
    return pd.DataFrame.from_dict(rows, "index", columns=["before", "after", "difference", "low", "high"])


def worth_interval(scores: Array) -> tuple[float, float]:
    """The arena's interval, for independent scores in whole quarters from 0 to 1."""
    return score_interval(np.bincount(np.rint(4 * scores).astype(np.intp), minlength=5))


def gain_interval(gains: Array) -> tuple[float, float]:
    """The same for differences between two matches' scores."""
    low, high = worth_interval((1 + gains) / 2)
    return 2 * low - 1, 2 * high - 1


def _estimate(values: pd.Series, seeds: pd.Series) -> tuple[float, float, float, int, int]:
    """Student's interval with the cluster-robust error, which with a row a seed is the ordinary one."""
    numbers, (clusters, distinct) = values.to_numpy(float), pd.factorize(seeds)
    rows, count = len(numbers), len(distinct)
    mean = float(numbers.mean()) if rows else np.nan
    if count < 2:
        return mean, np.nan, np.nan, rows, count
    excess = np.bincount(clusters, numbers - mean)
    variance, width = float(excess @ excess) * count / (count - 1) / rows**2, float(stdtrit(count - 1, 0.975))
    if pd.api.types.is_bool_dtype(values):
        trials = min(mean * (1 - mean) / variance, rows) if variance else count
        low, high = _wilson(mean, trials, width)
    elif values.name in ("score", "outcome") and rows == count and np.isin(numbers, (0, 0.5, 1)).all():
        low, high = worth_interval(numbers)
    else:
        low, high = mean - width * variance**0.5, mean + width * variance**0.5
    return mean, low, high, rows, count


def _wilson(share: float, trials: float, width: float) -> tuple[float, float]:
    """It leaves doubt about what never happened. `trials` is how many independent rows would tell as much."""
    pull = width**2 / trials
    centre, margin = share + pull / 2, (pull * share * (1 - share) + pull**2 / 4) ** 0.5
    return min(max((centre - margin) / (1 + pull), 0), share), max(min((centre + margin) / (1 + pull), 1), share)
