"""Football in words: actions, commentary and the table as text. Points are named in player 0's view."""

from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from typing import Any

import numpy as np

from .actions import BENCH_PLACE, KIND, SLOT, SLOTS, Action
from .board import Board
from .context import Rules
from .duel import lead_in
from .pitch import Pitch
from .shots import Attempt
from .squad import Squad
from .state import OWN, FootballState, Phase, Restart

_PLAYS = {  # by kind of event
    "step": "{} steps {}",
    "jump": "{} jumps {}",
    "carry": "{} carries {}",
    "short_pass": "{} passes {}",
    "long_pass": "{} plays a long pass {}",
    "goal_kick": "{} kicks out {}",
    "cross": "{} crosses {}",
}
_ATTEMPTS = {Attempt.SHOT: "shoots", Attempt.HEADER: "heads", Attempt.PENALTY: "takes the penalty"}
_DECISIONS = {
    "kick_off": "to kick off with {points}",
    "goal_kick": "to take the goal kick with {points}",
    "play": "to play with {points}",
    "taker": "to pick who takes the {restart}",
    "corner": "to choose the side of the corner",
    "substitution": "may substitute before the {restart}",
    "injury": "must replace an injured piece",
}


def describe(squads: Sequence[Squad], state: FootballState, row: int, action: int, origin: str, target: str) -> str:
    """Return a legal action of the match in `row` in words. `origin` and `target` name the points that it joins."""
    player, phase, kind = int(state.to_move[row]), Phase(state.phase[row]), Action(KIND[action])
    if kind == Action.END:
        return "end the turn" if phase == Phase.PLAY else "no more substitutions"

    def name(place: int) -> str:
        return squads[player].name(int(state.members[row, player, place]))

    holder, slot, path = int(state.on_ball[row, OWN]), int(SLOT[action]), f"{origin}-{target}"
    match kind:
        case Action.STEP | Action.JUMP:
            return _PLAYS[kind.name.lower()].format(name(slot), path)
        case Action.CARRY | Action.SHORT_PASS | Action.LONG_PASS:
            return _PLAYS[kind.name.lower()].format(name(holder), path)
        case Action.SHOOT | Action.HEADER:
            return f"{name(holder)} {'shoots' if kind == Action.SHOOT else 'heads'} from {origin}"
        case Action.PICK if phase == Phase.TAKER:
            return f"{name(slot)} takes the {restart_name(Restart(state.restart[row]).name)} on {target}"
        case Action.PICK:
            play = _PLAYS["cross" if phase == Phase.PLAY else "goal_kick"]
            return f"{play.format(name(holder), path)} to {name(slot)}"
        case Action.CORNER:
            return f"{name(holder)} takes the corner from {target}"
        case _:
            return f"{name(SLOTS + int(BENCH_PLACE[action]))} comes on for {name(slot)}"


def comment(board: Board, squads: Sequence[Squad], event: Mapping[str, Any], names: tuple[str, str]) -> str:
    """Return one line of commentary on an event, as `events_of` gives it. `names` are the two players' names."""
    kind, squad, player = event["kind"], squads[event["player"]], names[event["player"]]
    piece = squad.name(event["member"]) if "member" in event else player
    whose = f"{piece} ({player})"
    point = board.name(event["point"]) if "point" in event else ""
    score = "-".join(map(str, event.get("score", ())))
    if kind in _PLAYS:
        return _PLAYS[kind].format(piece, f"{board.name(event['origin'])}-{board.name(event['target'])}")
    match kind:
        case "turn":
            occasion = f" for the {restart_name(Restart(event['restart']).name)}" if event["restart"] else ""
            bonus = f", which makes {points_text(event['points'])}" if event["points"] != event["die"] else ""
            return f"minute {event['minute']}: {player} rolled {event['die']}{occasion}{bonus}"
        case "shot":
            keeper = f"against {event['die']}+{event['save']}" if event["die"] else "at an empty goal"
            verb, origin = _ATTEMPTS[event["attempt"]], board.name(event["origin"])
            return f"{piece} {verb} from {origin}: {event['total']} {keeper}"
        case "duel" | "tie":
            sums = [f"{die}+{skill}" for die, skill in zip(event["dice"], event["ratings"], strict=True)]
            duel = f"{'heading ' * event['in_air']}duel on {point}: {sums[0]} against {sums[1]}"
            opponent = squads[1 - event["player"]].name(event["opponent"])
            lead = lead_in(event)
            outcome = "beats" if lead > 0 else "loses to" if lead < 0 else "ties with"
            return f"{duel}, so {whose} {outcome} {opponent}"
        case "foul":
            return f"foul {'off the ball ' * event['off_ball']}by {whose} on {point}"
        case "card":
            red = "second yellow, so a red" if event["yellow"] else "red"
            return f"{red if event['red'] else 'yellow'} card for {whose}"
        case "injury":
            return f"{whose} is injured{'' if event['replaced'] else ', and cannot be replaced'}"
        case "substitution":
            return f"{squad.name(event['substitute'])} comes on for {whose}"
        case "abandoned":
            outcome = f"a win for {names[event['result'] < 0]}" if event["result"] else "it is a draw"
            return f"too few pieces are left at {score}: {outcome}"
    return {
        "goal": f"goal for {player} by {piece}: {score}",
        "save": f"{whose} saves",
        "corner": f"corner to {player}",
        "dive": f"{whose} dives on {point}",
        "offside": f"{whose} is offside: free kick on {point}",
        "penalty": f"penalty to {player}, which {piece} will take",
        "half_time": f"half-time: {score}",
        "full_time": f"full time: {score}",
    }[kind]


def text(rules: Rules, board: Board, pitch: Pitch, position: Mapping[str, Any]) -> str:
    """Return a position as lines of text: the clock and the score, the board, the yellow cards, and who decides what.

    O is player 0 and x is player 1, each followed by its slot in hexadecimal. Brackets mark the ball, and colons the
    penalty boxes.
    """
    marks = np.where(pitch.in_box | pitch.in_own_box, ":", ".")
    cells = [""] * board.size
    for sign, side in zip("Ox", position["pieces"], strict=True):
        for slot, name in enumerate(side):
            if name:
                cells[board.point(name)] += f"{sign}{slot:X}"
    ball = board.point(position["ball"])
    cells[ball] = f"({cells[ball] or ' '})"
    cells = [f"{cell or marks[point]:^6}" for point, cell in enumerate(cells)]
    ranks = [f"{rank + 1:>2} " + "".join(cells[rank * board.files :][: board.files]) for rank in range(board.ranks)]
    files = "   " + "".join(f"{file:^6}" for file in ascii_lowercase[: board.files])

    score = "-".join(map(str, position["score"]))
    heading = f"Minute {position['minute']} of {2 * rules.half_length}   player_0 (O) {score} player_1 (x)"
    booked = [f"{sign}{slot:X}" for sign, slots in zip("Ox", position["yellow"], strict=True) for slot in slots]
    decision = _DECISIONS[position["phase"]].format(
        points=points_text(position["points"]), restart=restart_name(position["restart"])
    )
    status = "the match is over" if position["over"] else f"player_{position['to_move']} {decision}"
    cards = [f"yellow cards: {' '.join(booked)}"] if booked else []
    return "\n".join(line.rstrip() for line in [heading, *reversed(ranks), files, *cards, status])


def substitutions_left(position: Mapping[str, Any], player: int) -> int:
    """Return how many substitutions a player can still make, given both the rules' limit and the bench."""
    allowed: int = position["substitutions"][player]
    return min(allowed, sum(name is not None for name in position["benches"][player]))


def points_text(count: int) -> str:
    """Return a number of points in words, such as "1 point" or "3 points"."""
    return f"{count} point{'s' * (count != 1)}"


def restart_name(code: str) -> str:
    """Return the name of a `Restart`, in either case, as it is written in a sentence."""
    return code.lower().replace("kick_off", "kick-off").replace("_", " ")
