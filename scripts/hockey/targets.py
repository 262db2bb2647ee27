"""The speeds that Hockey aims for, against the peers that are nearest to it in kind."""

from ..bench.targets import AEC, ENGINE, TRAINING, TUTORIAL, US, Pick, Target, on_numpy

_PGX, _LEDUC = Pick("Pgx", "leduc_holdem", ENGINE), Pick("PettingZoo", "leduc_holdem", AEC)

TARGETS = (
    Target(Pick(US, "hockey", AEC), Pick("OpenSpiel", "leduc_poker", ENGINE), 0.7),
    Target(Pick(US, "hockey", AEC), Pick("PettingZoo", "leduc_holdem", f"unwrapped {AEC}"), 7),
    Target(Pick(US, "hockey", ENGINE), _PGX, 8),
    Target(on_numpy("hockey", ENGINE), _PGX, 3),
    Target(on_numpy("hockey", ENGINE, 4096), _LEDUC, 200),
    Target(on_numpy("hockey", AEC), _LEDUC, 1.2),
    Target(Pick(US, "hockey", TRAINING), Pick("MaskablePPO", "hockey", TUTORIAL), 60),
)
