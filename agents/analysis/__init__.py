"""Questions about play: what each action is worth, what happened in many matches, and what a change of rules does."""

from typing import TYPE_CHECKING

from ...envs.core.libraries import explaining_missing_libraries
from ..core.lazy import on_first_use

with explaining_missing_libraries():
    from .averages import average, compare
    from .samples import Sample, read_sample, simulate
    from .values import action_worths, goal_chances

if TYPE_CHECKING:
    from ..football.analysis.advice import advise_football
    from ..football.analysis.lineup import advise_lineup
    from ..hockey.analysis.advice import advise_hockey

__all__ = [
    "Sample",
    "action_worths",
    "advise_football",
    "advise_hockey",
    "advise_lineup",
    "average",
    "compare",
    "goal_chances",
    "read_sample",
    "simulate",
]

# These are their games' own, and build on this package.
__getattr__, __dir__ = on_first_use(
    __name__,
    advise_football="..football.analysis.advice",
    advise_hockey="..hockey.analysis.advice",
    advise_lineup="..football.analysis.lineup",
)
