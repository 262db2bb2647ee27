"""The suite of frozen agents that `rate` plays in Hockey.

Nothing here may change, since published ratings rest on it. Better opponents make a new suite beside this one.
"""

from ..core.catalog import Member, Suite

SUITE = Suite(
    name="bordsport-hockey-v0",
    games=10_000,
    members=(
        Member("random-v0", 430.4, 2),
        Member("level-2-v0", 717.1, 3),
        Member("heuristic-v0", 1000, 2),
        Member("five-line-v0", 1023.7, 2, held_out=True),
        Member("ppo-v0", 1037.0, 2),
        Member("champion-v0", 1047.6, 4, held_out=True),
    ),
)
