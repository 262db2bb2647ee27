"""The records that the search passes round, and the scratch memory that holds them.

Its functions take some of these arguments, always under the same names:

- `pitch`: the rule options and the board's geometry, as the compiled rules take them.
- `board`: look-up tables for that board (`nnue.tables.BOARD`).
- `network`: the NNUE's quantised weights (`nnue.inference.NETWORK`).
- `style`: the search's settings (`beam.STYLE`).
- `work`: the state of one search and its result (`WORK`, below).
- `nodes`: an array of positions, which are match records. A node is an index into it.
- `log`: an event log. The rules need one, but nobody reads it.

Python cannot hand a lone record to a kernel cheaply, so a kernel takes an array of one: `setting` for `pitch`, and the
plural for the others.
"""

import threading

import numpy as np

from .....envs.core.arrays import Array, Ints
from .....envs.core.compiled.state import Struct
from .....envs.core.compiler import inlined
from .....envs.football.actions import ACTION_COUNT, SLOTS
from .....envs.football.compiled.events import LOG
from .....envs.football.compiled.state import MATCH
from .....envs.football.squad import MAX_RATING
from ..nnue.inference import ACTIVATIONS, aligned_zeros

ACTIONS = int(ACTION_COUNT)
MAX_BEAM, MAX_NODES, TRANSPOSITIONS = 512, 2**14, 2**14
MAX_LINE = 32  # A search reports so many actions of its best line. Hardly any turn is longer.
MAX_OUTCOMES = 11  # A duel has at most one outcome for each difference of its two dice, and a shot has fewer.
NO_ACTION = -1  # fills the places after a line's end
_POINTS_LEFT = 7 + MAX_RATING  # A turn has from 0 points left up to a six plus the taker's skill.
_MAX_ENDINGS = MAX_NODES * (3 + SLOTS)  # A node may have a plain end, a shot, a header, and a cross to each slot.

# The first places in `nodes`. The nodes that a search adds come after the root.
CHILD = 0  # where an action is tried, before it is known whether it is kept
TRIAL = 1  # where the end of a turn is played out with one roll of the dice
DEAD_BALL = 2  # where a piece is taken off, to see how much it is missed
OUTCOMES = 3  # the first of MAX_OUTCOMES places, for the positions that the last valued ending can lead to
ROOT = OUTCOMES + MAX_OUTCOMES  # the position that is searched

# A line is a series of actions from the root. A candidate is a paid play that waits in the beam to be expanded.
# An ending is the last action of a line that goes to the end of the turn.
# A value is the expected score of the player who moves at the root, including `equity.GOAL_BONUS` for each goal.
WORK = np.dtype(
    [
        *ACTIVATIONS,  # the NNUE's own. They come first, so that they begin on a cache line.
        ("searches", np.int64),  # the number of searches that have used this record
        ("node_count", np.int64),  # the first free place in `nodes`
        ("best_node", np.int64),  # the node from which the best line ends the turn
        ("best_action", np.int64),  # the action with which it does so
        ("best_value", np.float64),  # that line's value
        ("root_advantage", np.float64),  # the NNUE's output for the root, which training compares with that value
        ("candidate_count", np.int64, _POINTS_LEFT),  # by the points left after the play
        ("candidate_priority", np.float32, (_POINTS_LEFT, MAX_BEAM)),  # the candidates' advantages, best first
        ("candidate_parent", np.int16, (_POINTS_LEFT, MAX_BEAM)),  # the nodes that they are played from
        ("candidate_action", np.int16, (_POINTS_LEFT, MAX_BEAM)),  # their actions
        ("parent", np.int16, MAX_NODES),  # the node that each node was reached from
        ("action", np.int16, MAX_NODES),  # the action that led from there to each node
        ("first_action", np.int16, MAX_NODES),  # the action at the root on the way to each node
        ("transpositions", np.uint64, TRANSPOSITIONS),  # hashes of the positions that have been met
        ("mask", np.uint8, ACTIONS),  # the legal actions in the node that is being expanded
        ("barred", np.uint8, ACTIONS),  # set by the caller: the actions that it forbids at the root
        ("action_values", np.float64, ACTIONS),  # the value of the best line that begins with each action, or -inf
        ("outcome_count", np.int64),  # the number of outcomes of the last valued ending
        ("outcome_weight", np.int64, MAX_OUTCOMES),  # the number of rolls that give each of them
        ("ending_count", np.int64),  # the number of endings that have been valued
        ("ending_node", np.int16, _MAX_ENDINGS),  # the nodes that they are played from
        ("ending_action", np.int16, _MAX_ENDINGS),  # their actions
        ("ending_value", np.float64, _MAX_ENDINGS),  # their lines' values
    ],
    align=True,
)

_threads = threading.local()


def workspace() -> tuple[Array, Array, Array]:
    """Return this thread's `works` [1], `nodes` [MAX_NODES] and `log`.

    The memory belongs to the thread and not to an agent, so any agents may search at once in different threads.
    Nothing that one search leaves in it changes the next.
    """
    if not hasattr(_threads, "arrays"):
        _threads.arrays = aligned_zeros(WORK), np.empty(MAX_NODES, MATCH), LOG.empty()
    return _threads.arrays


@inlined
def begin_search(work: Struct) -> None:
    """Forget the last search's nodes, transpositions, endings and action values."""
    work.searches, work.node_count, work.ending_count = work.searches + 1, ROOT + 1, 0
    for action in range(ACTIONS):
        work.action_values[action] = -np.inf


@inlined
def add_node(work: Struct, nodes: Array, parent: int, action: int, copy_of: int) -> int:
    """Add a node that `action` leads to from `parent`, with the position of the node `copy_of`, and return it."""
    node, work.node_count = work.node_count, work.node_count + 1
    nodes[node], work.parent[node], work.action[node] = nodes[copy_of], parent, action
    work.first_action[node] = first_action(work, parent, action)
    return node


@inlined
def first_action(work: Struct, node: int, action: int) -> int:
    """Return the first action of the line that goes to `node` and plays `action` there."""
    return action if node == ROOT else work.first_action[node]


@inlined
def write_line(work: Struct, node: int, action: int, line: Ints) -> None:
    """Fill `line` [MAX_LINE] with the actions that go from the root to `node`, then `action`, and then NO_ACTION."""
    depth, earlier = 0, node
    while earlier != ROOT:
        depth, earlier = depth + 1, work.parent[earlier]
    for place in range(MAX_LINE):
        line[place] = action if place == depth else NO_ACTION
    for place in range(depth - 1, -1, -1):
        if place < MAX_LINE:
            line[place] = work.action[node]
        node = work.parent[node]


@inlined
def credit_line(work: Struct, node: int, action: int, value: float) -> None:
    """Raise the action value of that line's first action to `value`, unless it is higher already."""
    first = first_action(work, node, action)
    work.action_values[first] = max(work.action_values[first], value)


@inlined
def add_ending(work: Struct, node: int, action: int, value: float) -> None:
    """Note the value of the line that ends the turn with `action` in `node`, and credit its first action with it."""
    ending, work.ending_count = work.ending_count, work.ending_count + 1
    work.ending_node[ending], work.ending_action[ending], work.ending_value[ending] = node, action, value
    credit_line(work, node, action, value)
