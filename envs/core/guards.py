"""Guards around other people's code, which keep its exceptions and its use of global random generators to itself."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import TracebackType
from typing import Self

import numpy as np


class Caught:
    """A `with` block whose exception is kept in `fault` and not raised.

    That includes SystemExit and CancelledError. Only KeyboardInterrupt passes, as Ctrl-C is the user's own.
    """

    fault: BaseException | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, fault: BaseException | None, traceback: TracebackType | None) -> bool:
        self.fault = fault
        return not isinstance(fault, KeyboardInterrupt)

    def __str__(self) -> str:
        """Return the exception's type and message, such as "KeyError: 'ace'"."""
        return f"{type(self.fault).__name__}: {self.fault}".removesuffix(": ")


@contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Seed the global generators of random, numpy and torch for the block, and put them back afterwards."""
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        random.seed(seed)
        undo.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        np.random.seed(divmod(seed, 2**32))  # noqa: NPY002
        if torch := sys.modules.get("torch"):
            undo.callback(torch.set_rng_state, torch.get_rng_state())
            torch.default_generator.manual_seed(seed)
        yield
