"""Readers of what earlier releases stored. Each takes stored data of any release, and returns today's form of it."""

import hashlib
import json
import re
import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import permutations, product
from os.path import expanduser
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.core.arrays import Array
from ...envs.core.checks import one_of, whole_number
from .digests import BUILT_IN, OBJECT, Source, weights_digest

_WEIGHTS_OF_0_1 = (None, "0276947d8b49", "576178ec0976", "ba22b0f75ecb")  # The digests of its built-in agents.
_NOT_THE_AGENTS = r"\.nb[ic]$|\.\./.*\benvs/\w+/compiled/\w+\.py$"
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


def add_checksum_columns(database: sqlite3.Connection) -> bool:
    """Give a progress store of version 1 its missing columns for checksums, and tell whether it was one."""
    if len(database.execute("PRAGMA table_info(plan)").fetchall()) != 1:
        return False
    for table in "plan", "work":
        database.execute(f"ALTER TABLE {table} ADD checksum INTEGER")
    return True


def entry_of_version_1_is_sound(data: bytes, records: bytes | None, is_sound: Callable[[Any], bool]) -> bool:
    """Tell whether a store's entry without a checksum is whole: its records unpack, and `is_sound` passes its JSON."""
    with suppress(ValueError, TypeError, LookupError, ArithmeticError, zlib.error):
        if records:
            zlib.decompress(records)  # This checks zlib's own checksum.
        return is_sound(json.loads(data))
    return False


def tally_of_0_1_is_sound(tally: Mapping[str, Any]) -> bool:
    """Tell whether a batch's tally has the keys that release 0.1 stored, and its pairs and games give one score."""
    if tally.keys() != {"pairs", "results", "goals", "forfeits", "moves", "seconds", "counts", "reasons"}:
        return False
    losses, draws, wins = tally["results"]
    half_points = sum(points * pairs for points, pairs in zip(range(5), tally["pairs"], strict=True))
    return bool(2 * sum(tally["pairs"]) == losses + draws + wins and half_points == draws + 2 * wins)


def agents_own_files(files: Mapping[str, str | None]) -> dict[str, str | None]:
    """Return the stored digests of an agent's files, without those that release 0.2 took for the agent's by mistake.

    Those are numba's cache files, and the source of our own engines if they were compiled while the agent was loaded.
    """
    return {name: digest for name, digest in files.items() if not re.search(_NOT_THE_AGENTS, name)}


def graph_digest_in_0_2(file: Path) -> str | None:
    """Return release 0.2's digest of an ONNX graph's weights, which left out any that are kept in other files."""
    return weights_digest({"graph": np.fromfile(file, np.uint8)}) if file.is_file() else None


def source_in_0_1(now: Source) -> Source:
    """Return what an agent was in release 0.1, which stored only its name. Only for a built-in one is that known."""
    if now.kind != BUILT_IN:
        return now
    return replace(now, revision=1, weights=now.weights if now.weights in _WEIGHTS_OF_0_1 else "those of 0.1")


def source_in_plan_of_0_1(stored: str, now: Source, given: str, file: Path | None) -> Source | None:
    """Return what an agent was when release 0.1 began a match, or None if it was another agent altogether.

    That release stored its name, after a digest of the bytes of a run's weights or of an agent's one file. Today the
    agent is `now`, and was loaded by the name `given`, from `file` unless it is a run.
    """
    digest, _, name = stored.partition(" ")
    if now.kind == BUILT_IN:
        return source_in_0_1(now) if (name or digest).lower() == now.entry else None
    if now.kind == OBJECT:
        return now if stored == given else None
    if not name or (now.entry and not name.endswith(f":{now.entry}")):
        return None
    weight_files = sorted(Path(expanduser(given)).glob("*.safetensors"))
    versions = [[file.read_bytes()]] if file else [list(_as_first_saved(path)) for path in weight_files]
    hashes = [[hashlib.sha256(content).digest() for content in contents] for contents in versions]
    if any(hashlib.sha256(b"".join(parts)).hexdigest()[:12] == digest for parts in product(*hashes)):
        return now
    return replace(now, files={file.name: digest}) if file else replace(now, weights=digest)


def _as_first_saved(path: Path) -> Iterator[bytes]:
    """Yield the bytes that a safetensors file may have had before it was saved again, with its notes in any order."""
    content = path.read_bytes()
    yield content
    header_end = 8 + int.from_bytes(content[:8], "little")
    with suppress(ValueError, LookupError, TypeError):
        notes = list(json.loads(content[8:header_end])["__metadata__"].items())
        texts = [json.dumps(dict(order), separators=(",", ":")).encode() for order in permutations(notes[:3])]
        yield from (content.replace(texts[0], text, 1) for text in texts[1:])
