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

    def __init__(self, game: Game[Any], width: int, name: str, seed: int = 0, code: UserCode | None = None) -> None:
        """Build the class that `name` gives as "module:Class" or "file.py:Class", and try it out.

        This reads and runs the user's code, unless that is given as `code` or the name brings its class along.
        """
        super().__init__(game, width, 1)
        if code is None and not isinstance(name, ClassName):
            if not (parts := split_attribute(name)):
                raise InputError(f'a network is named as "module:Class" or "file.py:Class", not as {short(name)}')
            code = UserCode.load(parts[0], Path.cwd())
        kind = code.attribute(name.rpartition(":")[2]) if code else cast(ClassName, name).kind
        if not (isinstance(kind, type) and issubclass(kind, nn.Module)):
            raise InputError(f"the network {name} must be a subclass of torch.nn.Module")
        if name.startswith("__main__:"):  # No worker can run a script or notebook again, so the class itself travels.
            name, code = ClassName(name), None
            name.kind = kind
        self._name, self._code = name, code
        sizes = self.features.state_layout.size, self.features.action_layout.size, game.action_count, width
        with seeded_globals(seed), code or nullcontext():
            with Caught() as caught:
                self.module: nn.Module = kind(*sizes)
            if caught.fault:
                raise InputError(f"cannot make the network {name}{_CONSTRUCTOR}: {caught}") from caught.fault
            self._try_out()
        self.files = code.digests() if code else {}

    def untrained(self, width: int, seed: int = 0) -> "OwnNetwork":
        """Return a new network of the same class. The user's file is not read again."""
        return OwnNetwork(self.game, width, self._name, seed, self._code)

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
        """Pickle as the weights, and as the source that was read or the class that was given."""
        return OwnNetwork, (self.game, self.width, self._name, 0, self._code), weights_of(self)

    def __setstate__(self, weights: dict[str, Array]) -> None:
        set_weights(self, weights)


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
