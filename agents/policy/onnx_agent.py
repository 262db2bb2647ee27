"""An ONNX graph as an agent. It runs in onnxruntime, and so runs no code of its maker's."""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ...envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError, short
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ..core.agent import NativeAgent

OUTPUT, ENV_KEY = "logits", "bordsport.env"  # the second is in a graph's metadata, if it says which game it plays
MAX_BYTES = 2**30
_AT_ONCE = 256  # matches, for a graph that takes any number
_TYPES = {"float": "float32", "double": "float64"}  # ONNX's names that are not numpy's


def from_extra(module: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(f'ONNX files need {module}: pip install "bordsport[onnx]"') from None


class GraphAgent(NativeAgent):
    """Plays the legal action with the highest logit."""

    preference_kind = "probability"

    def __init__(self, game: Game[Any], seed: int, path: Path) -> None:
        super().__init__(game, seed)
        self._path, self._session = path, _open(path)
        env = self._session.get_modelmeta().custom_metadata_map.get(ENV_KEY, game.version)
        if env != game.version:
            raise InputError(f"{path} plays {short(env)}, not {game.version}")
        self._inputs = self._session.get_inputs()
        wants_features = any(each.name.endswith("_features") for each in self._inputs)
        self._features = game.feature_maker() if wants_features else None
        self._batch = next((each.shape[0] for each in self._inputs if each.shape and _is_fixed(each.shape[0])), None)
        self._try_out()

    def weights(self) -> dict[str, Array]:
        return {"graph": np.frombuffer(self._path.read_bytes(), np.uint8)}

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        chosen: Ints = self._logits(observations, masks).argmax(axis=1)
        return chosen

    def preferences(self, observations: Floats, masks: Bools, keys: Keys) -> Array:
        logits = self._logits(observations, masks)
        odds = np.where(masks, np.exp(logits - np.nan_to_num(logits.max(axis=1, keepdims=True))), np.nan)
        shares: Array = odds / np.nansum(odds, axis=1, keepdims=True)
        return shares

    def _try_out(self) -> None:
        trial, name = Matches(self.game, as_seeds(0, 3)), self.game.name
        offered = self._offered(trial.observe(), trial.mask)
        for each in self._inputs:
            if each.name not in offered:
                names = "observations, masks, state_features and action_features"
                raise InputError(f"{self._path} has the input {short(each.name)}; a graph may take {names}")
            given = offered[each.name].shape[1:]
            pairs = zip(each.shape[1:], given, strict=False)
            if each.shape and (len(each.shape) != 1 + len(given) or any(_is_fixed(a) and a != b for a, b in pairs)):
                wanted, fitting = (", ".join(map(str, ("N", *shape))) for shape in (each.shape[1:], given))
                raise InputError(f"{self._path} takes {each.name} [{wanted}], but {name}'s are [{fitting}]")
        if OUTPUT not in (outputs := [each.name for each in self._session.get_outputs()]):
            raise InputError(f"{self._path} has no output named {OUTPUT}, only {short(outputs)}")
        if (self._batch or 1) > 64 * _AT_ONCE:
            raise InputError(f"{self._path} has a fixed batch of {self._batch:,}, and {64 * _AT_ONCE:,} is the most")
        self._logits(trial.observe(), trial.mask)

    def _offered(self, observations: Floats, masks: Bools) -> dict[str, Array]:
        offered: dict[str, Array] = {"observations": observations, "masks": masks}
        if self._features:
            made = self._features(observations, masks)
            per_action = np.zeros((*masks.shape, made.per_action.shape[1]), np.float32)
            per_action[made.rows, made.actions] = made.per_action
            offered |= {"state_features": made.state, "action_features": per_action}
        return offered

    def _logits(self, observations: Floats, masks: Bools) -> Array:
        """[N, A], with -inf for an illegal action and for no other."""
        logits, size = np.empty(masks.shape), self._batch or _AT_ONCE
        for start in range(0, len(masks), size):
            rows = np.arange(start, min(start + size, len(masks)))
            shown = np.resize(rows, self._batch) if self._batch else rows
            logits[rows] = self._run(self._offered(observations[shown], masks[shown]))[: len(rows)]
        if np.isnan(logits[masks]).any():
            raise InputError(f"{self._path} gives NaN as the logit of a legal action")
        return np.where(masks, np.nan_to_num(logits), -np.inf)

    def _run(self, offered: dict[str, Array]) -> Array:
        try:
            feed = {each.name: offered[each.name].astype(_dtype(each.type), copy=False) for each in self._inputs}
            logits = np.asarray(self._session.run([OUTPUT], feed)[0], float)
        except Exception as error:  # onnxruntime's have no base class of their own
            raise InputError(f"{self._path} fails on {self.game.name}'s inputs: {_one_line(error)}") from None
        if logits.shape != offered["masks"].shape:
            raise InputError(
                f"{self._path} gives {OUTPUT} {list(logits.shape)} for {len(offered['masks'])} matches, "
                f"but {self.game.name}'s are [N, {self.game.action_count}]"
            )
        return logits


def _open(path: Path) -> Any:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES:,} bytes, which is the most for an ONNX file")
    runtime = from_extra("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4  # `--jobs` shares out the cores; errors are raised
    try:
        return runtime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise InputError(f"{path} is no ONNX graph that onnxruntime can run: {_one_line(error)}") from None


def _is_fixed(length: Any) -> bool:
    return isinstance(length, int) and length > 0


def _dtype(onnx_type: str) -> str:
    name = onnx_type.removeprefix("tensor(").removesuffix(")")
    return _TYPES.get(name, name)


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:300]
