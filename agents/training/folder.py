"""A run folder: where it goes, its settings and log, and the checkpoint that a run resumes from."""

import json
import platform
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...envs.core.arrays import Array
from ...envs.core.checks import InputError, one_of, whole_number
from ...envs.core.game import Game
from ...envs.games import make_game, stored_class
from ..arena.tally import MatchResult
from ..core.catalog import catalog_for
from ..core.names import MAX_OPPONENTS, SELF
from ..storage.files import SCRATCH, read_arrays, read_json, write_arrays, write_json
from .settings import FREE_ON_RESUME, Settings, make_settings, stored_settings

FORMAT, VERSION = "bordsport-run", 1
SETTINGS, CHECKPOINT, SCORES = "settings.json", "checkpoint.safetensors", "scores.json"
_SCORES_FORMAT = "bordsport-scores"
RUNS = Path("runs")
_LOCK = ".lock"
_LEFTOVERS = (_LOCK, f"{SCRATCH}{SETTINGS}")  # of a run that was killed before it began
_PACKAGES = ("bordsport", "numpy", "torch", "stable-baselines3", "sb3-contrib", "gymnasium", "pettingzoo")


@dataclass
class Checkpoint:
    """All that a run needs to go on, in one file."""

    steps: int
    seconds: float
    log: list[dict[str, Any]]
    parts: dict[str, dict[str, Array]]  # the network's weights, the optimiser's moments and the pool's snapshots

    def write(self, folder: Path) -> None:
        arrays = {f"{part}/{name}": array for part, named in self.parts.items() for name, array in named.items()}
        write_arrays(folder / CHECKPOINT, arrays, {"steps": self.steps, "seconds": self.seconds, "log": self.log})

    @classmethod
    def read(cls, folder: Path) -> "Checkpoint":
        arrays, notes = read_arrays(folder / CHECKPOINT)
        if notes.keys() != {"steps", "seconds", "log"}:
            raise InputError(f"{folder / CHECKPOINT} is not a training checkpoint")
        parts: dict[str, dict[str, Array]] = {}
        for key, array in arrays.items():
            part, _, name = key.partition("/")
            parts.setdefault(part, {})[name] = array
        return cls(**notes, parts=parts)


def numbered_folder(name: str) -> Path:
    """Make the next of runs/NAME-1, runs/NAME-2 and so on."""
    RUNS.mkdir(exist_ok=True)
    while True:
        with suppress(FileExistsError):  # another process may be quicker
            (folder := RUNS / f"{name}-{_last_number(name) + 1}").mkdir()
            return folder


def latest_folder(name: str) -> Path:
    if not _last_number(name):
        raise InputError(f"there is no {name} run in {RUNS} to resume: name its folder")
    return RUNS / f"{name}-{_last_number(name)}"


def _last_number(name: str) -> int:
    endings = (path.name.removeprefix(f"{name}-") for path in RUNS.glob(f"{name}-*"))
    return max((int(ending) for ending in endings if ending.isdecimal()), default=0)


def refuse_if_used(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(path.name not in _LEFTOVERS for path in folder.iterdir())):
        advice = "resume it, or choose another folder" if (folder / SETTINGS).exists() else "choose a new folder"
        raise InputError(f"{folder} is already in use, and a run never overwrites anything: {advice}")


@contextmanager
def claimed(folder: Path | None, name: str, resume: bool) -> Iterator[Path]:
    """A run's folder, or else the next numbered one, made and locked against other processes."""
    folder = folder or numbered_folder(name)
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.absolute() / _LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"another process is training in {folder}") from None
    try:
        if not resume:
            refuse_if_used(folder)
        yield folder
    finally:
        lock.release()


def write_settings(folder: Path, game: Game[Any], settings: Any, device: str, more: Mapping[str, Any]) -> None:
    """Each start, and each resumption, adds its command, device and versions."""
    starts = read_description(folder)["starts"] if (folder / SETTINGS).exists() else []
    start = {
        "command": shlex.join([Path(sys.argv[0]).name, *sys.argv[1:]]),
        "device": device,
        "versions": {"python": platform.python_version()} | {package: version(package) for package in _PACKAGES},
    }
    described = {"game": game.name, "env": game.version, "settings": asdict(settings), "starts": [*starts, start]}
    write_json(folder / SETTINGS, {"format": FORMAT, "version": VERSION, **described, "rules": game.options(), **more})


def read_run(
    folder: Path, asked: str | Game[Any], rules: Mapping[str, Any], of_search: bool
) -> tuple[Game[Any], dict[str, Any]]:
    """The game of a run that is resumed, and all that its settings file holds."""
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder} to resume: check its name, or leave out resume to begin there")
    stored = read_description(folder)
    name = stored_class(stored["env"], f"the run in {folder}").version
    if (wanted := asked.version if isinstance(asked, Game) else asked.lower()) not in (stored["game"], name):
        raise InputError(f"the run in {folder} is of {name if '_v' in wanted else stored['game']}, not {wanted}")
    if (str(stored.get("architecture")) in catalog_for(name).searches) != of_search:
        raise InputError(f"the run in {folder} is resumed by `bordsport {'train' if of_search else 'train-champion'}`")
    with damage_in(folder):
        game = make_game(asked if isinstance(asked, Game) else name, **stored["rules"])
    if json.dumps(make_game(game, **rules).options()) != json.dumps(game.options()):
        raise InputError(f"the run in {folder} has other rule options, and keeps them when it is resumed")
    return game, stored


@contextmanager
def damage_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, TypeError) as error:
        raise InputError(f"{folder / SETTINGS} is damaged: {error}") from None


def refuse_changes(folder: Path, old: Any, new: Any, keys: Iterable[str]) -> None:
    """Only a resumed run's length and where it runs may change."""
    for key in keys:
        if key not in ("steps", *FREE_ON_RESUME) and getattr(new, key) != getattr(old, key):
            raise InputError(f"the run in {folder} has {key}={getattr(old, key)!r}, and keeps that when it is resumed")


def read_settings(
    folder: Path, asked: str | Game[Any], rules: Mapping[str, Any], changes: Mapping[str, Any]
) -> tuple[Game[Any], Settings]:
    """The game and settings of a PPO run that is resumed."""
    game, stored = read_run(folder, asked, rules, of_search=False)
    with damage_in(folder):
        old = stored_settings(game, stored["settings"])
    new = make_settings(game, asdict(old) | dict(changes))
    renamed = {"network"} if old.network and new.network else set()  # its file may have moved; the weights must fit
    refuse_changes(folder, old, new, changes.keys() - renamed)
    return game, replace(new, opponent=old.opponent)  # in their old order, by which the matches draw them


def network_of(folder: Path, game: Game[Any], settings: Settings) -> tuple[str, int]:
    """The architecture that a run began with, and its critics.

    Release 0.1 stored neither here. It had only each game's first architecture, and a critic for self-play, one for
    the snapshots and one for each fixed opponent.
    """
    stored, known = read_description(folder), list(catalog_for(game).networks)
    critics = stored.get("critics", 2 + len(settings.opponent.keys() - {SELF}))
    return (
        one_of(f"the architecture in {folder / SETTINGS}", stored.get("architecture", known[0]), known),
        whole_number(f"the critics in {folder / SETTINGS}", critics, 1, 2 + MAX_OPPONENTS),
    )


def write_scores(
    folder: Path, saved: Checkpoint, scores: Mapping[str, MatchResult], provenance: Mapping[str, Any]
) -> None:
    results = {name: asdict(result) for name, result in scores.items()}
    write_json(
        folder / SCORES,
        {
            "format": _SCORES_FORMAT,
            "version": VERSION,
            "steps": saved.steps,
            "seconds": saved.seconds,
            "scores": results,
            "provenance": provenance,
        },
    )


def read_scores(folder: Path) -> dict[str, Any]:
    return read_json(folder / SCORES, _SCORES_FORMAT, VERSION, ("steps", "scores"))


def read_description(folder: Path) -> dict[str, Any]:
    stored = read_json(folder / SETTINGS, FORMAT, VERSION, ("game", "env", "rules", "settings", "starts"))
    if not isinstance(stored["starts"], list):
        raise InputError(f"{folder / SETTINGS} is damaged: its starts are not a list")
    return stored
