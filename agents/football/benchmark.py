"""The suite of frozen agents that `rate` plays in Football.

Nothing here may change, since published ratings rest on it. Better opponents make a new suite beside this one.
"""

from ..core.catalog import Member, Suite

SUITE = Suite(
    name="bordsport-football-v0",
    games=1000,
    members=(
        Member("random-v0", -246, 15),
        Member("level-1-v0", 510, 30),
        Member("long-ball-v0", 907, 15, held_out=True),
        Member("heuristic-v0", 1000, 15),
        Member("ppo-v0", 1411, 20),
        Member("staller-v0", 1530, 400, held_out=True),
        Member("champion-v0", 1595, 400, held_out=True),
    ),
)
