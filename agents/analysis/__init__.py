"""Questions about play: what each action is worth, what happened in many matches, and what a change of rules does."""

from .averages import average, compare
from .sample import Sample, read_sample, simulate
from .worth import action_worths

__all__ = ["Sample", "action_worths", "average", "compare", "read_sample", "simulate"]
