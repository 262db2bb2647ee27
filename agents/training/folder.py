"""A run's folder: where it goes, its lock, its settings and scores, and the checkpoint that the run resumes from."""

import json
import platform
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import Any, TypeAlias

from filelock import FileLock, Timeout

from ...envs.core.arrays import Array
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.games import make_game, stored_class
from ..arena.tally import MatchResult
from ..core.catalog import catalog_for
from ..storage import older_formats
from ..storage.agent_files import WEIGHTS, write_agent
from ..storage.files import SCRATCH, read_arrays, read_json, write_arrays, write_json
from .settings import RunSettings

FORMAT, VERSION = "bordsport-run", 1
SETTINGS, CHECKPOINT, SCORES = "settings.json", "checkpoint.safetensors", "scores.json"
_SCORES_FORMAT = "bordsport-scores"
KEPT = "checkpoints"  # the subfolder in which `keep_checkpoints` leaves an agent for each checkpoint
RUNS = Path("runs")
_LOCK = ".lock"
_LEFTOVERS = (_LOCK, f"{SCRATCH}{SETTINGS}")  # of a run that was killed before it began
_PACKAGES = ("bordsport", "numpy", "torch", "stable-baselines3", "sb3-contrib", "gymnasium", "pettingzoo")

Parts: TypeAlias = dict[str, dict[str, Array]]  # a learner's state: arrays by part, such as "network", and by name


@dataclass
class Checkpoint:
    """All that a run needs to go on. It is stored in one file, so that a kill leaves it whole."""

    steps: int
    seconds: float  # spent training
    log: list[dict[str, Any]]  # the rows of progress.csv
    parts: Parts

    def write(self, folder: Path, game: Game[Any], shape: Mapping[str, Any], keep: bool) -> None:
        """Write the checkpoint, and then the agent, whose network has this `shape`. With `keep`, write a copy of that.

        A kill in between loses nothing, as a resumed run writes all of them again.
        """
        arrays = {f"{part}/{name}": array for part, named in self.parts.items() for name, array in named.items()}
        write_arrays(folder / CHECKPOINT, arrays, {"steps": self.steps, "seconds": self.seconds, "log": self.log})
        for place in (folder, folder / KEPT / str(self.steps)) if keep else (folder,):
            write_agent(place, game, shape, self.parts["network"], self.steps)

    @classmethod
    def read(cls, folder: Path) -> "Checkpoint":
        """Read a run's checkpoint. Raise InputError if it is missing or damaged."""
        arrays, notes = read_arrays(folder / CHECKPOINT)
        if notes.keys() != {"steps", "seconds", "log"}:
            raise InputError(f"{folder / CHECKPOINT} is not a training checkpoint")
        parts: Parts = {}
        for key, array in arrays.items():
            part, _, name = key.partition("/")
            parts.setdefault(part, {})[name] = array
        return cls(**notes, parts=parts)


def named_folder(out: str | PathLike[str] | None, family: str, resume: bool) -> Path | None:
    """Return `out`, or else with `resume` the last of runs/FAMILY-1, runs/FAMILY-2 and so on, or else None."""
    if out is not None:
        return Path(expanduser(out))
    if resume and not _last_number(family):
        raise InputError(f"there is no {family} run in {RUNS} to resume: name its folder")
    return RUNS / f"{family}-{_last_number(family)}" if resume else None


def numbered_folder(family: str) -> Path:
    """Make the next of runs/FAMILY-1, runs/FAMILY-2 and so on, and return it."""
    RUNS.mkdir(exist_ok=True)
    while True:
        with suppress(FileExistsError):  # Another process may be quicker.
            folder = RUNS / f"{family}-{_last_number(family) + 1}"
            folder.mkdir()
            return folder


def _last_number(family: str) -> int:
    endings = (path.name.removeprefix(f"{family}-") for path in RUNS.glob(f"{family}-*"))
    return max((int(ending) for ending in endings if ending.isdecimal()), default=0)


def has_begun(folder: Path) -> bool:
    """Tell whether a run has saved weights here. It must then go on from its checkpoint, and never start afresh."""
    return (folder / WEIGHTS).exists() or (folder / CHECKPOINT).exists()


def refuse_if_used(folder: Path | None) -> None:
    """Raise InputError if a new run would overwrite anything in this folder."""
    if folder is None or not folder.exists():
        return
    if not folder.is_dir() or any(path.name not in _LEFTOVERS for path in folder.iterdir()):
        advice = "resume it, or choose another folder" if (folder / SETTINGS).exists() else "choose a new folder"
        raise InputError(f"{folder} is already in use, and a run never overwrites anything: {advice}")


@contextmanager
def claimed(folder: Path | None, family: str, resume: bool) -> Iterator[Path]:
    """Make `folder`, or else the next numbered one, and lock it. Raise InputError if another process has it."""
    folder = folder or numbered_folder(family)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        locked = FileLock(folder.absolute() / _LOCK, blocking=False).acquire()
    except Timeout:
        raise InputError(f"another process is training in {folder}") from None
    with locked:
        if not resume:
            refuse_if_used(folder)
        yield folder


def write_settings(folder: Path, game: Game[Any], settings: RunSettings, device: str, more: Mapping[str, Any]) -> None:
    """Write settings.json, with the keys in `more` too. Each start or resume adds its command, device and versions."""
    starts = _read_description(folder)["starts"] if (folder / SETTINGS).exists() else []
    start = {
        "command": shlex.join([Path(sys.argv[0]).name, *sys.argv[1:]]),
        "device": device,
        "versions": {"python": platform.python_version()} | {package: version(package) for package in _PACKAGES},
    }
    described = {"game": game.name, "env": game.version, "settings": asdict(settings), "starts": [*starts, start]}
    write_json(folder / SETTINGS, {"format": FORMAT, "version": VERSION, **described, "rules": game.options(), **more})


def read_run(
    folder: Path, asked: str | Game[Any], rules: Mapping[str, Any] | None, command: str
) -> tuple[Game[Any], dict[str, Any]]:
    """Return the game of a run that is to be resumed, with its stored rule options, and all that settings.json holds.

    Raise InputError if the run is not of the `asked` game, has other `rules`, or was begun by another `command`.
    """
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder} to resume: check its name, or leave out resume to begin there")
    stored = _read_description(folder)
    env = stored_class(stored["env"], f"the run in {folder}").version
    wanted = asked.version if isinstance(asked, Game) else asked.lower()
    if wanted not in (stored["game"], env):
        raise InputError(f"the run in {folder} is of {env if '_v' in wanted else stored['game']}, not {wanted}")
    if (begun_by := older_formats.learner_of_run(stored, catalog_for(env).searches)) != command:
        raise InputError(f"the run in {folder} is resumed by `bordsport {begun_by}`")
    with damage_in(folder):
        game = make_game(asked if isinstance(asked, Game) else env, **stored["rules"])
    if json.dumps(make_game(game, **rules or {}).options()) != json.dumps(game.options()):
        raise InputError(f"the run in {folder} has other rule options, and keeps them when it is resumed")
    return game, stored


@contextmanager
def damage_in(folder: Path) -> Iterator[None]:
    """Blame the run's settings.json for a bad value that the block meets."""
    try:
        yield
    except (InputError, TypeError) as error:
        raise InputError(f"{folder / SETTINGS} is damaged: {error}") from None


def write_scores(
    folder: Path, saved: Checkpoint, scores: Mapping[str, MatchResult], provenance: Mapping[str, Any]
) -> None:
    """Write scores.json, with the final results by opponent."""
    results = {name: asdict(result) for name, result in scores.items()}
    header = {"format": _SCORES_FORMAT, "version": VERSION, "steps": saved.steps, "seconds": saved.seconds}
    write_json(folder / SCORES, header | {"scores": results, "provenance": provenance})


def read_scores(folder: Path) -> dict[str, Any] | None:
    """Return what the run's scores.json holds, or None if there is none."""
    path = folder / SCORES
    return read_json(path, _SCORES_FORMAT, VERSION, ("steps", "scores")) if path.exists() else None


def _read_description(folder: Path) -> dict[str, Any]:
    stored = read_json(folder / SETTINGS, FORMAT, VERSION, ("game", "env", "rules", "settings", "starts"))
    if not isinstance(stored["starts"], list):
        raise InputError(f"{folder / SETTINGS} is damaged: its starts are not a list")
    return stored
