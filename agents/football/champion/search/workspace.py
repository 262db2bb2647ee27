"""The memory that one search works in. Nothing in it carries over to the next search."""

import threading

import numpy as np

from .....envs.core.arrays import Array
from .....envs.football.actions import ACTION_COUNT
from .....envs.football.compiled.events import LOG
from .....envs.football.compiled.state import MATCH
from .....envs.football.squad import MAX_RATING
from ..nnue.inference import ACTIVATIONS, aligned_zeros

MAX_BEAM, MAX_NODES, LEVELS, SEEN = 512, 2**14, 7 + MAX_RATING, 2**14
CHILD, TRIAL, DEAD_BALL, ROOT = range(4)  # places in `nodes`; the search's own come after the root

WORK = np.dtype(
    [
        *ACTIVATIONS,
        *((name, np.int64) for name in ("searches", "count", "best_node", "best_action")),
        *((name, np.float64) for name in ("best_value", "root_advantage")),
        ("kept", np.int64, LEVELS),  # by points left: how many plays wait to be looked into
        ("promise", np.float32, (LEVELS, MAX_BEAM)),  # their values, best first
        ("origin", np.int16, (LEVELS, MAX_BEAM)),  # the nodes that they are played from
        ("play", np.int16, (LEVELS, MAX_BEAM)),
        ("parent", np.int16, MAX_NODES),
        ("opening", np.int16, MAX_NODES),  # the first action on the way to each node
        ("action", np.int16, MAX_NODES),  # that led to each node
        ("seen", np.uint64, SEEN),  # a transposition table
        ("mask", np.uint8, int(ACTION_COUNT)),
        ("barred", np.uint8, int(ACTION_COUNT)),  # at the root, although they are legal
        ("worths", np.float64, int(ACTION_COUNT)),  # of the root's actions, or -inf: the search's answer
    ],
    align=True,
)


_threads = threading.local()


def workspace() -> tuple[Array, Array, Array]:
    """This thread's `work` [1] and `nodes` [MAX_NODES], and a `log` that nobody listens to."""
    if not hasattr(_threads, "arrays"):
        _threads.arrays = aligned_zeros(WORK), np.empty(MAX_NODES, MATCH), LOG.empty()
    return _threads.arrays
