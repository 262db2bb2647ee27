"""Football on the page: a piece is selected, and then where it or the ball should go.

Each point of the board is a spot with the point's name as its id. One more spot, "goal", is the target of a shot.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from ...envs.core.chance import as_seeds
from ...envs.core.events import Event, events_of
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.scene import Scene
from ...envs.football.actions import BENCH_PLACE, KIND, SLOT, SLOTS, Action, span
from ...envs.football.drawing import shirt
from ...envs.football.game import Football
from ...envs.football.pitch_drawing import PitchDrawing
from ...envs.football.shots import Attempt, goal_chance
from ...envs.football.squad import RATINGS, Member
from ...envs.football.state import MAX_HALF_LENGTH, Restart
from ...envs.football.words import points_text, restart_name, substitutions_left
from ..page.controls import Choice, Controls, Setting, Spot, Team, TeamRow, sentence

_PROMPTS = {  # By phase.
    "kick_off": "Kick-off: pick a lit striker, then the centre point.",
    "goal_kick": "Goal kick: pick the team-mate to kick to. Each line costs a point.",
    "taker": "Pick the piece that takes the {restart}.",
    "corner": "Pick the side to take the corner from.",
    "substitution": "Before the {restart} you may substitute ({left} left): pick a piece to take off, or play on.",
    "injury": "Your piece is injured. Pick who comes on.",
}
_OPENINGS = {  # The prompts that open a restart which is played as an ordinary turn.
    Restart.FREE_KICK: "Take the free kick, with {points}: pass, carry or shoot, or first move others.",
    Restart.CORNER: "Take the corner, with {points}: get a team-mate into the box, and pick him to cross.",
}
# These kinds of event explain a dead ball.
_CAUSES = ("foul", "dive", "offside", "card", "injury", "penalty", "save", "corner", "goal", "half_time")
_IN_PLAY = ("turn", "step", "jump", "carry", "short_pass", "long_pass", "goal_kick", "cross")
_FREE_PLAYS = {
    Action.SHOOT: "shoot",
    Action.HEADER: "try a header",
    Action.PICK: "cross",
    Action.SHORT_PASS: "pass for free",
}
_VERBS = {
    Action.STEP: "Step",
    Action.JUMP: "Jump",
    Action.CARRY: "Carry the ball",
    Action.SHORT_PASS: "Pass",
    Action.LONG_PASS: "Long pass",
    Action.SHOOT: "Shoot",
    Action.HEADER: "Header",
}
_GOAL_DEPTH = 24  # The height of the goal's spot, in pixels.
_HEADINGS = [rating.replace("_", " ") for rating in RATINGS]


class FootballControls(Controls):
    """`Controls` documents the shared methods. `player` is the side to move."""

    settings = (
        Setting("half_length", "Minutes (turns) in a half", MAX_HALF_LENGTH),
        Setting("advanced", "Advanced rules: fouls, offside, long passes, corners and substitutes"),
        Setting("row_tackles", "House rule: a tackle may jump a whole row of pieces"),
        Setting("off_ball_fouls", "Allow running into a piece without the ball (a red card)"),
    )
    notable = frozenset(
        {"shot", "goal", "save", "corner", "duel", "foul", "dive", "card", "injury", "offside", "penalty"}
        | {"half_time", "full_time", "abandoned"}
    )
    quick_rules = {"half_length": 15}  # noqa: RUF012

    def __init__(self, matches: Matches, scene: Scene) -> None:
        super().__init__(matches, scene)
        assert isinstance(matches.game, Football)
        self.game, self.player = matches.game, self.position["to_move"]
        self.on_ball = [self.position["ball"] in side for side in self.position["pieces"]]

    @staticmethod
    def comment(game: Game[Any], event: Mapping[str, Any], names: tuple[str, str]) -> str:
        return sentence(game.comment(event, names), [*names, *_member_names(game)])

    @staticmethod
    def shows_chance(before: Matches, after: Matches) -> bool:
        return bool(after.state.rolls[0] != before.state.rolls[0] or after.state.done[0])

    def prompt(self) -> str:
        return " ".join([*(f"{line}." for line in self._causes()), self._task()])

    def _causes(self) -> list[str]:
        """Return the commentary on what led to a dead ball. Once its first play is made, there is none."""
        events = list(self.scene.events)
        if events and events[-1]["kind"] == "turn" and events[-1]["restart"]:
            events.pop()  # This is the roll for the restart itself.
        since_play = list(takewhile(lambda event: event["kind"] not in _IN_PLAY, reversed(events)))[::-1]
        return [self.comment(self.game, event, self.scene.names) for event in since_play if event["kind"] in _CAUSES]

    def _task(self) -> str:
        """Say what the side to move is to decide, and how that is done."""
        position, points, latest = self.position, self.position["points"], self.scene.events[-1:]
        if position["phase"] in _PROMPTS:
            left = substitutions_left(position, self.player)
            return _PROMPTS[position["phase"]].format(restart=restart_name(position["restart"]), left=left)
        if latest and latest[0]["kind"] == "turn" and latest[0]["restart"] in _OPENINGS:
            return _OPENINGS[latest[0]["restart"]].format(points=points_text(points))
        if self.matches.mask[0].sum() == 1:
            return "No play is left, so end the turn."
        if not points:
            kinds = [verb for kind, verb in _FREE_PLAYS.items() if self._may(kind)]
            return f"No points are left, but you may still {' or '.join(kinds)}."
        if position["locked"]:
            advice = "Both sides are on the ball, so a duel follows when you end the turn."
        elif self.on_ball[self.player]:
            advice = (
                "Cross to a team-mate in the box, or play on."
                if self._may(Action.PICK)
                else "Pick a lit point, or another piece."
            )
        else:
            advice = f"Pick a piece to move. Get onto the ball to {'tackle' if any(self.on_ball) else 'take it'}."
        return f"{points_text(points)} left. {advice}"

    def spots(self) -> list[Spot]:
        board, position = self.game.board, self.position
        pitch = PitchDrawing(board, self.scene.bottom)
        spots = []
        for point in map(board.name, range(board.size)):
            pieces = [(player, side.index(point)) for player, side in enumerate(position["pieces"]) if point in side]
            there = [
                f"{position['lineups'][player][slot]} ({self.scene.names[player]}, {shirt(slot)})"
                for player, slot in pieces
            ] + ["the ball"] * (point == position["ball"])
            label = f"{point}: {' and '.join(there)}" if there else point
            spots.append(Spot(point, pitch.centre(point), (pitch.across, pitch.down), label, pieces=tuple(pieces)))
        x, y = pitch.keeper_point(1 - self.player)
        behind = (pitch.down + _GOAL_DEPTH) / 2 * (1 if self.player != self.scene.bottom else -1)
        return [*spots, Spot("goal", (x, y + behind), (max(1.7 * pitch.across, 90), _GOAL_DEPTH), "The goal")]

    def choices(self) -> list[Choice]:
        actions = np.flatnonzero(self.matches.mask[0]).tolist()
        return [self._choice(*pair) for pair in zip(actions, self._notes(actions), strict=True)]

    def suggested(self) -> str | None:
        return self.position["ball"] if self.position["phase"] == "play" else None

    def teams(self) -> list[Team]:
        """Return each side's eleven slots in order, and then its bench."""
        position, teams = self.position, []
        for player in 0, 1:
            rows = []
            for slot, point in enumerate(position["pieces"][player]):
                status = "off" if point is None else "booked" * (slot in position["yellow"][player])
                row = _row(shirt(slot), self._member(player, slot), status)
                is_forgotten = point is None and "ratings" in position  # a match drops his skills when he goes off
                rows.append(replace(row, ratings=[None] * len(RATINGS)) if is_forgotten else row)
            bench = enumerate(position["benches"][player], SLOTS)
            rows += [_row("", self._member(player, place), "bench") for place, name in bench if name]
            teams.append(Team(_HEADINGS, rows))
        return teams

    def _may(self, *kinds: Action) -> bool:
        """Tell whether any action of these kinds is legal."""
        return any(self.matches.mask[0, span(kind)].any() for kind in kinds)

    def _member(self, player: int, place: int) -> Member:
        """Return the card in a player's slot or, from 11 on, bench place, with the skills that this match gives it."""
        member: Member = self.game.squads[player].members[self.matches.state.members[0, player, place]]
        return member.with_skills(self.position["ratings"][player][place]) if "ratings" in self.position else member

    def _choice(self, action: int, note: Mapping[str, Any]) -> Choice:
        """Make the Choice for a legal action. The fields in `note` take the place of the usual ones."""
        game, state, phase, kind = self.game, self.matches.state, self.position["phase"], Action(KIND[action])
        origin, target = game.path(state, 0, action)
        words, cost = sentence(game.describe(state, 0, action), _member_names(game)), game.cost(state, 0, action)
        paid = {
            "source": origin,
            "target": target,
            "badge": str(cost or "free"),
            "cost": points_text(cost) if cost else "free",
        }
        for_all_points = paid | {"badge": "", "cost": "all points"}
        how: dict[str, Any]
        match kind:
            case Action.END:
                more_to_do = self.position["points"] or self._may(Action.SHOOT, Action.HEADER, Action.PICK)
                ending = "End turn and duel" if all(self.on_ball) else "End turn"
                how = {"label": ending if phase == "play" else "Play on", "button": True, "leading": not more_to_do}
            case Action.SHOOT | Action.HEADER:
                how = for_all_points | {"label": _VERBS[kind], "target": "goal", "button": True}
            case Action.PICK if phase == "taker":
                how = {"label": words, "target": origin}
            case Action.PICK if phase == "play":
                how = for_all_points | {"label": "Cross", "badge": "cross"}
            case Action.PICK:
                how = paid | {"label": "Goal kick"}
            case Action.CORNER:
                how = {"label": f"Corner from {target}", "target": target, "badge": "corner", "button": True}
            case Action.SUBSTITUTE:
                member = self._member(self.player, SLOTS + BENCH_PLACE[action])
                leaving = self.position["pieces"][self.player][SLOT[action]]
                how = {
                    "label": f"Bring on {member.name}",
                    "source": leaving,
                    "target": leaving,
                    "button": phase == "injury",
                }
                how["note"] = _strengths(member)
            case _:
                how = paid | {"label": _VERBS[kind]}
        return Choice(action=action, words=words, **how | dict(note))

    def _notes(self, actions: Sequence[int]) -> list[dict[str, Any]]:
        """Return for each action what it would lead to, found by playing it in a copy of the public state."""
        if self.position["phase"] not in ("play", "goal_kick") or not actions:
            return [{} for _ in actions]
        copies = self.game.rebuild(self.matches.observe().repeat(len(actions), axis=0), as_seeds(0, len(actions)))
        events: list[Event] = []
        self.game.step(copies, np.array(actions), events)
        return [
            {} if action == Action.END else _note(events_of(events, row), copies.locked[row] > self.position["locked"])
            for row, action in enumerate(actions)
        ]


def _note(events: Sequence[Mapping[str, Any]], contested: bool) -> dict[str, Any]:
    """Return the fields of a Choice that tell of a play's events. `contested` is whether it locks the ball."""
    for event in events:
        match event["kind"]:
            case "offside":
                return {"note": "offside", "risky": True}
            case "foul":
                return {"note": "a red card", "risky": True}
            case "duel" | "tie":
                return {"note": "a heading duel"}
            case "shot":
                probability = float(goal_chance(event["total"], event["save"], event["die"] > 0))
                how = "cross" if event is not events[0] else "header" if event["attempt"] == Attempt.HEADER else "shoot"
                badge = f"{how} {probability:.0%}"
                return {"note": f"{probability:.0%} to score", "badge": badge, "risky": probability == 0}
    return {"note": "a duel follows"} if contested else {}


def _member_names(game: Any) -> list[str]:
    return [member.name for squad in game.squads for member in squad.members]


def _row(mark: str, member: Member, status: str) -> TeamRow:
    return TeamRow(mark, member.name, [getattr(member, rating) for rating in RATINGS], status)


def _strengths(member: Member) -> str:
    """List the skills that matter most in the choice of a substitute."""
    shown = ("save", "distribution") if member.is_keeper else ("shot", "tackle", "header")
    return ", ".join(f"{skill} {getattr(member, skill)}" for skill in shown)


CONTROLS = FootballControls
