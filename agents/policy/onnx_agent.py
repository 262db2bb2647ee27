"""An ONNX graph as an agent. The graph runs in onnxruntime, so loading one runs none of its author's code.

Shapes use N for matches and A for actions.
"""

import os
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ...envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError, short
from ...envs.core.game import Game
from ...envs.core.libraries import explaining_missing_libraries
from ...envs.core.matches import Matches
from ..core.agent import NativeAgent
from ..core.thread_pools import network_thread_count

OUTPUT = "logits"
ENV_KEY = "bordsport.env"  # A graph's metadata may name the env version that it plays under this key.
MAX_BYTES = 2**30
MAX_FIXED_BATCH = 16_384
_BATCH = 256  # How many matches a graph is asked about at once, unless its batch size is fixed.
_NUMPY_TYPES = {"float": "float32", "double": "float64"}  # ONNX's other type names are also numpy's.
_EXPORT_ADVICE = "For a Stable-Baselines3 model, make the graph with `bordsport export model.zip --onnx FILE`"


def import_onnx_package(name: str) -> ModuleType:
    """Import a package of the `onnx` extra, or raise an InputError that says how to install it.

    onnxruntime reports to its maker unless ORT_DISABLE_TELEMETRY is set when it starts, and onnxscript may import it.
    """
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    with explaining_missing_libraries():
        return import_module(name)


def legal_softmax(logits: Array, masks: Bools) -> Array:
    """Turn logits [N, A] into probabilities [N, A] over the legal actions, with NaN for the illegal ones."""
    logits = np.where(masks, logits, -np.inf)
    highest = np.nan_to_num(logits.max(axis=1, keepdims=True))
    odds = np.where(masks, np.exp(logits - highest), np.nan)
    probabilities: Array = odds / np.nansum(odds, axis=1, keepdims=True)
    return probabilities


class GraphAgent(NativeAgent):
    """Plays the legal action to which the graph gives the highest logit.

    The file is read once, here. Copies and pickles hold its contents, so they play the same graph whatever becomes of
    the file. A graph whose inputs or outputs do not fit `game` is refused with an InputError.
    """

    preference_kind = "probability"

    def __init__(self, game: Game[Any], seed: int, path: Path) -> None:
        super().__init__(game, seed)
        self._name, self._graph = str(path), _read_graph(path)
        self._start_session()
        self._check_fit()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_session", "_inputs", "_features")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start_session()

    def weights(self) -> dict[str, Array]:
        """Return the whole graph as one array of bytes."""
        return {"graph": np.frombuffer(self._graph, np.uint8)}

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Return the legal actions [N] with the highest logits."""
        chosen: Ints = self._logits(observations, masks).argmax(axis=1)
        return chosen

    def preferences(self, observations: Floats, masks: Bools, keys: Keys) -> Array:
        """Return the graph's probabilities [N, A], with NaN for the illegal actions."""
        return legal_softmax(self._logits(observations, masks), masks)

    def _start_session(self) -> None:
        runtime = import_onnx_package("onnxruntime")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = network_thread_count()
        options.log_severity_level = 4  # Errors are raised, so they need not be logged as well.
        try:
            self._session = runtime.InferenceSession(self._graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's exceptions have no base class of their own.
            raise InputError(f"{self._name} is no ONNX graph that onnxruntime can run: {_one_line(error)}") from None
        self._inputs = self._session.get_inputs()
        takes_features = any(each.name.endswith("_features") for each in self._inputs)
        self._features = self.game.feature_maker() if takes_features else None
        batch_sizes = (each.shape[0] for each in self._inputs if each.shape)
        self._fixed_batch: int | None = next(filter(_is_fixed, batch_sizes), None)

    def _check_fit(self) -> None:
        """Check the graph's game, names and shapes, and run it once on opening positions."""
        game, name = self.game, self._name
        env = self._session.get_modelmeta().custom_metadata_map.get(ENV_KEY, game.version)
        if env != game.version:
            raise InputError(f"{name} plays {short(env)}, not {game.version}")
        trial = Matches(game, as_seeds(0, 3))
        offered = self._possible_inputs(trial.observe(), trial.mask)
        for each in self._inputs:
            if each.name not in offered:
                allowed = "observations, masks, state_features and action_features"
                raise InputError(
                    f"{name} has the input {short(each.name)}; a graph may take {allowed}. {_EXPORT_ADVICE}"
                )
            if not _fits(each.shape, shape := offered[each.name].shape):
                wanted, fitting = (", ".join(map(str, ("N", *sizes[1:]))) for sizes in (each.shape, shape))
                raise InputError(f"{name} takes {each.name} [{wanted}], but {game.name}'s are [{fitting}]")
        if OUTPUT not in (outputs := [each.name for each in self._session.get_outputs()]):
            raise InputError(f"{name} has no output named {OUTPUT}, only {short(outputs)}. {_EXPORT_ADVICE}")
        if self._fixed_batch and self._fixed_batch > MAX_FIXED_BATCH:
            raise InputError(f"{name} has a fixed batch of {self._fixed_batch:,}, and {MAX_FIXED_BATCH:,} is the most")
        self._logits(trial.observe(), trial.mask)

    def _possible_inputs(self, observations: Floats, masks: Bools) -> dict[str, Array]:
        """Return what the graph may take, by name. Features are made only for a graph that takes them."""
        offered: dict[str, Array] = {"observations": observations, "masks": masks}
        if self._features:
            made = self._features(observations, masks)
            per_action = np.zeros((*masks.shape, made.per_action.shape[1]), np.float32)
            per_action[made.rows, made.actions] = made.per_action
            offered |= {"state_features": made.state, "action_features": per_action}
        return offered

    def _logits(self, observations: Floats, masks: Bools) -> Array:
        """Return logits [N, A] that are -inf for the illegal actions and finite for the legal ones."""
        logits, size = np.empty(masks.shape), self._fixed_batch or _BATCH
        for start in range(0, len(masks), size):
            rows = np.arange(start, min(start + size, len(masks)))
            padded = np.resize(rows, size) if self._fixed_batch else rows  # Rows are repeated to fill the batch.
            logits[rows] = self._run(self._possible_inputs(observations[padded], masks[padded]))[: len(rows)]
        if np.isnan(logits[masks]).any():
            raise InputError(f"{self._name} gives NaN as the logit of a legal action")
        return np.where(masks, np.nan_to_num(logits), -np.inf)

    def _run(self, offered: dict[str, Array]) -> Array:
        try:
            feed = {each.name: offered[each.name].astype(_dtype(each.type), copy=False) for each in self._inputs}
            logits = np.asarray(self._session.run([OUTPUT], feed)[0], float)
        except Exception as error:
            raise InputError(f"{self._name} fails on {self.game.name}'s inputs: {_one_line(error)}") from None
        if logits.shape != offered["masks"].shape:
            raise InputError(
                f"{self._name} gives {OUTPUT} {list(logits.shape)} for {len(offered['masks'])} matches, "
                f"but {self.game.name}'s are [N, {self.game.action_count}]"
            )
        return logits


def _read_graph(path: Path) -> bytes:
    """Return the graph in a file, with any weights that it keeps in files beside it, as torch's exporter does."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES:,} bytes, which is the most for an ONNX file")
    content = path.read_bytes()
    if b"location" not in content:  # This is the key under which a tensor names its file.
        return content
    onnx = import_onnx_package("onnx")
    try:
        model = onnx.load_from_string(content)
        onnx.load_external_data_for_model(model, str(path.parent))
        whole: bytes = model.SerializeToString()
    except Exception as error:
        raise InputError(f"{path} is no ONNX graph whose weights can be read: {_one_line(error)}") from None
    return whole


def _is_fixed(size: Any) -> bool:
    """Tell whether an axis has a fixed size. ONNX gives a free one as a name, as None or as a number below 1."""
    return isinstance(size, int) and size > 0


def _fits(declared: list[Any], shape: tuple[int, ...]) -> bool:
    """Tell whether an array's shape fits an input's declared one, the batch axis aside. An empty one allows any."""
    if len(declared) != len(shape):
        return not declared
    return all(size == actual for size, actual in zip(declared[1:], shape[1:], strict=True) if _is_fixed(size))


def _dtype(onnx_type: str) -> str:
    name = onnx_type.removeprefix("tensor(").removesuffix(")")
    return _NUMPY_TYPES.get(name, name)


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:300]
