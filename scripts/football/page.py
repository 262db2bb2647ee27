"""Football on the page: a piece is selected, and then where it or the ball should go.

Each point of the board is a spot with the point's name as its id. One more spot, "goal", is the target of a shot.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any, cast

import numpy as np

from ...envs.core.chance import as_seeds
from ...envs.core.events import Event, events_of
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.scene import Scene
from ...envs.core.svg import Picture
from ...envs.football.actions import BENCH_PLACE, KIND, SLOT, SLOTS, Action, span
from ...envs.football.board import Board
from ...envs.football.drawing import picture, shirt
from ...envs.football.game import Football
from ...envs.football.pitch_drawing import PitchDrawing
from ...envs.football.shots import Attempt, goal_chance
from ...envs.football.squad import RATINGS, Member, Skill
from ...envs.football.state import MAX_HALF_LENGTH, Restart
from ...envs.football.words import points_text, restart_name, substitutions_left
from ..page.controls import Choice, Controls, Play, Setting, Spot, Team, TeamRow, sentence

_PROMPTS = {  # By phase.
    "kick_off": "Kick-off: pick a lit striker, then the centre point.",
    "goal_kick": "Goal kick: pick the team-mate to kick to. Each line costs a point.",
    "taker": "Pick the piece that takes the {restart}.",
    "corner": "Pick the side to take the corner from: one of the two lit points.",
    "substitution": "Before the {restart} you may substitute ({left} left): pick a piece to take off, or play on.",
    "injury": "Pick your injured piece, and then who comes on.",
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
_BALL_PLAYS = (Action.CARRY, Action.SHORT_PASS, Action.LONG_PASS, Action.PICK)
_GOAL_DEPTH = 24  # The height of the goal's spot, in pixels.
_HEADINGS = [rating.replace("_", " ") for rating in RATINGS]


class FootballControls(Controls):
    """The controls of one moment in a Football match. `player` is the side to move."""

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
    end_label, takes_back = "End turn", True
    lineup_search = {"agent": "champion", "games": 200}  # noqa: RUF012
    quick_rules = {"half_length": 15}  # noqa: RUF012

    def __init__(self, matches: Matches, scene: Scene) -> None:
        super().__init__(matches, scene)
        assert isinstance(matches.game, Football)
        self.game, self.player = matches.game, self.position["to_move"]
        self.on_ball = [self.position["ball"] in side for side in self.position["pieces"]]

    @staticmethod
    def comment(after: Matches, event: Mapping[str, Any], names: tuple[str, str]) -> str:
        """Comment as the game does, and add the taker's die to a penalty, whose event has only the total."""
        game = cast(Football, after.game)
        words = sentence(game.comment(event, names), [*names, *_member_names(game)])
        if event["kind"] != "shot" or event["attempt"] != Attempt.PENALTY:
            return words
        bonus = _penalty_bonus(after, event["player"], event["slot"])
        sum_told = f"rolls {event['total'] - bonus}{bonus:+} = {event['total']}"
        return f": {sum_told} ".join(words.rsplit(f": {event['total']} ", 1))

    @staticmethod
    def shows_chance(before: Matches, after: Matches) -> bool:
        """Tell whether a die was rolled between the two moments, or the match ended."""
        return bool(after.state.rolls[0] != before.state.rolls[0] or after.state.done[0])

    @staticmethod
    def lineup_rule(game: Game[Any]) -> str | None:
        """Return "lineups", or None if the skills are random and so not known before the match."""
        return None if cast(Football, game).random_squads else "lineups"

    @staticmethod
    def suggest_lineup(
        game: Game[Any], player: int, progress: Callable[[float], None], **search: Any
    ) -> dict[str, Any]:
        """Run `advise_lineup` for a player, with the `agent` and the number of `games` in `search`."""
        from ...agents.football.analysis.lineup import advise_lineup  # This imports the arena.

        done = 0

        def count(games: int) -> None:
            nonlocal done
            done += games
            progress(done / search["games"])

        advice = advise_lineup(progress=count, **search, **game.swapped_options() if player else game.options())
        gain, low, high = (f"{100 * share:+.1f}" for share in (advice.gain, *advice.gain_ci95))
        words = (
            f"With {search['agent']} playing both sides, this eleven scored {advice.score:.0%} in {advice.games:,} new "
            f"matches. It gains {gain} points of a win's 100 on the one before (95% interval {low} to {high})."
        )
        return {"lineup": advice.lineup, "words": words if advice.gain else "No better eleven was found."}

    def clock(self) -> str:
        """Name the minute."""
        return f"Minute {self.position['minute']}"

    def cut_short(self) -> bool:
        """Tell whether a side has been left with too few pieces."""
        return any(event["kind"] == "abandoned" for event in self.scene.events)

    def news(self) -> str:
        """Tell what led to a dead ball, until its first play is made."""
        events = list(self.scene.events)
        if events and events[-1]["kind"] == "turn" and events[-1]["restart"]:
            events.pop()  # This is the roll for the restart itself.
        causes: list[Mapping[str, Any]] = []
        for event in takewhile(lambda event: event["kind"] not in _IN_PLAY, reversed(events)):
            is_penalty = event["kind"] == "shot" and event["attempt"] == Attempt.PENALTY
            if is_penalty or event["kind"] in _CAUSES:
                causes.insert(0, event)
            if event["kind"] == "shot":
                break
        return " ".join(f"{self.comment(self.matches, event, self.scene.names)}." for event in causes)

    def interlude(self, before: Matches, events: Sequence[Mapping[str, Any]]) -> Picture | None:
        """Draw the moment of a shot after which the pieces have lined up for a kick-off."""
        latest = {event["kind"]: event for event in events}
        if "shot" not in latest or not latest.keys() & {"goal", "half_time"} or self.position["over"]:
            return None
        shot, then = latest["shot"], self.game.position(before.state, 0)
        before_the_roll = self.scene.events[: -1 if "turn" in latest else None]
        then["ball"] = then["pieces"][shot["player"]][shot["slot"]] = self.game.board.name(shot["origin"])
        then |= {"score": self.position["score"], "to_move": shot["player"], "phase": "play", "points": 0}
        return picture(then, 0, None, self.game.rules, self.game.board, replace(self.scene, events=before_the_roll))

    def difference(self, played: Sequence[Play], better: Sequence[Play]) -> str:
        """Name the first of these in which the turns differ: a foul, the ball, unspent points, or a run."""
        last, best = played[-1], better[-1]
        if self.position["phase"] not in ("play", "kick_off", "goal_kick"):
            return f"Better: {best.choice.words}"
        if last.choice.risky:
            return f"Played into {last.choice.note}" if last.choice.scores is None else "Shot with no chance"
        ball, best_ball = _ball_after(played), _ball_after(better)
        if not self.on_ball[self.player] and _reaches_ball(better) and not _reaches_ball(played):
            return f"Missed {'a tackle' if any(self.on_ball) else 'the loose ball'} on {self.position['ball']}"
        if ball != best_ball:
            return f"Left the ball on {ball}, when {best_ball} was better"
        if last.choice.action == Action.END and last.before.position["points"] > best.before.position["points"]:
            return f"Left {points_text(last.before.position['points'])} unspent"
        ends = {play.choice.target for play in played}
        runs = [play.choice.target for play in better if play.choice.target not in {*ends, None, "goal"}]
        return f"Missed a run to {runs[-1]}" if runs else "Made more plays than were good"

    def prompt(self) -> str:
        """Say what the side to move is to decide, and how that is done."""
        position, points, latest = self.position, self.position["points"], self.scene.events[-1:]
        if position["phase"] in _PROMPTS:
            left = substitutions_left(position, self.player)
            task = _PROMPTS[position["phase"]].format(restart=restart_name(position["restart"]), left=left)
            is_penalty = (position["phase"], position["restart"]) == ("substitution", "penalty")
            return f"{task} The dice then settle the penalty at once." if is_penalty else task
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
        """Return a spot for each point, and one for the goal that the side to move attacks."""
        pitch, spots = (
            PitchDrawing(self.game.board, self.scene.bottom),
            point_spots(self.game.board, self.position, self.scene),
        )
        x, y = pitch.keeper_point(1 - self.player)
        behind = (pitch.down + _GOAL_DEPTH) / 2 * (1 if self.player != self.scene.bottom else -1)
        return [*spots, Spot("goal", (x, y + behind), (max(1.7 * pitch.across, 90), _GOAL_DEPTH), "The goal")]

    def choices_for(self, actions: Sequence[int]) -> list[Choice]:
        """Return a Choice for each of these legal actions, with its cost and what would follow it."""
        return [self._choice(*pair) for pair in zip(actions, self._notes(actions), strict=True)]

    def suggested(self) -> str | None:
        """Return the ball's point during open play."""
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
        for_all_points = paid | {"badge": "", "cost": "all points", "always": True}
        how: dict[str, Any]
        match kind:
            case Action.END:
                more_to_do = self.position["points"] or self._may(Action.SHOOT, Action.HEADER, Action.PICK)
                ending = "End turn and duel" if all(self.on_ball) else "End turn"
                how = {"label": ending if phase == "play" else "Play on", "button": "end", "leading": not more_to_do}
            case Action.SHOOT | Action.HEADER:
                how = for_all_points | {"label": _VERBS[kind], "target": "goal", "button": "shoot"}
            case Action.PICK if phase == "taker":
                how = {"label": words, "target": origin}
            case Action.PICK if phase == "play":
                how = for_all_points | {"label": "Cross", "badge": "cross"}
            case Action.PICK:
                how = paid | {"label": "Goal kick"}
            case Action.CORNER:
                how = {"label": f"Corner from {target}", "target": target, "badge": "corner"}
            case Action.SUBSTITUTE:
                member = self._member(self.player, SLOTS + BENCH_PLACE[action])
                leaving = self.position["pieces"][self.player][SLOT[action]]
                how = {
                    "label": f"Bring on {member.name}",
                    "source": leaving,
                    "target": leaving,
                }
                how["note"] = _strengths(member)
            case _:
                how = paid | {"label": _VERBS[kind]}
        return Choice(action=action, words=words, **how | dict(note))

    def _notes(self, actions: Sequence[int]) -> list[dict[str, Any]]:
        """Return for each action what it would lead to, found by playing it in a copy of the public state."""
        if (self.position["phase"], self.position["restart"]) == ("substitution", "penalty"):
            return [self._penalty_note() if action == Action.END else {} for action in actions]
        if self.position["phase"] not in ("play", "goal_kick") or not actions:
            return [{} for _ in actions]
        copies = self.game.rebuild(self.matches.observe().repeat(len(actions), axis=0), as_seeds(0, len(actions)))
        events: list[Event] = []
        self.game.step(copies, np.array(actions), events)
        return [
            {} if action == Action.END else _note(events_of(events, row), copies.locked[row] > self.position["locked"])
            for row, action in enumerate(actions)
        ]

    def _penalty_note(self) -> dict[str, Any]:
        """Return the fields of the Choice to substitute no more, which name the penalty if that is then taken."""
        events: list[Event] = []
        self.game.step(self.game.rebuild(self.matches.observe(), as_seeds(0)), np.array([Action.END]), events)
        shot = next((event for event in events_of(events, 0) if event["kind"] == "shot"), None)
        if shot is None:  # The other side may substitute first.
            return {}
        side = self.position["restarter"]
        totals = np.arange(1, 7) + _penalty_bonus(self.matches, side, shot["slot"])
        probability = goal_chance(totals, shot["save"], shot["die"] > 0).mean()
        label = "Take the penalty" if side == self.player else "Face the penalty"
        return {"label": label, "note": f"{probability:.0%} to score"}


def point_spots(board: Board, position: Mapping[str, Any], scene: Scene) -> list[Spot]:
    """Return a spot for each point of the board, with who stands there in `position`."""
    pitch, spots = PitchDrawing(board, scene.bottom), []
    for point in map(board.name, range(board.size)):
        pieces = [(player, side.index(point)) for player, side in enumerate(position["pieces"]) if point in side]
        there = [f"{position['lineups'][side][slot]} ({scene.names[side]}, {shirt(slot)})" for side, slot in pieces]
        there += ["the ball"] * (point == position["ball"])
        label = f"{point}: {' and '.join(there)}" if there else point
        spots.append(Spot(point, pitch.centre(point), (pitch.across, pitch.down), label, pieces=tuple(pieces)))
    return spots


def _penalty_bonus(matches: Matches, player: int, slot: int) -> int:
    """Return what the piece in a player's slot adds to its die at a penalty: its skill, less the distance's cost."""
    pitch, state = cast(Football, matches.game).pitch, matches.state
    return int(state.ratings[0, player ^ state.to_move[0], slot, Skill.PENALTY]) - int(pitch.shot_loss[pitch.spot])


def _reaches_ball(turn: Sequence[Play]) -> bool:
    return any(choice.target == before.position["ball"] for choice, before in turn)


def _ball_after(turn: Sequence[Play]) -> str:
    """Return the point where a turn leaves the ball, or from which it shoots."""
    choice, before = turn[-1]
    return str(choice.target if KIND[choice.action] in _BALL_PLAYS else before.position["ball"])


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
                return {
                    "note": f"{probability:.0%} to score",
                    "badge": badge,
                    "risky": probability == 0,
                    "scores": probability,
                }
    return {"note": "a duel follows"} if contested else {}


def _member_names(game: Any) -> list[str]:
    return [member.name for squad in game.squads for member in squad.members]


def _row(mark: str, member: Member, status: str) -> TeamRow:
    return TeamRow(mark, member.name, [getattr(member, rating) for rating in RATINGS], member.role, status)


def _strengths(member: Member) -> str:
    """List the skills that matter most in the choice of a substitute."""
    shown = ("save", "distribution") if member.is_keeper else ("shot", "tackle", "header")
    return ", ".join(f"{skill} {getattr(member, skill)}" for skill in shown)


CONTROLS = FootballControls
