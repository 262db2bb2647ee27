"""A match that is open on the page: its moves so far, who decides, and what may be told of it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...agents.base import Agent
from ...agents.forfeits import decide
from ...envs.core.chance import as_seeds, random_bits
from ...envs.core.checks import InputError
from ...envs.core.events import Event, events_of
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.scene import HEIGHT, WIDTH
from ...envs.core.svg import printable
from ...envs.records import Record, Step, replay
from ..film import scene_at
from .controls import Controls, controls_for, sentence

MAX_NAME = 40
COMMENTARY_LINES = 100
HINTED_CHOICES = 5

_ROW = np.zeros(1, np.intp)


class Conflict(Exception):
    """The request is well formed, but does not fit the match as it stands."""


@dataclass(frozen=True)
class Line:
    """Of commentary."""

    move: int
    player: int
    text: str
    notable: bool


class OpenMatch:
    """`steps[n]` is the match after n moves. A seat without an agent is a person's.

    The agents' chance comes from `agent_seed` and a hint's from the move's number, so neither says a word of `seed`.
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
        self.game, self.agents = game, agents
        first, second = (printable(name[:MAX_NAME]) for name in names)
        self.names = first, second
        self.stopped = False  # before its end
        self.advisers: dict[str, Agent] = {}
        self._seed, self._start, self._agent_key = seed, start or {}, as_seeds(agent_seed)
        self._bottom = int(agents[0] is not None and agents[1] is None)
        self._controls = controls_for(game)
        self._forfeit: str | None = None
        self._lines: list[Line] = []
        self.steps: list[Step] = []
        matches = Matches(game, as_seeds(seed), start)
        self._add(Step(0, None, None, "", game.opening(matches.state, 0), matches))

    @classmethod
    def of_record(cls, record: Record) -> "OpenMatch":
        """To step through. It cannot be played on, since its seed is known."""
        match = cls(record.game, record.seed, record.players, start=record.start)
        for step in list(replay(record))[1:]:
            match._add(step)
        match.stopped, match._forfeit = record.result is None, record.forfeit
        return match

    @property
    def moves(self) -> int:
        return len(self.steps) - 1

    @property
    def is_on(self) -> bool:
        return not self.stopped and not self.steps[-1].matches.state.done[0]

    def play(self, move: int, action: int) -> None:
        """A person's action. `move` is how many moves they have seen, so a stale or doubled request is told apart."""
        matches, agent = self._due(move)
        if agent is not None:
            raise Conflict(f"it is {self.names[matches.state.to_move[0]]}'s turn, not yours")
        if not 0 <= action < self.game.action_count or not matches.mask[0, action]:
            raise InputError(matches.objection(0, action))
        self._play(action)

    def advance(self, move: int) -> None:
        """Let the agent whose turn it is decide once. If it fails, it forfeits."""
        matches, agent = self._due(move)
        if agent is None:
            raise Conflict("it is a person's turn, not an agent's")
        actions, faults = decide(agent, matches.observe(), matches.mask.copy(), random_bits(self._agent_key, move))
        if not faults:
            self._play(int(actions[0]))
            return
        self._forfeit, after = faults[0], matches.take(_ROW)
        after.forfeit(_ROW)
        self._add(Step(move, int(matches.state.to_move[0]), None, f"forfeit: {self._forfeit}", [], after))

    def stop(self, move: int) -> None:
        """End the match where it stands, which frees its record."""
        self._due(move)
        self.stopped = True

    def record(self) -> Record:
        if self.is_on:
            raise Conflict("a record holds the seed, which tells the coming cards and dice: end the match first")
        state = self.steps[-1].matches.state
        return Record(
            game=self.game,
            seed=self._seed,
            start=self._start,
            players=self.names,
            actions=tuple(step.action for step in self.steps if step.action is not None),
            score=(int(state.score[0, 0]), int(state.score[0, 1])),
            result=int(state.result[0]) if state.done[0] else None,
            forfeit=self._forfeit,
        )

    def view(self, move: int) -> dict[str, Any]:
        """All that the page shows of the match after so many moves."""
        controls = self._controls_at(move)
        state, latest = controls.matches.state, move == self.moves
        player = int(state.to_move[0])
        awaits = ("agent" if self.agents[player] else "person") if latest and self.is_on else None
        lines = [line for line in self._lines if line.move <= move][-COMMENTARY_LINES:]
        return {
            "game": self.game.name,
            "names": self.names,
            "people": [agent is None for agent in self.agents],
            "move": move,
            "moves": self.moves,
            "on": self.is_on,
            "awaits": awaits,
            "to_move": None if state.done[0] else player,
            "heading": self._heading(move, awaits),
            "prompt": controls.prompt() if awaits == "person" else "",
            "picture": self.game.picture(state, 0, controls.scene),
            "size": (WIDTH, HEIGHT),
            "spots": controls.spots(),
            "choices": controls.choices() if awaits == "person" else [],
            "suggested": controls.suggested(),
            "teams": controls.teams(),
            "lines": lines,
        }

    def hint(self, move: int, agent: Agent) -> dict[str, Any]:
        """The agent's view of the choices after so many moves, the best first."""
        controls = self._controls_at(move)
        matches = controls.matches
        if matches.state.done[0]:
            raise Conflict("there is nothing left to decide")
        values = agent.weigh(matches.observe(), matches.mask.copy(), random_bits(as_seeds(0), move))[0]
        weighed = [choice for choice in controls.choices() if np.isfinite(values[choice.action])]
        weighed.sort(key=lambda choice: -values[choice.action])
        best = weighed[: 1 if agent.view == "choice" else HINTED_CHOICES]
        rows = [{"action": each.action, "words": each.words, "value": float(values[each.action])} for each in best]
        return {"view": agent.view, "choices": rows}

    def _due(self, move: int) -> tuple[Matches, Agent | None]:
        if not self.is_on:
            raise Conflict("the match is over")
        if move != self.moves:
            raise Conflict(f"the request is for move {move}, but the match is at move {self.moves}")
        matches = self.steps[-1].matches
        return matches, self.agents[matches.state.to_move[0]]

    def _play(self, action: int) -> None:
        matches = self.steps[-1].matches.take(_ROW)
        player, words = int(matches.state.to_move[0]), self.game.describe(matches.state, 0, action)
        events: list[Event] = []
        matches.play(np.array([action]), events)
        self._add(Step(self.moves + 1, player, action, words, events_of(events, 0), matches))

    def _add(self, step: Step) -> None:
        self.steps.append(step)
        for event in step.events:
            comment = sentence(self._controls.comment(step.matches, event))
            named = re.sub(r"[Pp]layer_([01])", lambda player: self.names[int(player[1])], comment)
            self._lines.append(Line(self.moves, event["player"], named, event["kind"] in self._controls.notable))
        if step.player is not None and step.action is None:
            self._lines.append(Line(self.moves, step.player, sentence(printable(step.words)), True))

    def _controls_at(self, move: int) -> Controls:
        if not 0 <= move <= self.moves:
            raise Conflict(f"there is no move {move}: the match has had {self.moves}")
        scene = scene_at(self.steps, move, self.names, self._bottom)
        return self._controls(self.steps[move].matches, scene)

    def _heading(self, move: int, awaits: str | None) -> str:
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
            return f"{name} forfeits"
        score = "{}–{}".format(*state.score[0][:: result or 1])
        return f"{self.names[result < 0]} wins {score}" if result else f"A draw, {score}"
