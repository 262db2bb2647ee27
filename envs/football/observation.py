"""The observation: the whole public state in small whole numbers, as a side that attacks up the board sees it."""

from ..core.layout import Field, Layout
from .actions import BENCH, SLOTS
from .board import MAX_FILES, MAX_RANKS, MIN_FILES, MIN_RANKS
from .squad import MAX_RATING, RATINGS
from .state import MAX_HALF_LENGTH, MAX_HEAD_START, SUBSTITUTIONS, Phase, Reserve, Restart


def _codes(names: type[Phase] | type[Restart] | type[Reserve]) -> str:
    return ", ".join(f"{code.value} {code.name.lower().replace('_', ' ')}" for code in names)


# An axis of 2 comes first and is by side: the observer's, then the opponent's. Files and ranks count from 0.
LAYOUT = Layout(
    Field("score", (2,), 0, 2 * MAX_HALF_LENGTH + MAX_HEAD_START, "goals"),
    Field("minute", (), 0, 2 * MAX_HALF_LENGTH, "turns begun"),
    Field("half_length", (), 1, MAX_HALF_LENGTH, "the rule option"),
    Field("options", (3,), 0, 1, "the rule options `advanced`, `off_ball_fouls` and `row_tackles`"),
    Field("board", (2,), min(MIN_FILES, MIN_RANKS), max(MAX_FILES, MAX_RANKS), "the number of files and of ranks"),
    Field("to_move", (), 0, 1, "1 if the observer decides now"),
    Field("second_kick_off", (), 0, 1, "1 if the observer kicks off the second half"),
    Field("phase", (), 0, max(Phase), f"what is being decided: {_codes(Phase)}"),
    Field("restart", (), 0, max(Restart), f"the restart that is to come: {_codes(Restart)}"),
    Field("restarter", (), 0, 1, "1 if the turn, or the one to come, is the observer's"),
    Field("points", (), 0, 6 + MAX_RATING, "points left in the turn"),
    Field("ball", (2,), 0, MAX_RANKS - 1, "file and rank"),
    Field("pieces", (2, SLOTS, 2), -1, MAX_RANKS - 1, "file and rank by side and slot; both -1 if the piece is off"),
    Field("on_ball", (2,), -1, SLOTS - 1, "each side's slot on the ball's point, or -1"),
    Field("passed", (SLOTS,), 0, 1, "the moving side's slots that have passed for free since its last paid play (F3)"),
    Field("locked", (), 0, 1, "1 if a play made the ball's point shared, so that the ball cannot be played (F5)"),
    Field(
        "offside_line",
        (),
        0,
        MAX_RANKS - 1,
        "the furthest rank that is onside for the moving side; between turns and in the basic rules, the goal line",
    ),
    Field("runner", (), -1, SLOTS - 1, "the moving side's slot that crossed that line in the last play, or -1 (F11)"),
    Field("in_air", (), 0, 1, "1 if a duel now would be a heading duel (F13)"),
    Field("may_head", (), 0, 1, "1 if the piece on the ball has just received a long pass, alone on his point"),
    Field("yellow", (2, SLOTS), 0, 1, "yellow cards by side and slot"),
    Field("injured", (2,), 0, 1, "1 if the side's piece on the ball is injured and has yet to go off"),
    Field("substitutions", (2,), 0, SUBSTITUTIONS, "substitutions left"),
    Field("bench", (2, BENCH), 0, max(Reserve), f"who is in each bench place: {_codes(Reserve)}"),
    Field(
        "ratings",
        (2, SLOTS + BENCH, len(RATINGS)),
        0,
        MAX_RATING,
        f"by side, for the slots and then the bench: {', '.join(RATINGS)}; zero where there is nobody",
    ),
)
