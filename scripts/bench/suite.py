"""Runs the whole speed benchmark: our engines and adapters, other suites' games (the peers), and training."""

import platform
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib import metadata
from itertools import product

from ...envs.core.checks import InputError
from ...envs.core.game import BACKENDS
from ...envs.games import GAMES, make_game
from . import runners
from .peers import PEERS
from .runners import ROUNDS, one_core, peak_bytes, rates
from .targets import AEC, ENGINE, RESAMPLE, STEP, TRAINING, TUTORIAL, US, Figure, Ratio, ratios
from .threads import thread_figures

BATCHES = (1, 16, 64, 256, 1024, 4096, 16_384, 65_536)
ADAPTERS = (
    (AEC, 1, runners.aec),
    ("Gymnasium env", 1, runners.single),
    ("Gymnasium vector env", 4096, runners.vector),
    ("SB3 vector env", 4096, runners.sb3),
    (STEP, 1, runners.simulator_step),
    (RESAMPLE, 1, runners.simulator_resample),
)
MAX_SECONDS = 60
STAGES = 1 + ROUNDS + 2 * len(GAMES)  # how often `progress` is called
_PACKAGES = ("bordsport", "numpy", "numba", "torch", "sb3-contrib", "pettingzoo")


@dataclass(frozen=True)
class Report:
    """All that one run of the benchmark measured, with the system and the packages' versions that it ran on."""

    system: str
    versions: dict[str, str]
    figures: list[Figure]
    ratios: list[Ratio]
    missing: list[str]  # peers that were asked for, but are not installed


def bench(
    *,
    peers: bool = False,
    training: bool = True,
    seconds: float = 1.0,
    progress: Callable[[int], None] = lambda _: None,
) -> Report:
    """Time everything for `seconds` of CPU time each, and training and threads for three times as long.

    `progress` is called with 1 after each of the `STAGES`. Asking for peers when none is installed is an InputError.
    """
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"seconds must be above 0 and at most {MAX_SECONDS}, not {seconds}")
    wanted = PEERS if peers else ()
    versions = _versions(*_PACKAGES, *(peer.package for peer in wanted), *(["jax"] if peers else []))
    installed = [peer for peer in wanted if peer.package in versions]
    if peers and not installed:
        raise InputError("the peers are not installed: in bordsport's source folder, run pip install '.[bench]'")

    # These need a second core. They come first, as a thread that starts inside `one_core` stays bound to that core.
    threaded: list[Figure] = []
    for name in GAMES:
        threaded += thread_figures(make_game(name), 3 * seconds)
        progress(1)
    with one_core():
        # Each figure stands beside its runner, and has the speed 0 until all have been timed together.
        entrants: list[tuple[Figure, runners.Runner]] = []
        for name, backend in product(GAMES, BACKENDS):
            pool, ours = runners.stages(make_game(name).on(backend)), partial(Figure, US, name, backend=backend)
            for batch in BATCHES:
                make = partial(runners.engine, pool, batch)
                entrants.append((ours(ENGINE, batch, 0, peak_bytes(make) / batch), make()))
            entrants += [(ours(subject, batch, 0), run(pool, batch)) for subject, batch, run in ADAPTERS]
        for peer in installed:
            for batch in peer.batches:
                entrants.append((Figure(peer.suite, peer.game, peer.subject, batch, 0), peer.runner(peer.game, batch)))
        progress(1)
        speeds = rates([run for _, run in entrants], seconds, partial(progress, 1))
        figures = [replace(figure, steps_a_second=speed) for (figure, _), speed in zip(entrants, speeds, strict=True)]
        entrants.clear()  # This frees the runners' large batches.
        for name in GAMES:
            figures += _training(name, 3 * seconds) if training else []
            progress(1)
    figures += threaded

    system = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    missing = sorted({peer.suite for peer in wanted if peer not in installed})
    return Report(system, versions, figures, ratios(figures), missing)


def _training(name: str, seconds: float) -> list[Figure]:
    from .training import our_rate, tutorial_rate

    return [
        Figure(US, name, TRAINING, None, our_rate(make_game(name), seconds)),
        Figure("MaskablePPO", name, TUTORIAL, None, tutorial_rate(make_game(name), seconds)),
    ]


def _versions(*packages: str) -> dict[str, str]:
    """Return the versions of those of the packages that are installed."""
    return {package: found.version for package in packages for found in metadata.distributions(name=package)}
