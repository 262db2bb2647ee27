"""The whole turns that a search has found, read back from its workspace, which `workspace.py` describes."""

from collections.abc import Iterator

import numpy as np

from .....envs.core.arrays import Array
from .....envs.core.compiled.state import Struct
from .....envs.football.state import OWN
from ..nnue.equity import GOAL_BONUS
from .workspace import ROOT, workspace


def distinct_turns() -> Iterator[tuple[list[int], float]]:
    """Yield the actions and the expected score of each turn that this thread's last search found, the best first.

    A turn is left out if a better one has the same actions in another order, or ends by the same action with the pieces
    and the ball on the same points. Read all that you need before the thread searches again.
    """
    (work,), nodes, _ = workspace()
    own_goals, their_goals = nodes["score"][ROOT].tolist()  # A match that is rebuilt has player 0 to move.
    values, bonus = work["ending_value"][: work["ending_count"]], GOAL_BONUS * (own_goals - their_goals)
    met: set[object] = set()
    for ending in np.argsort(-values, kind="stable"):  # Of equal lines, the search too prefers the first.
        node, last = int(work["ending_node"][ending]), int(work["ending_action"][ending])
        actions = [*_line_to(work, node), last]
        marks = {tuple(sorted(actions)), (_arrangement(nodes, node), last)}
        if met.isdisjoint(marks):
            met |= marks
            yield actions, float(values[ending] - bonus)


def _line_to(work: Struct, node: int) -> list[int]:
    """Return the actions that lead from the root to a node."""
    actions = []
    while node != ROOT:
        actions.append(int(work["action"][node]))
        node = work["parent"][node]
    return actions[::-1]


def _arrangement(nodes: Array, node: int) -> tuple[int, ...]:
    """Return the points of the ball and of the mover's pieces in a node. The other side's do not move in a turn."""
    return int(nodes["ball"][node]), *nodes["pieces"][node, OWN].tolist()
