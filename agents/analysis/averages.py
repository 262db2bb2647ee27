"""Averages of a sample's columns, and differences between two samples, with 95% intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...envs.core.arrays import Array
from ...envs.core.checks import InputError, one_of
from ..arena.statistics import Interval, bounded, score_interval, student_quantile, wilson_interval
from .samples import Sample

_SCORES = ("score", "outcome")  # the columns that hold a match's result: 1, a half or 0
# The other columns whose true mean lies from 0 to 1.
_SHARES = ("adjusted_score", "worth", "loss", "goal_chance", "best_chance", "start", "result")


class _Estimate(NamedTuple):
    mean: float
    low: float
    high: float
    rows: int
    seeds: int


def average(frame: pd.DataFrame, column: str, by: str | Sequence[str] | None = None) -> pd.DataFrame:
    """Average a column of one of a sample's frames, in all or for each group of the columns `by`.

    Returns a frame of `mean`, its 95% interval from `low` to `high`, and the numbers of `rows` and `seeds`. The rows of
    one match go together, so the interval counts seeds as independent, and one seed gives none. Missing values are left
    out. Raises an InputError if a column is unknown, or if `column` holds no numbers.
    """
    keys = [] if by is None else [by] if isinstance(by, str) else list(by)
    for name in ("seed", column, *keys):
        one_of("a column", name, list(frame.columns))
    if len(frame) and not pd.api.types.is_numeric_dtype(frame[column]):
        raise InputError(f"the column {column!r} holds no numbers")
    frame = frame.dropna(subset=column)
    if not keys:
        return pd.DataFrame([_estimate(frame[column], frame["seed"])], pd.Index([column]))
    groups = frame.groupby(keys, observed=True)
    estimates = [_estimate(part[column], part["seed"]) for _, part in groups]
    return pd.DataFrame(estimates, groups.size().index, list(_Estimate._fields))


def compare(before: Sample, after: Sample) -> pd.DataFrame:
    """Compare two samples that were played on the same seeds, match by match.

    Returns a row for each measure in `matches`, with its means `before` and `after`, and their `difference` with a 95%
    interval from `low` to `high`. Raises an InputError if the games or seeds differ, or if a match is unfinished.
    """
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
        if name in ("score", "draw"):  # a seed may have been played from both seats
            low, high = gain_interval(changes.groupby(one["seed"]).mean().to_numpy())
        rows[name] = one[name].mean(), other[name].mean(), change, low, high
    return pd.DataFrame.from_dict(rows, "index", columns=["before", "after", "difference", "low", "high"])


def scores_interval(scores: Array) -> Interval:
    """Return the arena's interval for the mean of independent scores [N], each from 0 to 1."""
    values, counts = np.unique(scores, return_counts=True)
    return score_interval(counts, values)


def gain_interval(gains: Array) -> Interval:
    """Return the same interval for the mean of independent differences [N] between scores, each from -1 to 1."""
    low, high = scores_interval((1 + gains) / 2)
    return 2 * low - 1, 2 * high - 1


def _estimate(values: pd.Series, seeds: pd.Series) -> _Estimate:
    """Estimate a column's mean, with the interval that suits what the column holds.

    The variance is the jackknife's, leaving out one seed at a time. It holds even where some seeds have many more rows
    than others, and with one row for each seed it is the ordinary variance.
    """
    numbers, (clusters, distinct) = values.to_numpy(float), pd.factorize(seeds)
    rows, count = len(numbers), len(distinct)
    lowest, highest = (0, 1) if values.name in _SHARES and _is_ours(values) else (-np.inf, np.inf)
    mean = float(numbers.mean()) if rows else np.nan
    if count < 2:
        return _Estimate(float(np.clip(mean, lowest, highest)), np.nan, np.nan, rows, count)
    shifts = np.bincount(clusters, numbers - mean) / (rows - np.bincount(clusters))  # of the mean, without each seed
    variance, quantile = float(shifts @ shifts) * (count - 1) / count, student_quantile(count - 1)
    trials = mean * (1 - mean) / variance if variance else count  # how many coin tosses would be as precise
    is_score = values.name in _SCORES and np.isin(numbers, (0, 0.5, 1)).all()
    if pd.api.types.is_bool_dtype(values):
        interval = wilson_interval(mean, min(trials, rows), quantile)
    elif is_score:
        interval = scores_interval(numbers) if rows == count else wilson_interval(mean, trials, quantile)
    else:
        mean, interval = bounded(mean, quantile * variance**0.5, lowest, highest)
    return _Estimate(mean, *interval, rows, count)


def _is_ours(shares: pd.Series) -> bool:
    """Tell a column of shares from a user's column of the same name, such as one that was turned into percent."""
    reach = 2 if shares.name == "adjusted_score" else 0  # a match's luck can carry its adjusted score outside
    return bool(shares.between(-reach, 1 + reach).all())
