"""The speeds that Football aims for, against the peers that are nearest to it in kind."""

from ..bench.targets import (
    AEC,
    CHILD,
    ENGINE,
    ONE_THREAD,
    RESAMPLE,
    STEP,
    TRAINING,
    TUTORIAL,
    TWO_THREADS,
    US,
    Pick,
    Target,
    on_numpy,
)

_ENVPOOL = Pick("EnvPool", "Backgammon-v1", ENGINE)
_STEP = Pick(US, "football", STEP, backend="numba")

TARGETS = (
    Target(Pick(US, "football", AEC), Pick("OpenSpiel", "backgammon", ENGINE), 4),
    Target(_STEP, Pick("OpenSpiel", "backgammon", CHILD), 0.25),
    Target(_STEP._replace(subject=RESAMPLE), _STEP, 0.7),
    Target(Pick(US, "football", ENGINE, 64), _ENVPOOL, 5),
    Target(on_numpy("football", ENGINE), _ENVPOOL, 2),
    Target(on_numpy("football", ENGINE, 1024), Pick("PettingZoo", "leduc_holdem", AEC), 30),
    Target(on_numpy("football", AEC), Pick("PettingZoo", "texas_holdem", AEC), 0.4),
    Target(Pick(US, "football", TWO_THREADS), Pick(US, "football", ONE_THREAD), 1.6),
    Target(Pick(US, "football", TRAINING), Pick("MaskablePPO", "football", TUTORIAL), 20),
)
