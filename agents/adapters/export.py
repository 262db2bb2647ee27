"""A trained policy as an ONNX graph."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from os.path import expanduser
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError
from ...envs.core.game import Game
from ...envs.games import GAMES, make_game, stored_class
from ..core.catalog import catalog_for
from ..core.random_play import random_decisions
from ..external.guards import Caught
from ..loading import is_built_in, load_agent, run_and_network
from ..policy.network import Inputs, LegalActions, Network
from ..policy.onnx_agent import ENV_KEY, OUTPUT, GraphAgent, from_extra
from ..policy.trained import Trained
from ..storage.agent_files import DESCRIPTION, FORMAT, VERSION
from ..storage.files import output_path, read_json, replacing

_OPSET = 18  # the oldest that torch writes, so that the most runtimes read it
_ILLEGAL = -1e9  # an illegal action's logit
_TOLERANCE = 1e-3  # in probability, between the graph and the network


def export(run: str, file: str | PathLike[str], game: str | Game[Any] | None = None) -> dict[str, list[Any]]:
    """Write the policy of `run`, named as for `load_agent`, to a new file. Gives the shapes of the graph's inputs."""
    path, game = output_path(file), make_game(game or _game_of(run))
    if path.suffix.lower() != ".onnx":
        raise InputError(f"end the file's name with .onnx, by which it is known as an agent, as in {path.stem}.onnx")
    if path.exists():
        raise InputError(f"{file} is already there, and export never overwrites anything")
    if not isinstance(agent := load_agent(run, game), Trained):
        raise InputError(f"only ppo and the run folders from `train` have a policy network to export, and not {run}")
    from_extra("onnxscript")

    policy = _Policy(agent.network).eval()
    example = {name: torch.zeros(3, *shape) for name, shape in policy.shapes.items()}
    example["masks"] = example["masks"] > 0
    batch = {name: {0: "N"} for name in example}
    with Caught() as caught, _quietly():
        program: Any = torch.onnx.export(
            policy,
            kwargs=example,
            dynamic_shapes=batch,
            output_names=[OUTPUT],
            opset_version=_OPSET,
            dynamo=True,
            verbose=False,
        )
    if caught.fault:
        cause = str(caught.fault.__cause__ or caught.fault).strip().partition("\n")[0]
        raise InputError(f"torch cannot export the network of {run}: {cause}") from caught.fault
    model = program.model_proto
    model.metadata_props.add(key=ENV_KEY, value=game.version)
    for node in model.graph.node:
        del node.metadata_props[:]  # torch notes its source lines there, with their paths on this machine
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_bytes(model.SerializeToString())
        _compare(agent, GraphAgent(game, 0, scratch), run)
    return {name: ["N", *shape] for name, shape in policy.shapes.items()}


class _Policy(nn.Module):
    """A network with fixed shapes: it scores all actions, and the illegal ones are masked afterwards."""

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
        count, width = masks.shape
        if self._state_features:
            state_features = self._state_features(observations)
        rows: Any = torch.arange(count)[:, None].expand(count, width).flatten()
        actions: Any = torch.arange(width).expand(count, width).flatten()
        per_action: Any = torch.zeros(count * width, 0) if action_features is None else action_features.flatten(0, 1)
        logits, _ = self.network.score(Inputs(LegalActions(actions, rows, rows[:0]), state_features, per_action))
        return torch.where(masks, logits.reshape(count, width), _ILLEGAL)


def _game_of(run: str) -> str:
    games = [game for game in GAMES if is_built_in(run, game)]
    if games:
        raise InputError(f"name the game too, as in `bordsport export {games[0]} {run} --onnx FILE`")
    path = Path(expanduser((run_and_network(run) or [run])[0]), DESCRIPTION)
    if not path.parent.is_dir():
        raise InputError(f"there is no run folder {run}")
    return stored_class(read_json(path, FORMAT, VERSION, ("env",))["env"], f"the agent in {run}").version


def _compare(agent: Trained, graph: GraphAgent, run: str) -> None:
    trial = random_decisions(agent.game, as_seeds(0, 2))
    shown = trial.observe(), trial.mask, trial.keys()
    if not np.allclose(graph.preferences(*shown), agent.preferences(*shown), rtol=0, atol=_TOLERANCE, equal_nan=True):
        raise InputError(f"the network of {run} plays otherwise as a graph, where it is shown the illegal actions too")


@contextmanager
def _quietly() -> Iterator[None]:
    """torch's exporter tells of its own affairs."""
    level = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(level)
