"""A network of the user's own: a plain torch module over the public features, which is given by its class's name."""

import sys
from contextlib import nullcontext
from functools import reduce
from pathlib import Path
from typing import Any, cast

from torch import Tensor, nn

from ...envs.core.arrays import Array
from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError, short
from ...envs.core.features import Features
from ...envs.core.game import Game
from ...envs.core.guards import Caught, seeded_globals
from ...envs.core.matches import Matches
from ..core.names import split_attribute
from ..core.user_code import UserCode
from .network import OWN_ARCHITECTURE, Inputs, Network
from .trained import set_weights, weights_of

_CONSTRUCTOR = "(state_size, action_size, action_count, width)"
_TRIAL_MATCHES = 3


class ClassName(str):
    """The "module:Class" of a class that the user gave as such. It brings the class along, so that none is imported."""

    kind: type


class OwnNetwork(Network):
    """Wraps the user's module, which takes `Features` and gives the legal actions' logits and the positions' values."""

    architecture = OWN_ARCHITECTURE

    def __init__(self, game: Game[Any], width: int, name: str, seed: int = 0, home: Path | None = None) -> None:
        """`name` is "module:Class" or "file.py:Class", as seen from the folder `home`. This runs the user's code."""
        super().__init__(game, width, 1)
        self._name = name
        self._code = None if isinstance(name, ClassName) else _code_of(name, home or Path.cwd())
        self._build(_class_in(self._code, name), seed)

    def untrained(self, width: int, seed: int) -> "OwnNetwork":
        """Return a new network of the same class. The user's file is not read again."""
        return _of_class(self.game, width, self._name, self._code, type(self.module), seed)

    def _build(self, kind: Any, seed: int) -> None:
        sizes = self.features.state_layout.size, self.features.action_layout.size, self.game.action_count, self.width
        with seeded_globals(seed), self._code or nullcontext():
            with Caught() as caught:
                self.module: nn.Module = kind(*sizes)
            if caught.fault:
                raise InputError(f"cannot make the network {self._name}{_CONSTRUCTOR}: {caught}") from caught.fault
            self._try_out()

    def _try_out(self) -> None:
        """Run the module on opening positions, so that its faults are InputErrors now and not crashes in training."""
        trial = Matches(self.game, as_seeds(0, _TRIAL_MATCHES))
        self._check(self.encode(trial.observe(), trial.mask), f"on {self.game.name}'s features")
        self._check(self.encode(trial.observe(), trial.mask & False), "without actions, as when only values are wanted")
        if not any(part.requires_grad for part in self.parameters()):
            raise InputError(f"the network {self._name} has no parameters to train")

    def _check(self, inputs: Inputs, case: str) -> None:
        """Check that the module runs on these inputs and gives the right shapes. `case` names them in the message."""
        with Caught() as caught:
            given = self.eval().module(self._as_tensors(inputs))
        if caught.fault:
            raise InputError(f"the network {self._name} fails {case}: {caught}") from caught.fault
        count = len(inputs.legal.rows)
        parts = given if isinstance(given, tuple | list) else [given]
        shapes = [list(part.shape) if isinstance(part, Tensor) else type(part).__name__ for part in parts]
        if shapes not in ([[count], [_TRIAL_MATCHES]], [[count], [_TRIAL_MATCHES, 1]]):
            raise InputError(
                f"the network {self._name} must give a logit for each legal action and a value for each position: "
                f"here two tensors, [{count}] and [{_TRIAL_MATCHES}], and not {', '.join(map(str, shapes))}"
            )

    def score(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Return the module's logits for the legal actions, and its values as one column."""
        logits, values = self.module(self._as_tensors(inputs))
        return logits.float(), values.float().reshape(-1, 1)

    def _as_tensors(self, inputs: Inputs) -> Features:
        """Return the inputs as the public `Features`, in new tensors, since the module may change them in place."""
        arrays = inputs.state_features, inputs.legal.rows, inputs.legal.actions, inputs.action_features
        state, rows, actions, per_action = (self.tensor(array).clone() for array in arrays)
        names = self.features.state_layout.names, self.features.action_layout.names
        return Features(state, rows, actions, per_action, *names)  # type: ignore[arg-type]

    def __reduce__(self) -> tuple[Any, ...]:
        """The class travels as the source that was read. One from a script or notebook is left to cloudpickle."""
        kind = type(self.module) if self._name.startswith("__main__:") else None
        return _rebuilt, (self.game, self.width, self._name, self._code, kind, weights_of(self))


def _rebuilt(
    game: Game[Any], width: int, name: str, code: UserCode | None, kind: Any, weights: dict[str, Array]
) -> OwnNetwork:
    network = _of_class(game, width, name, code, kind or _class_in(code, name), 0)
    set_weights(network, weights)
    return network


def _of_class(game: Game[Any], width: int, name: str, code: UserCode | None, kind: Any, seed: int) -> OwnNetwork:
    """Make a network of the class `kind`, from `code` that has been read already."""
    network = OwnNetwork.__new__(OwnNetwork)
    Network.__init__(network, game, width, 1)
    network._name, network._code = name, code
    network._build(kind, seed)
    return network


def name_of_class(kind: Any) -> ClassName:
    """Return the "module:Class" by which a run finds a class again, or raise an InputError if there is none."""
    if not isinstance(kind, type):
        raise InputError(f'network is a class, "module:Class" or "file.py:Class", not {type(kind).__name__}')
    module = sys.modules.get(kind.__module__)
    if reduce(lambda found, part: getattr(found, part, None), kind.__qualname__.split("."), module) is not kind:
        raise InputError(
            f"define {kind.__name__} at the top level of a module or script, where a run can find it again"
        )
    name = ClassName(f"{kind.__module__}:{kind.__qualname__}")
    name.kind = kind
    return name


def _code_of(name: str, home: Path) -> UserCode:
    if not (parts := split_attribute(name)):
        raise InputError(f'a network is named as "module:Class" or "file.py:Class", not as {short(name)}')
    return UserCode.load(parts[0], home)


def _class_in(code: UserCode | None, name: str) -> type[nn.Module]:
    kind = code.attribute(name.rpartition(":")[2]) if code else cast(ClassName, name).kind
    if not (isinstance(kind, type) and issubclass(kind, nn.Module)):
        raise InputError(f"the network {name} must be a subclass of torch.nn.Module")
    return kind
