"""A match that is open on the page: its moves so far, who decides, its commentary, and what may be told of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from threading import Lock
from typing import Any

import numpy as np

from ...agents.core.agent import Agent
from ...agents.storage.digests import Source
from ...envs.core.chance import as_seeds, random_bits
from ...envs.core.checks import InputError
from ...envs.core.events import Event, events_of
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.scene import HEIGHT, WIDTH
from ...envs.core.seat import Decisions, Seat
from ...envs.core.svg import printable
from ...envs.records import Record, Step, replay
from ..film import scene_at
from .coach import Reviewer
from .controls import Controls, controls_for, sentence
from .shelf import Stored

MAX_NAME = 40  # The most characters that are shown of a side's name.
_LEAD_IN = 4  # So many characters are kept before the place where two long names begin to differ.
_ROW = np.zeros(1, np.intp)  # The rows of a batch of one.


class Conflict(Exception):
    """The request is well formed, but does not fit the match as it stands."""


@dataclass(frozen=True)
class Line:
    """A line of commentary, on something that `player` did in the move with this number."""

    move: int
    player: int
    text: str
    notable: bool
    goal: str  # If the line tells of a goal, this is the score after it.


class OpenMatch:
    """One match. A *move* is one action, and `steps[n]` is the match after n moves.

    A side whose entry in `agents` is None is a person's. The agents' random bits come from `agent_seed`, so that they
    tell nothing of `seed`, which decides the cards and dice. `start` holds the options of an env's `reset`.

    The methods that change the match take `move` and `taken_back`: how many moves and take-backs the sender has seen.
    They raise Conflict if those are not the match's own, so a stale or doubled request does nothing.
    """

    def __init__(
        self,
        game: Game[Any],
        seed: int,
        names: Sequence[str],
        agents: Sequence[Agent | None] = (None, None),
        agent_seed: int = 0,
        start: Mapping[str, Any] | None = None,
    ) -> None:
        self.game, self.agents, self.names = game, agents, _told_apart(names)
        self.agent_names: Sequence[str | None] = None, None
        self.sources: Sequence[Source | None] = None, None  # What the agents are made of.
        self.changed_by = ""  # The browser window that made the last change.
        self.stopped = False  # It was ended before full time.
        self.taken_back = 0
        self.thinking = Lock()  # Held while an agent decides or a review goes on. Other requests need not wait.
        self._players = self.names if names[0] == names[1] else (names[0], names[1])  # Uncut, for the record.
        self._seed, self._start, self._agent_seed = seed, start or {}, agent_seed
        self._bottom = int(agents[0] is not None and agents[1] is None)  # A lone person plays upwards.
        self._controls = controls_for(game)
        self._seats = [None if agent is None else Seat(agent) for agent in agents]
        self._shown = [0, 0]  # For each player, the number of steps that its seat has been shown.
        self._forfeit: str | None = None
        self._lines: list[Line] = []
        self.steps: list[Step] = []
        matches = Matches(game, as_seeds(seed), start)
        self._add(Step(0, None, None, "", game.opening(matches.state, 0), matches))

    @classmethod
    def of_record(
        cls, record: Record, agents: Sequence[Agent | None] = (None, None), agent_seed: int = 0, goes_on: bool = False
    ) -> "OpenMatch":
        """Play a record again. Unless it `goes_on`, an unfinished match is stopped where the record ends.

        A record tells the seed, so only a match whose record never left the server may go on.
        """
        match = cls(record.game, record.seed, record.players, agents, agent_seed, record.start)
        for step in list(replay(record))[1:]:
            match._add(step)
        match.stopped, match._forfeit = record.result is None and not goes_on, record.forfeit
        return match

    @property
    def moves(self) -> int:
        """The number of moves so far."""
        return len(self.steps) - 1

    @property
    def is_on(self) -> bool:
        """Whether the match can be played on."""
        return not self.stopped and not self.steps[-1].matches.state.done[0]

    def play(self, move: int, action: int, taken_back: int = 0) -> None:
        """Play a person's action. An illegal one is an InputError."""
        matches, agent = self._due(move, taken_back)
        if agent is not None:
            raise Conflict(f"it is the turn of {self.names[matches.state.to_move[0]]}, not yours")
        if not 0 <= action < self.game.action_count or not matches.mask[0, action]:
            raise InputError(matches.objection(0, action))
        self._play(action)

    def question(self, move: int, taken_back: int = 0) -> Callable[[], Decisions]:
        """Return a function that asks the agent whose turn it is. `advance` then plays its answer."""
        matches, _ = self._due(move, taken_back)
        player = int(matches.state.to_move[0])
        if (seat := self._seats[player]) is None:
            raise Conflict("it is a person's turn, not an agent's")
        if not 0 < self._shown[player] <= move:  # The server is new, or the agent has seen more than has been played.
            seat.forget(_ROW)
            self._shown[player] = 0
        # An agent with a memory first sees those of its earlier decisions that it does not remember, unless
        # that would cost money. One that keeps only a plan needs none from before the other player's last move.
        capabilities, first = seat.player.capabilities, move
        while capabilities.remembers and not capabilities.metered and first > self._shown[player]:
            if capabilities.plans and self.steps[first - 1].matches.state.to_move[0] != player:
                break
            first -= 1
        positions = [(number, self.steps[number].matches) for number in range(first, move + 1)]
        self._shown[player] = move + 1

        def ask() -> Decisions:
            for number, position in positions:
                if position.state.to_move[0] == player:
                    keys = random_bits(as_seeds(self._agent_seed), number)
                    answer = seat.decide(position.observe(), position.mask.copy(), keys, _ROW)
            return answer

        return ask

    def advance(self, move: int, answer: Decisions, taken_back: int = 0) -> None:
        """Play an agent's answer. If it has failed, it forfeits."""
        (matches, _), (actions, forfeits) = self._due(move, taken_back), answer
        if not forfeits:
            self._play(int(actions[0]))
            return
        self._forfeit, after = str(forfeits[0]), matches.take(_ROW)
        after.forfeit(_ROW)
        self._add(Step(move, int(matches.state.to_move[0]), None, f"forfeit: {self._forfeit}", [], after))

    def take_back(self, move: int, taken_back: int = 0) -> None:
        """Undo a person's latest play and all that followed it, unless a card or a die has been shown since."""
        self._due(move, taken_back)
        if (kept := self._before_a_persons_play()) is None:
            raise Conflict("a play can be taken back only until a card or a die has been shown")
        del self.steps[kept + 1 :]
        self._lines = [line for line in self._lines if line.move <= kept]
        self.taken_back += 1
        self._shown = [0, 0]

    def stop(self, move: int, taken_back: int = 0) -> None:
        """End the match where it stands, after which its record may be given out."""
        self._due(move, taken_back)
        self.stopped = True

    def remark(self, player: int, words: str) -> None:
        """Add a line about a player to the commentary."""
        self._lines.append(Line(self.moves, player, sentence(printable(words)), True, ""))

    def record(self) -> Record:
        """Return the match's record, or raise Conflict while the match is on."""
        if self.is_on:
            raise Conflict("a record holds the seed, which tells the coming cards and dice: end the match first")
        return self._record()

    @cached_property
    def reviewer(self) -> Reviewer:
        """The match's review, finished or not. Raises Conflict while the match is on."""
        if self.is_on:
            raise Conflict("a match is reviewed when it is over")
        return Reviewer(self._record(), self.names, self._bottom)

    def stored(self) -> Stored:
        """Return the match as its file holds it."""
        score = "{}–{}".format(*self.steps[-1].matches.state.score[0])
        return Stored(
            title=self._title(),
            standing=f"{score} · {self.controls_at(self.moves).clock()}"
            if self.is_on
            else self._heading(self.moves, None),
            on=self.is_on,
            agents=(self.agent_names[0], self.agent_names[1]),
            agent_seed=self._agent_seed,
            taken_back=self.taken_back,
            sources=(self.sources[0], self.sources[1]),
            changed_by=self.changed_by,
            record=self._record().to_json(),
        )

    def view(self, move: int) -> dict[str, Any]:
        """Return all that the page shows of the match after so many moves."""
        controls = self.controls_at(move)
        state, current = controls.matches.state, move == self.moves and self.is_on
        player = int(state.to_move[0])
        awaits = ("agent" if self.agents[player] else "person") if current else None
        return {
            "game": self.game.name,
            "title": self._title(),
            "names": self.names,
            "agents": self.agent_names,
            "people": [agent is None for agent in self.agents],
            "move": move,
            "moves": self.moves,
            "taken_back": self.taken_back,
            "changed_by": self.changed_by,
            "may_take_back": current and self._before_a_persons_play() is not None,
            "on": self.is_on,
            "awaits": awaits,
            "to_move": None if state.done[0] else player,
            "heading": self._heading(move, awaits),
            "prompt": controls.prompt() if awaits == "person" else "",
            "news": self._why_it_ended(move) or controls.news(),
            "interlude": controls.interlude(self.steps[move - 1].matches, self.steps[move].events) if move else None,
            "picture": self.game.picture(state, 0, controls.scene),
            "size": (WIDTH, HEIGHT),
            "spots": controls.spots(),
            "choices": controls.choices() if awaits == "person" else [],
            "suggested": controls.suggested(),
            "teams": controls.teams(),
            "lines": [line for line in self._lines if line.move <= move],
            "goals": [line for line in self._lines if line.goal],
        }

    def controls_at(self, move: int, to_decide: bool = False) -> Controls:
        """Return the controls after so many moves. With `to_decide`, a finished position is a Conflict."""
        if not 0 <= move <= self.moves:
            raise Conflict(f"there is no move {move}: the match has had {self.moves}")
        if to_decide and self.steps[move].matches.state.done[0]:
            raise Conflict("there is nothing left to decide")
        return self._controls(self.steps[move].matches, scene_at(self.steps, move, self.names, self._bottom))

    def _record(self) -> Record:
        state = self.steps[-1].matches.state
        return Record(
            game=self.game,
            seed=self._seed,
            start=self._start,
            players=self._players,
            actions=tuple(step.action for step in self.steps if step.action is not None),
            score=(int(state.score[0, 0]), int(state.score[0, 1])),
            result=int(state.result[0]) if state.done[0] else None,
            forfeit=self._forfeit,
        )

    def _due(self, move: int, taken_back: int) -> tuple[Matches, Agent | None]:
        """Check that a request fits the match, and return the position and the agent that is to move, if any."""
        if not self.is_on:
            raise Conflict("the match is over")
        if move != self.moves:
            raise Conflict(f"the request is for move {move}, but the match is at move {self.moves}")
        if taken_back != self.taken_back:
            raise Conflict("a play has been taken back since the request's view of the match")
        matches = self.steps[-1].matches
        return matches, self.agents[matches.state.to_move[0]]

    def _before_a_persons_play(self) -> int | None:
        """Count the moves before a person's latest. Return None if a card or a die has been shown since then."""
        for move in reversed(range(self.moves)):
            before = self.steps[move].matches
            if self._controls.shows_chance(before, self.steps[move + 1].matches):
                break
            if self.agents[before.state.to_move[0]] is None:
                return move
        return None

    def _play(self, action: int) -> None:
        matches = self.steps[-1].matches.take(_ROW)
        player, words = int(matches.state.to_move[0]), self.game.describe(matches.state, 0, action)
        events: list[Event] = []
        matches.play(np.array([action]), events)
        self._add(Step(self.moves + 1, player, action, words, events_of(events, 0), matches))

    def _add(self, step: Step) -> None:
        """Add a step to the match, and its events to the commentary."""
        self.steps.append(step)
        for event in step.events:
            goal = "{}–{}".format(*event["score"]) if event["kind"] == "goal" else ""
            text = self._controls.comment(step.matches, event, self.names)
            self._lines.append(Line(self.moves, event["player"], text, event["kind"] in self._controls.notable, goal))
        if step.player is not None and step.action is None:  # A forfeit has no event.
            self.remark(step.player, step.words)

    def _title(self) -> str:
        return f"{self.game.name.capitalize()}: {self.names[0]} against {self.names[1]}"

    def _why_it_ended(self, move: int) -> str:
        """Return the last line of commentary if the match has ended before full time, with this move."""
        ended_early = move == self.moves and (self._forfeit is not None or self.controls_at(move).cut_short())
        return self._lines[-1].text if ended_early else ""

    def _heading(self, move: int, awaits: str | None) -> str:
        """Say whose turn it is, or how the match ended. A player may be called You, so no verb depends on a name."""
        state = self.steps[move].matches.state
        name, result = self.names[state.to_move[0]], int(state.result[0])
        if awaits == "agent":
            return f"{name} is playing…"
        if awaits == "person":
            return "Your turn" if any(self.agents) else f"{name} to play"
        if move < self.moves:
            return f"Move {move} of {self.moves}"
        if self.stopped:
            return "Stopped at {}–{}".format(*state.score[0])
        if self._forfeit is not None:
            return f"{name} forfeited"
        if self.controls_at(move).cut_short():
            return f"Abandoned, and {self.names[result < 0]} won" if result else "Abandoned as a draw"
        score = "{}–{}".format(*state.score[0][:: result or 1])  # The winner's goals come first.
        return f"{self.names[result < 0]} won {score}" if result else f"A draw, {score}"


def _told_apart(names: Sequence[str]) -> tuple[str, str]:
    """Return two names that fit and differ. Long ones keep the part that differs, and equal ones get numbers."""
    first_difference = next((at for at, (one, other) in enumerate(zip_longest(*names)) if one != other), 0)
    first, second = (printable(_shortened(name, max(first_difference - _LEAD_IN, 0))) for name in names)
    return (first, second) if first != second else (f"{first[: MAX_NAME - 2]} 1", f"{second[: MAX_NAME - 2]} 2")


def _shortened(name: str, start: int) -> str:
    """Cut a name to MAX_NAME characters, keeping it from the index `start` on as far as there is room."""
    if len(name) <= MAX_NAME:
        return name
    rest = f"…{name[min(start, len(name) - MAX_NAME + 1) :]}" if start else name
    return rest if len(rest) <= MAX_NAME else f"{rest[: MAX_NAME - 1]}…"
