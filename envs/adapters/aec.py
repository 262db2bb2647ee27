"""PettingZoo's turn-based (AEC) environment.

It plays a batch of one match. A step takes microseconds, so the usual path avoids properties and batched checks.
"""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ..core.arrays import Array, Floats
from ..core.chance import as_seeds, next_seeds
from ..core.checks import InputError, flag, one_of
from ..core.events import Event, events_of
from ..core.game import Game
from ..core.matches import Matches, as_actions
from ..games import make_game
from .options import FixedOptions, Observer, Referee, start_options
from .screen import METADATA, Screen

PLAYERS = ("player_0", "player_1")
_ONLY_ROW = np.zeros(1, np.intp)
_NO_RESET = "call reset() before using the environment"
_INTEGERS, _INT8 = (np.int64, int), np.dtype(np.int8)


class TurnBasedEnv(FixedOptions, AECEnv[str, dict[str, Array], Any]):  # type: ignore[misc]
    """One match between `player_0` and `player_1`. Keywords that are not named here are the game's rule options."""

    _over: bool
    _mover: str  # Unlike `agent_selection`, this stays as it is while the agents leave a finished match.

    def __init__(
        self,
        game: str | Game[Any],
        *,
        render_mode: str | None = None,
        reward: str = "win",
        illegal: str = "raise",
        events: bool = False,
        backend: str = "numpy",
        observation: str = "flat",
        **rules: Any,
    ) -> None:
        super().__init__()
        self.game = make_game(game, **rules).on(backend)
        self.metadata = METADATA | {"name": self.game.version, "is_parallelizable": False}
        self.render_mode = render_mode
        self.possible_agents = list(PLAYERS)
        self.action_spaces = {player: spaces.Discrete(self.game.action_count) for player in PLAYERS}
        observer = Observer(self.game, observation, mask_in_observation=True)
        self.observation_spaces = {player: observer.space() for player in PLAYERS}
        self.state_space, self._encode = observer.box(), observer.form.encode
        self._screen = Screen(render_mode, self.metadata)
        self._referee = Referee(reward, illegal)
        self._events_in_infos = flag("events", events)
        self._needs_events = self._events_in_infos or self._screen.renders
        self._match: Matches | None = None
        self._unread: list[Floats] = []  # The mover's observation, if the step made it and nobody has taken it yet.
        self._fix(
            self.game, render_mode=render_mode, reward=reward, illegal=illegal, events=events, observation=observation
        )

    @property
    def match(self) -> Matches:
        """Return the batch of one match, or raise a RuntimeError before the first reset."""
        if self._match is None:
            raise RuntimeError(_NO_RESET)
        return self._match

    def last(self, observe: bool = True) -> Any:
        """Return the selected agent's observation, reward since its last step, termination, truncation and info."""
        if self._match is None:
            raise RuntimeError(_NO_RESET)
        agent = self.agent_selection
        seen = self.observe(agent) if observe else None
        return (
            seen,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        """Iterate over the selected agent's name until both agents have left."""
        if self._match is None:
            raise RuntimeError(_NO_RESET)
        return super().agent_iter(max_iter)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """Return the agent's space of observations with their masks."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """Return the agent's space of actions."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Begin a match. Without a seed, one is derived from the last match's."""
        seeds = next_seeds(self._match.state.seed) if seed is None and self._match else as_seeds(seed)
        self._match = Matches(self.game, seeds, start_options(self.game, options))
        self._unread.clear()
        self._paid = int(self._match.cumulative_reward(self._referee.reward)[0])  # as player 0 counts it
        self._score = self._match.state.score.tobytes()
        self.agents = list(PLAYERS)
        self._cumulative_rewards = dict.fromkeys(PLAYERS, 0.0)
        self.truncations = dict.fromkeys(PLAYERS, False)
        self._publish(self._match, [])
        if self._screen.renders:
            self._screen.begin(self._match, _ONLY_ROW)

    def observe(self, agent: str) -> dict[str, Array]:
        """Return the agent's observation and int8 mask, in new arrays. The waiting agent's mask is all zeros."""
        if (match := self._match) is None:
            raise RuntimeError(_NO_RESET)
        if agent == self._mover:
            seen = self._unread.pop() if self._unread else match.observe()
            return {"observation": self._encode(seen)[0], "action_mask": match.mask[0].astype(_INT8)}
        seat = np.array([PLAYERS.index(one_of("the agent", agent, PLAYERS))], np.int8)
        seen = self._encode(match.observe(seat))[0]
        return {"observation": seen, "action_mask": np.zeros(self.game.action_count, np.int8)}

    def state(self) -> Array:
        """Return all that is public, as player_0 observes it. It holds nothing that is hidden from the players."""
        return self.observe(PLAYERS[0])["observation"]

    def step(self, action: Any) -> None:
        """Play the selected agent's action. When the match is over, each agent leaves by stepping with None."""
        if (match := self._match) is None:
            raise RuntimeError(_NO_RESET)
        if self._over:
            if not self.agents:
                raise RuntimeError("the match is over: call reset()")
            self._was_dead_step(action)
            return
        events: list[Event] = []
        is_legal_integer = (
            type(action) in _INTEGERS and 0 <= action < self.game.action_count and match.mask.item(action)
        )
        self._unread.clear()
        if is_legal_integer and not self._needs_events:  # The usual case needs none of the batched checks.
            if (seen := match.play_one(action)) is not None:
                self._unread.append(seen)
        else:
            actions = as_actions(action, self.game, 1)
            self._referee.judge(match, actions)
            match.play(actions, events if self._needs_events else None)

        self._cumulative_rewards[self.agent_selection] = 0.0
        self._publish(match, events)
        if self._over or match.state.score.tobytes() != self._score:  # Only goals and endings pay.
            earned = match.cumulative_reward(self._referee.reward).item()
            self.rewards = {"player_0": float(earned - self._paid), "player_1": float(self._paid - earned)}
            self._paid, self._score = earned, match.state.score.tobytes()
            self._accumulate_rewards()
        if self._screen.renders:
            self._screen.follow(match, _ONLY_ROW, events)

    def _publish(self, match: Matches, events: list[Event]) -> None:
        """Set the attributes that PettingZoo reads after a reset or a step, with rewards of zero."""
        over, mover = match.state.done.item(), PLAYERS[match.state.to_move.item()]
        fields = self.__dict__  # Going through FixedOptions.__setattr__ would take longer than the step itself.
        fields["_over"], fields["agent_selection"], fields["_mover"] = over, mover, mover
        fields["terminations"] = {"player_0": over, "player_1": over}
        fields["rewards"] = {"player_0": 0.0, "player_1": 0.0}
        fields["infos"] = {"player_0": {}, "player_1": {}}
        if self._events_in_infos or over:
            for info in self.infos.values():
                if self._events_in_infos:
                    info["events"] = [event | {"text": self.game.comment(event)} for event in events_of(events, 0)]
                if match.forfeited[0]:
                    info["forfeit"] = self.agent_selection

    def position(self) -> dict[str, Any]:
        """Return the public state as JSON-ready data, which `reset(options={"position": ...})` takes back."""
        return self.game.position(self.match.state, 0)

    def describe(self, action: int) -> str:
        """Return a legal action in words. An illegal one is an InputError."""
        actions = as_actions(action, self.game, 1)
        if not self.match.mask[0, actions[0]]:
            raise InputError(self.match.objection(0, action))
        return self.game.describe(self.match.state, 0, int(actions[0]))

    def render(self) -> Any:
        """Render the match in the environment's `render_mode`."""
        return self._screen.render(self.match)

    def close(self) -> None:
        """Close the window, if one is open."""
        self._screen.close()
