"""Readers of what earlier releases stored. Each takes stored data of any release, and returns today's form of it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ...envs.core.arrays import Array
from ...envs.core.checks import one_of, whole_number

_MAX_CRITICS = 32  # of a run of release 0.1: two, and one for each of up to 30 opponents


def learner_of_run(stored: Mapping[str, Any], searches: Collection[str]) -> str:
    """Return the command that made a run, from its settings.json. `searches` are its game's architectures that search.

    Releases 0.1 and 0.2 did not store it. They had only `train`, and in 0.2 `train-champion`.
    """
    return str(stored.get("learner", "train-champion" if str(stored.get("architecture")) in searches else "train"))


def network_of_run(stored: Mapping[str, Any], known: Sequence[str], opponents: Collection[str]) -> tuple[str, int]:
    """Return the architecture of a PPO run and its number of critics, from its settings.json.

    Release 0.1 stored neither. It had only the first of the game's `known` architectures, with a critic for self-play,
    one for the snapshots and one for each of the fixed `opponents`. Raise InputError for a bad stored value.
    """
    architecture, critics = stored.get("architecture", known[0]), stored.get("critics", 2 + len(opponents))
    return (
        one_of("the architecture in the run's settings.json", architecture, known),
        whole_number("the critics in the run's settings.json", critics, 1, _MAX_CRITICS),
    )


def with_critics(weights: Mapping[str, Array], kept: int, count: int) -> dict[str, Array]:
    """Return a policy network's weights with `count` critics, which are copies of number `kept` if it has others.

    A network of release 0.1 has several critics, and a later one has one.
    """
    if "value.bias" not in weights or len(weights["value.bias"]) == count:
        return dict(weights)
    return {**weights, **{name: weights[name][[kept] * count] for name in ("value.weight", "value.bias")}}


def parent_of_sweep(start_from: str | None, width: int) -> str | None:
    """Return the agent that the runs of a stored sweep start from.

    In release 0.1, `ppo` had width 48 and the weights that are now `ppo-v0`. In 0.2, naming that width meant the same.
    """
    return "ppo-v0" if (start_from, width) == ("ppo", 48) else start_from


def sweep_entry_is_plausible(entry: Mapping[str, Any], scores_file: Mapping[str, Any] | None) -> bool:
    """Tell whether a sweep's entry for a finished run agrees with that run's scores.json, if it is still there.

    Release 0.1 stored its entries without checksums. The run may have been lengthened since, and then has other scores.
    """
    if scores_file is None:
        return bool(entry["folder"].startswith("variant-"))
    scores = {name: result["score"] for name, result in scores_file["scores"].items()}
    return bool(scores_file["steps"] != entry["steps"] or scores == entry["scores"])
