"""PettingZoo's turn-based environment."""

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
from .options import FixedOptions
from .referee import Referee, observation_box, start_options
from .screen import METADATA, Screen

PLAYERS = ("player_0", "player_1")
_ONLY = np.zeros(1, np.intp)
_NO_RESET = "call reset() before using the environment"
_INTEGERS, _INT8 = (np.int64, int), np.dtype(np.int8)


class TurnBasedEnv(FixedOptions, AECEnv[str, dict[str, Array], Any]):  # type: ignore[misc]
    """One match between `player_0` and `player_1`. Keywords that are not named here are the game's rule options."""

    def __init__(
        self,
        game: str | Game[Any],
        *,
        render_mode: str | None = None,
        reward: str = "win",
        illegal: str = "raise",
        events: bool = False,
        backend: str = "numpy",
        **rules: Any,
    ) -> None:
        super().__init__()
        self.game = make_game(game, **rules).on(backend)
        self.metadata = METADATA | {"name": self.game.version, "is_parallelizable": False}
        self.render_mode = render_mode
        self.possible_agents = list(PLAYERS)
        self.action_spaces = {player: spaces.Discrete(self.game.action_count) for player in PLAYERS}
        self.observation_spaces = {
            player: spaces.Dict(
                observation=observation_box(self.game),
                action_mask=spaces.Box(0, 1, (self.game.action_count,), np.int8),
            )
            for player in PLAYERS
        }
        self._screen = Screen(render_mode, self.metadata)
        self._referee = Referee(reward, illegal)
        self._tell = flag("events", events)
        self._listening = self._tell or self._screen.renders
        self._match: Matches | None = None
        self._unread: Floats | None = None  # the mover's observation, if the step gave it and nobody has had it yet
        self._fix(self.game, render_mode=render_mode, reward=reward, illegal=illegal, events=events)

    @property
    def match(self) -> Matches:
        if self._match is None:
            raise RuntimeError(_NO_RESET)
        return self._match

    def last(self, observe: bool = True) -> Any:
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
        self.match  # noqa: B018  # says what is wrong if there has been no reset
        return super().agent_iter(max_iter)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        seeds = next_seeds(self._match.state.seed) if seed is None and self._match else as_seeds(seed)
        self._match = Matches(self.game, seeds, start_options(self.game, options))
        self._unread = None
        self._paid = int(self._match.cumulative_reward(self._referee.reward)[0])
        self._score = self._match.state.score.tobytes()
        self.agents = list(PLAYERS)
        self.rewards = dict.fromkeys(PLAYERS, 0.0)
        self._cumulative_rewards = dict.fromkeys(PLAYERS, 0.0)
        self.truncations = dict.fromkeys(PLAYERS, False)
        self._publish(self._match, [])
        if self._screen.renders:
            self._screen.begin(self._match, _ONLY)

    def observe(self, agent: str) -> dict[str, Array]:
        if (match := self._match) is None:
            raise RuntimeError(_NO_RESET)
        if agent == self._mover:
            seen, self._unread = match.observe() if self._unread is None else self._unread, None
            return {"observation": seen[0], "action_mask": match.mask[0].astype(_INT8)}
        seat = np.array([PLAYERS.index(one_of("the agent", agent, PLAYERS))], np.int8)
        return {"observation": match.observe(seat)[0], "action_mask": np.zeros(self.game.action_count, np.int8)}

    def step(self, action: Any) -> None:
        if (match := self._match) is None:
            raise RuntimeError(_NO_RESET)
        if self._over:
            if not self.agents:
                raise RuntimeError("the match is over: call reset()")
            self._was_dead_step(action)
            return
        events: list[Event] = []
        plain = type(action) in _INTEGERS and 0 <= action < self.game.action_count and match.mask.item(action)
        if plain and not self._listening:  # the usual case needs none of the batched checks
            self._unread = match.play_one(action)
        else:
            actions = as_actions(action, self.game, 1)
            self._referee.judge(match, actions)
            match.play(actions, events if self._listening else None)
            self._unread = None

        self._cumulative_rewards[self.agent_selection] = 0.0
        self._publish(match, events)
        if self._over or match.state.score.tobytes() != self._score:  # nothing else pays
            earned = match.cumulative_reward(self._referee.reward).item()
            self.rewards = {"player_0": float(earned - self._paid), "player_1": float(self._paid - earned)}
            self._paid, self._score = earned, match.state.score.tobytes()
            self._accumulate_rewards()
        else:
            self.rewards = {"player_0": 0.0, "player_1": 0.0}
        if self._screen.renders:
            self._screen.follow(match, _ONLY, events)

    def _publish(self, match: Matches, events: list[Event]) -> None:
        over = self._over = match.state.done.item()
        self.agent_selection = self._mover = PLAYERS[match.state.to_move.item()]
        self.terminations = {"player_0": over, "player_1": over}
        self.infos: dict[str, dict[str, Any]] = {"player_0": {}, "player_1": {}}
        if self._tell or over:
            for info in self.infos.values():
                if self._tell:
                    info["events"] = [event | {"text": self.game.comment(event)} for event in events_of(events, 0)]
                if match.forfeited[0]:
                    info["forfeit"] = self.agent_selection

    def position(self) -> dict[str, Any]:
        """The public state as JSON-ready data, which `reset(options={"position": ...})` takes back."""
        return self.game.position(self.match.state, 0)

    def describe(self, action: int) -> str:
        """A legal action in words."""
        actions = as_actions(action, self.game, 1)
        if not self.match.mask[0, actions[0]]:
            raise InputError(self.match.objection(0, action))
        return self.game.describe(self.match.state, 0, int(actions[0]))

    def render(self) -> Any:
        return self._screen.render(self.match)

    def close(self) -> None:
        self._screen.close()
