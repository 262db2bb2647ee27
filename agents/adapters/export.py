"""Writes a trained policy, ours or a Stable-Baselines3 (SB3) model's, as an ONNX graph that plays as an agent.

Shapes use N for matches and A for actions.
"""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from os.path import exists, expanduser
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.core.guards import Caught
from ...envs.games import GAMES, make_game, stored_class
from ..core.catalog import catalog_for
from ..core.names import is_built_in, parse_name
from ..core.random_play import random_decisions
from ..external.agent import ExternalAgent
from ..external.sb3 import ModelAgent, RecurrentAgent
from ..loading import load_agent
from ..policy.network import Inputs, LegalActions, Network
from ..policy.onnx_agent import ENV_KEY, OUTPUT, GraphAgent, import_onnx_package, legal_softmax
from ..policy.sb3_policy import NetworkPolicy
from ..policy.trained import Trained
from ..storage.agent_files import DESCRIPTION, FORMAT, VERSION
from ..storage.files import output_path, read_json, replacing

_OPSET = 18  # This is the oldest that torch writes, so the most runtimes can read it.
_ILLEGAL_LOGIT = -1e9
_TOLERANCE = 1e-3  # How far the graph's probabilities may be from the policy's.


def export(run: str, file: str | PathLike[str], game: str | Game[Any] | None = None) -> dict[str, list[Any]]:
    """Write the policy of `run` to a new .onnx file, and return the shapes of the graph's inputs by name.

    `run` is a run folder, an SB3 model's file or a built-in policy, named as for `load_agent`. Only a built-in one
    needs `game`. Raises an InputError, and writes nothing, unless the graph plays as the policy does.
    """
    path, game = output_path(file), make_game(game or _game_of(run))
    if path.suffix.lower() != ".onnx":
        raise InputError(f"end the file's name with .onnx, by which it is known as an agent, as in {path.stem}.onnx")
    if path.exists():
        raise InputError(f"{file} is already there, and export never overwrites anything")
    agent = _load_policy(run, game)
    import_onnx_package("onnxscript")

    module: _NetworkModule | _ModelModule
    if isinstance(agent, Trained):
        module = _NetworkModule(agent.network)
    else:
        module = (
            _NetworkModule(agent.policy.network) if isinstance(agent.policy, NetworkPolicy) else _ModelModule(agent)
        )
    model = _trace(module.eval(), run)
    model.metadata_props.add(key=ENV_KEY, value=game.version)
    for node in model.graph.node:
        del node.metadata_props[:]  # torch notes its source lines there, with their paths on this machine.
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_bytes(model.SerializeToString())
        _check_same_play(agent, GraphAgent(game, 0, scratch), run)
    return {name: ["N", *shape] for name, shape in module.shapes.items()}


class _NetworkModule(nn.Module):
    """One of our networks with fixed shapes: it scores every action, and then masks the illegal ones.

    `shapes` has each input's shape for one match. The graph takes observations if the game can make its state
    features in torch, and otherwise takes the features themselves.
    """

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network, game, features = network, network.game, network.features
        in_torch = catalog_for(game).torch_features
        self._state_features: Callable[[Tensor], Tensor] | None = resolve_name(in_torch) if in_torch else None
        self.shapes: dict[str, tuple[int, ...]] = {"observations": (game.layout.size,)}
        if not in_torch:
            self.shapes = {"state_features": (features.state_layout.size,)}
        if features.action_layout.size:
            self.shapes["action_features"] = game.action_count, features.action_layout.size
        self.shapes["masks"] = (game.action_count,)

    def forward(
        self, masks: Tensor, observations: Any = None, state_features: Any = None, action_features: Any = None
    ) -> Tensor:
        """Return the logits [N, A]."""
        count, action_count = masks.shape
        if self._state_features:
            state_features = self._state_features(observations)
        rows: Any = torch.arange(count)[:, None].expand(count, action_count).flatten()
        actions: Any = torch.arange(action_count).expand(count, action_count).flatten()
        per_action: Any = torch.zeros(rows.shape[0], 0) if action_features is None else action_features.flatten(0, 1)
        every_action = LegalActions(actions, rows, bounds=rows[:0])  # Scoring does not read the bounds.
        logits, _ = self.network.score(Inputs(every_action, state_features, per_action))
        return torch.where(masks, logits.reshape(count, action_count), _ILLEGAL_LOGIT)


class _ModelModule(nn.Module):
    """An SB3 policy that takes flat observations, and itself scales and normalises them as they were in training."""

    def __init__(self, agent: ModelAgent) -> None:
        super().__init__()
        if isinstance(agent, RecurrentAgent) or agent.form.low.ndim > 1:
            raise InputError("a graph has no memory and takes no planes, so give this model as its .zip file")
        self.policy, self._agent, size = agent.policy, agent, agent.game.layout.size
        self.shapes: dict[str, tuple[int, ...]] = {"observations": (size,), "masks": (agent.game.action_count,)}
        # Both remaining forms shift and scale each number, so what they make of 0 and 1 defines them.
        zero, one = (agent.form.encode(np.full((1, size), number, float)) for number in (0, 1))
        self._offset, self._scale = torch.tensor(zero).float(), torch.tensor(one - zero).float()

    def forward(self, observations: Tensor, masks: Tensor) -> Tensor:
        """Return the logits or Q-values [N, A]."""
        policy, encoded = self.policy, observations * self._scale + self._offset
        seen: Any = self._normalised(encoded, "")
        if self._agent.with_mask:
            parts = {"observation": encoded, "action_mask": masks.float()}
            seen = {key: self._normalised(part, key) for key, part in parts.items()}
        if hasattr(policy, "q_net"):
            scores = policy.q_net(seen)
        elif hasattr(policy, "quantile_net"):
            scores = policy.quantile_net(seen).mean(dim=1)
        else:  # SB3's distributions check their arguments, which cannot be traced, so this goes by the layers.
            features = policy.extract_features(seen)
            actors = features if policy.share_features_extractor else features[0]
            scores = policy.action_net(policy.mlp_extractor.forward_actor(actors))
        return torch.where(masks, scores, _ILLEGAL_LOGIT)

    def _normalised(self, part: Tensor, key: str) -> Tensor:
        normaliser = self._agent.normaliser
        if not normaliser or (running := normaliser.statistics.get(key)) is None:
            return part
        # VecNormalize works in float64, which matters where a number has hardly varied.
        scaled = (part.double() - torch.tensor(running.mean)) / torch.tensor(np.sqrt(running.var + normaliser.epsilon))
        return scaled.float().clamp(-normaliser.clip, normaliser.clip)


def _game_of(run: str) -> str:
    """Return the game that a run folder or an SB3 model plays."""
    if games := [game for game in GAMES if is_built_in(run, game)]:
        raise InputError(f"name the game too, as in `bordsport export {games[0]} {run} --onnx FILE`")
    if not (exists(expanduser(run)) or "@" in run or exists(expanduser(f"{run}.zip"))):
        raise InputError(f"there is no run folder {run}")
    name = parse_name(run, next(iter(GAMES)))
    if name.kind != "run":
        refusals = []
        for game in GAMES:
            try:
                return load_agent(run, game).game.version
            except InputError as error:
                refusals.append(str(error))
        raise InputError(f"{run} can play no game: {'; '.join(dict.fromkeys(refusals))}")
    path = Path(name.place, DESCRIPTION)
    return stored_class(read_json(path, FORMAT, VERSION, ("env",))["env"], f"the agent in {run}").version


def _load_policy(run: str, game: Game[Any]) -> Trained | ModelAgent:
    agent = load_agent(run, game)
    policy = agent.adapted if isinstance(agent, ExternalAgent) else agent
    if isinstance(policy, Trained | ModelAgent):
        return policy
    raise InputError(f"only ppo, runs from `train` and SB3 models have a policy network to export, and not {run}")


def _trace(module: _NetworkModule | _ModelModule, run: str) -> Any:
    """Return the module as an ONNX ModelProto that takes any number of matches."""
    example = {name: torch.zeros(3, *shape) for name, shape in module.shapes.items()}
    example["masks"] = example["masks"] > 0
    with Caught() as caught, _quietly():
        program: Any = torch.onnx.export(
            module,
            kwargs=example,
            dynamic_shapes={name: {0: "N"} for name in example},
            output_names=[OUTPUT],
            opset_version=_OPSET,
            dynamo=True,
            verbose=False,
        )
    if caught.fault:
        cause = str(caught.fault.__cause__ or caught.fault).strip().partition("\n")[0]
        raise InputError(f"torch cannot export the network of {run}: {cause}") from caught.fault
    return program.model_proto


def _check_same_play(agent: Trained | ModelAgent, graph: GraphAgent, run: str) -> None:
    """Compare the graph's probabilities with the agent's at every decision of two random matches."""
    trial = random_decisions(agent.game, as_seeds(0, 2))
    observations, masks, keys = trial.observe(), trial.mask, trial.keys()
    if isinstance(agent, Trained):
        expected = agent.preferences(observations, masks, keys)
    else:
        expected = legal_softmax(agent.action_scores(observations, masks).numpy(), masks)
    if not np.allclose(graph.preferences(observations, masks, keys), expected, rtol=0, atol=_TOLERANCE, equal_nan=True):
        raise InputError(f"the network of {run} plays otherwise as a graph, where it is shown the illegal actions too")


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence the logs and warnings of torch's exporter, which say nothing that a user could act on."""
    level = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(level)
