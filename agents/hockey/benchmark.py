"""The field of Hockey's benchmark. Nothing here may change: a better field is a new suite beside this one."""

from ..core.field import Field, Member

FIELD = Field(
    "bordsport-hockey-v0",
    10_000,
    (
        Member("random-v0", 430.4, 2),
        Member("level-2-v0", 717.1, 3),
        Member("heuristic-v0", 1000, 2),
        Member("five-line-v0", 1023.7, 2, held_out=True),
        Member("ppo-v0", 1037.0, 2),
        Member("champion-v0", 1047.6, 4, held_out=True),
    ),
)
