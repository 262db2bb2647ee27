"""Questions about play: what each action is worth, what happened in many matches, and what a change of rules does."""

from ..hockey.advice import advise_hockey
from .advice import advise_football
from .averages import average, compare
from .sample import Sample, read_sample, simulate
from .worth import action_worths, goal_chances

__all__ = [
    "Sample",
    "action_worths",
    "advise_football",
    "advise_hockey",
    "average",
    "compare",
    "goal_chances",
    "read_sample",
    "simulate",
]
