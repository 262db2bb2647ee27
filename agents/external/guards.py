"""What keeps outside code from harming the program around it: its exceptions, its chance and its working folder."""

import os
import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import TracebackType
from typing import Self

import numpy as np


class Caught:
    """A block whose exception ends up in `fault`, even SystemExit or CancelledError. Only Ctrl-C is the user's own."""

    fault: BaseException | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, fault: BaseException | None, traceback: TracebackType | None) -> bool:
        self.fault = fault
        return not isinstance(fault, KeyboardInterrupt)

    def __str__(self) -> str:
        return f"{type(self.fault).__name__}: {self.fault}".removesuffix(": ")


class OwnFolder:
    """A working folder for the code in the block alone. If the code changes it, the next block goes on from there."""

    _own: str | None = None

    def __enter__(self) -> None:
        self._callers = os.getcwd()
        if self._own:
            os.chdir(self._own)

    def __exit__(self, *_: object) -> None:
        try:
            if (now := os.getcwd()) != self._callers:
                self._own = now
        finally:
            os.chdir(self._callers)


@contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Seed the global generators of random, numpy and torch, which outside agents use, and put them back afterwards."""
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        random.seed(seed)
        undo.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        np.random.seed(divmod(seed, 2**32))  # noqa: NPY002
        if torch := sys.modules.get("torch"):
            undo.callback(torch.set_rng_state, torch.get_rng_state())
            torch.default_generator.manual_seed(seed)
        yield
