"""Football on the page: a piece is selected, and then where it or the ball should go."""

from collections.abc import Mapping, Sequence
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

_PROMPTS = {
    "kick_off": "Kick-off: pick a lit striker, then the centre point.",
    "goal_kick": "Goal kick: pick the team-mate to kick to. Each line costs a point.",
    "taker": "Pick the piece that takes the {restart}.",
    "corner": "Pick the side to take the corner from.",
    "substitution": "Before the {restart} you may substitute ({left} left): pick a piece to take off, or play on.",
    "injury": "Your piece is injured. Pick who comes on.",
}
_OPENINGS = {  # of a turn that is played as any other
    Restart.FREE_KICK: "Take the free kick, with {points}: pass, carry or shoot, or first move others.",
    Restart.CORNER: "Take the corner, with {points}: get a team-mate into the box, and pick him to cross.",
}
_CAUSES = ("foul", "dive", "offside", "card", "injury", "penalty", "save", "corner", "goal", "half_time")
_VERBS = {
    Action.STEP: "Step",
    Action.JUMP: "Jump",
    Action.CARRY: "Carry the ball",
    Action.SHORT_PASS: "Pass",
    Action.LONG_PASS: "Long pass",
    Action.SHOOT: "Shoot",
    Action.HEADER: "Header",
}
_GOAL_DEPTH = 24
_HEADINGS = [rating.replace("_", " ") for rating in RATINGS]


class FootballControls(Controls):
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
        return sentence(game.comment(event, names), [*names, *_members(game)])

    @staticmethod
    def shows_chance(before: Matches, after: Matches) -> bool:
        return bool(after.state.rolls[0] != before.state.rolls[0] or after.state.done[0])

    def prompt(self) -> str:
        return " ".join([*(f"{line}." for line in self._causes()), self._task()])

    def _causes(self) -> list[str]:
        """What has led to a dead ball, until its first play is made."""
        causes, events = list[Mapping[str, Any]](), list(self.scene.events)
        if events and events[-1]["kind"] == "turn" and events[-1]["restart"]:
            events.pop()
        while events and events[-1]["kind"] != "turn" and ("origin" not in events[-1] or events[-1]["kind"] == "shot"):
            causes += [event] if (event := events.pop())["kind"] in _CAUSES else []
        return [self.comment(self.game, event, self.scene.names) for event in reversed(causes)]

    def _task(self) -> str:
        position, points, latest = self.position, self.position["points"], self.scene.events[-1:]
        if position["phase"] in _PROMPTS:
            left = substitutions_left(position, self.player)
            return _PROMPTS[position["phase"]].format(restart=restart_name(position["restart"]), left=left)
        if latest and latest[0]["kind"] == "turn" and latest[0]["restart"] in _OPENINGS:
            return _OPENINGS[latest[0]["restart"]].format(points=points_text(points))
        if self.matches.mask[0].sum() == 1:
            return "No play is left, so end the turn."
        if not points:
            kinds = [
                verb
                for verb, kind in (
                    ("shoot", Action.SHOOT),
                    ("try a header", Action.HEADER),
                    ("cross", Action.PICK),
                    ("pass for free", Action.SHORT_PASS),
                )
                if self._may(kind)
            ]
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
        """Each side's slots, in order, and then its bench."""
        position, teams = self.position, []
        for player, squad in enumerate(self.game.squads):
            members = [squad.members[index] for index in self.matches.state.members[0, player, :SLOTS]]
            rows = [
                _row(shirt(slot), member, "off" if point is None else "booked" * (slot in position["yellow"][player]))
                for slot, (member, point) in enumerate(zip(members, position["pieces"][player], strict=True))
            ]
            rows += [_row("", self._member(player, name), "bench") for name in position["benches"][player] if name]
            teams.append(Team(_HEADINGS, rows))
        return teams

    def _may(self, *kinds: Action) -> bool:
        return any(self.matches.mask[0, span(kind)].any() for kind in kinds)

    def _member(self, player: int, name: str) -> Member:
        squad = self.game.squads[player]
        return squad.members[squad.index(name, "the bench")]

    def _choice(self, action: int, note: Mapping[str, Any]) -> Choice:
        game, state, phase, kind = self.game, self.matches.state, self.position["phase"], Action(KIND[action])
        origin, target = game.path(state, 0, action)
        words, cost = sentence(game.describe(state, 0, action), _members(game)), game.cost(state, 0, action)
        paid = {
            "source": origin,
            "target": target,
            "badge": str(cost or "free"),
            "cost": points_text(cost) if cost else "free",
        }
        final = paid | {"badge": "", "cost": "all points"}
        how: dict[str, Any]
        match kind:
            case Action.END:
                idle = phase != "play" or not (
                    self.position["points"] or self._may(Action.SHOOT, Action.HEADER, Action.PICK)
                )
                ending = "End turn and duel" if all(self.on_ball) else "End turn"
                how = {"label": ending if phase == "play" else "Play on", "button": True, "leading": idle}
            case Action.SHOOT | Action.HEADER:
                how = final | {"label": _VERBS[kind], "target": "goal", "button": True}
            case Action.PICK if phase == "taker":
                how = {"label": words, "target": origin}
            case Action.PICK if phase == "play":
                how = final | {"label": "Cross", "badge": "cross"}
            case Action.PICK:
                how = paid | {"label": "Goal kick"}
            case Action.CORNER:
                how = {"label": f"Corner from {target}", "target": target, "badge": "corner", "button": True}
            case Action.SUBSTITUTE:
                member = self._member(self.player, self.position["benches"][self.player][BENCH_PLACE[action]])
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
        """What each play would lead to before any die is rolled, found by playing it in a copy of the public state."""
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
    for event in events:
        match event["kind"]:
            case "offside":
                return {"note": "offside", "risky": True}
            case "foul":
                return {"note": "a red card", "risky": True}
            case "duel" | "tie":
                return {"note": "a heading duel"}
            case "shot":
                chance = float(goal_chance(event["total"], event["save"], event["die"] > 0))
                how = "cross" if event is not events[0] else "header" if event["attempt"] == Attempt.HEADER else "shoot"
                badge = f"{how} {chance:.0%}"
                return {"note": f"{chance:.0%} to score", "badge": badge, "risky": chance == 0}
    return {"note": "a duel follows"} if contested else {}


def _members(game: Any) -> list[str]:
    return [member.name for squad in game.squads for member in squad.members]


def _row(mark: str, member: Member, status: str) -> TeamRow:
    return TeamRow(mark, member.name, [getattr(member, rating) for rating in RATINGS], status)


def _strengths(member: Member) -> str:
    shown = ("save", "distribution") if member.is_keeper else ("shot", "tackle", "header")
    return ", ".join(f"{rating} {getattr(member, rating)}" for rating in shown)


CONTROLS = FootballControls
