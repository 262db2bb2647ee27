"""An outside agent under a time limit. It runs in a process of its own, since nothing else can stop one that hangs."""

import os
import pickle
import signal
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import current_process
from multiprocessing.connection import Connection
from numbers import Real
from time import perf_counter
from typing import Any

import numpy as np

from ...envs.core.arrays import Bools, Floats, Ints, Keys
from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError, short
from ...envs.core.matches import Matches, Memory
from ..external.agent import ExternalAgent
from ..external.function import untried
from ..external.guards import Caught, seeded_globals
from ..forfeits import Forfeit, decide
from .workers import die_with

MAX_SECONDS = 86_400
_GRACE = 1.0  # seconds. An answer that is only so late is awaited, which spares starting the process anew.
_WARM_UP = 15.0  # seconds that a new process has for its first calls, beyond a move's
_KEPT_MATCHES = 64


def checked_move_time(seconds: Any) -> float | None:
    if seconds is None:
        return None
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not 0 < float(seconds) <= MAX_SECONDS:
        raise InputError(f"move_time must be a number of seconds above 0, up to {MAX_SECONDS:,}, not {short(seconds)}")
    return float(seconds)


class Timed(ExternalAgent):
    """Load `agent` under `untried`, so that nothing calls it here. `close` ends the process, and a call starts one."""

    batched = False

    def __init__(self, agent: ExternalAgent, seconds: float, warms_up: bool = True) -> None:
        from joblib import wrap_non_picklable_objects

        self.game, self.remembers, self._seconds = agent.game, agent.remembers, seconds
        self.preference_kind = agent.preference_kind
        try:
            self._pickled = pickle.dumps(wrap_non_picklable_objects(agent, keep_wrapper=False))
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise InputError("an agent cannot be pickled for its process: give it as file.py:attribute") from error
        self._process: Any = None
        self._warms_up, self._matches, self._ended = warms_up, 0, False

    def choose_with(self, memories: Sequence[Memory], observations: Floats, masks: Bools, keys: Keys) -> Ints:
        actions = np.zeros(len(masks), np.intp)
        for row, memory in enumerate(memories):
            if not memory:
                memory["match"] = self._matches = self._matches + 1
            actions[row] = self._ask(memory["match"], observations[[row]], masks[[row]], keys[[row]])[0]
        return actions

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        return self.choose_with([{} for _ in masks], observations, masks, keys)

    def preferences(self, observations: Floats, masks: Bools, keys: Keys) -> Any:
        return self._ask(None, observations, masks, keys)

    def start(self) -> None:
        """Loading takes none of a move's time. Nor do the first calls, in which an agent may compile itself."""
        from joblib.externals.loky.backend import get_context

        while self._process is None:
            if self._ended:
                raise Forfeit("it has been stopped")
            context = get_context("loky")
            self._pipe, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, os.getpid(), self._pickled, self._warms_up))
            process.daemon = True  # else Python would wait for it at exit
            process.start()
            self._process = process
            theirs.close()
            if (fault := self._receive(None, "it ended its process as it was loaded")) is not None:
                self.close()
                raise Forfeit(f"it cannot be loaded in a process of its own: {fault}")
            try:
                self._receive(_WARM_UP + self._seconds, "")
            except Forfeit:
                self._warms_up = False

    def close(self) -> None:
        if (process := self._process) is not None:
            self._kill()
            self._process = None
            process.join()
            self._pipe.close()

    def end(self) -> None:
        """For good. Another thread may be waiting for its answer."""
        self._ended = True
        self._kill()

    def _kill(self) -> None:
        if (process := self._process) is not None and process.is_alive():
            with suppress(ProcessLookupError):
                os.kill(process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))

    def _ask(self, *question: Any) -> Any:
        self.start()
        with suppress(OSError):  # that it has ended shows in the answer
            self._pipe.send(question)
        answer, fault, seconds = self._receive(self._seconds + _GRACE, "it ended its process")
        if fault or seconds > self._seconds:
            raise Forfeit(fault or self.too_slow())
        return answer

    def _receive(self, seconds: float | None, if_ended: str) -> Any:
        try:
            if self._pipe.poll(seconds):
                return self._pipe.recv()
            reason = self.too_slow()
        except (EOFError, OSError):
            reason = if_ended
        self.close()
        raise Forfeit(reason)

    def too_slow(self) -> str:
        return f"it took more than {self._seconds:g} s for a move"


def _serve(pipe: Connection, parent: int, pickled: bytes, warms_up: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    die_with(parent)
    current_process().daemon = False  # so that the agent may start processes
    with Caught() as caught, untried():
        agent = pickle.loads(pickled)
    pipe.send(str(caught) if caught.fault else None)
    if warms_up:
        with Caught():
            agent.try_out()
            opening = Matches(agent.game, as_seeds(0))
            decide(agent, opening.observe(), opening.mask, opening.keys())
    memories: dict[int, Memory] = {}
    with suppress(EOFError, OSError):
        pipe.send(None)
        while True:
            match, *shown = pipe.recv()
            with seeded_globals(int(shown[2][0])):
                began = perf_counter()
                answer = _weighed(agent, shown) if match is None else _chosen(agent, shown, memories, match)
                pipe.send((*answer, perf_counter() - began))


def _chosen(agent: ExternalAgent, shown: list[Any], memories: dict[int, Memory], match: int) -> tuple[Any, str | None]:
    memories[match] = memory = memories.pop(match, {})  # so that the longest unused is first
    if len(memories) > _KEPT_MATCHES:
        del memories[next(iter(memories))]
    actions, faults = decide(agent, shown[0], shown[1], shown[2], [memory])
    return actions, faults.get(0)


def _weighed(agent: ExternalAgent, shown: list[Any]) -> tuple[Any, str | None]:
    with Caught() as caught:
        return np.asarray(agent.preferences(*shown), float), None
    return None, str(caught)
