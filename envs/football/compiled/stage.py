"""What a compiled rule returns: the `Stage` that the match goes on to, as a plain number, or `DECISION`."""

from ..context import Stage

DUEL, INJURIES, CLOCK, SET_UP, SUBSTITUTIONS, NEXT_SIDE, RESTART = map(int, Stage)
DECISION = -1  # the step is over: a player is to decide, or the match has ended
