"""An external agent under a time limit. It runs in a process of its own, since nothing else can stop one that hangs.

The two processes send each other pickles over the child's standard input and output. The child ends as soon as its
input closes, so it cannot outlive the command.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from numbers import Real
from queue import Empty, SimpleQueue
from threading import RLock, Thread
from time import perf_counter
from typing import IO, Any
from weakref import finalize

import numpy as np

from ...envs.core.arrays import Array, Bools, Floats, Ints, Keys
from ...envs.core.chance import as_seeds
from ...envs.core.checks import InputError, short
from ...envs.core.guards import Caught, seeded_globals
from ...envs.core.matches import Matches
from ...envs.core.seat import Forfeit, Memory, Seat
from ..core.agent import Agent
from ..core.user_code import pickle_for_workers
from .agent import ExternalAgent

MAX_SECONDS = 86_400
WARM_UP_SECONDS = 600.0  # The first calls are not timed, but after this long the agent is taken to have hung in them.
_GRACE_SECONDS = 1.0  # An answer that is only this late is awaited, which spares starting the process anew.
_CLOSED = object()  # This stands in a queue for the end of a pipe.


class TooSlow(Forfeit):
    """A move took longer than the limit."""


def checked_move_time(seconds: Any) -> float | None:
    """Return a time limit as a float, or None for no limit. Anything else is an InputError."""
    if seconds is None:
        return None
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not 0 < float(seconds) <= MAX_SECONDS:
        raise InputError(f"move_time must be a number of seconds above 0, up to {MAX_SECONDS:,}, not {short(seconds)}")
    return float(seconds)


class _History:
    """All that an agent with a memory has been asked in one match, so that a new process can be brought up to date."""

    def __init__(self, number: int) -> None:
        self.number = number  # The match's number in the child's seat.
        self.questions: list[tuple[Floats, Bools, Keys]] = []
        self.known_to: object = None  # The process that has been asked them all.


class TimedAgent(Agent):
    """Raises `Forfeit` if a move takes over `seconds`, or fails. `agent` must not have been tried out.

    A call starts the process if none is running, and `close` ends it. Calls may come from several threads.
    """

    def __init__(self, agent: ExternalAgent, seconds: float, warms_up: bool = True) -> None:
        super().__init__(agent.game)
        self.capabilities, self.preference_kind = replace(agent.capabilities, batched=False), agent.preference_kind
        self._pickled, self._seconds, self._warms_up = pickle_for_workers(agent), seconds, warms_up
        self._begin_without_a_process()

    def _begin_without_a_process(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._turn, self._stopped = RLock(), False
        self._numbers, self._finished = count(), list[int]()

    def __getstate__(self) -> dict[str, Any]:
        kept = ("game", "capabilities", "preference_kind", "_pickled", "_seconds", "_warms_up")
        return {name: vars(self)[name] for name in kept}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._begin_without_a_process()

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Ask the process for actions [N], each as the first decision of a match."""
        return self.choose_with([{} for _ in masks], observations, masks, keys)

    def choose_with(self, memories: Sequence[Memory], observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Ask the process for actions [N], one at a time and each under the time limit."""
        actions = np.zeros(len(masks), np.intp)
        for row in range(len(masks)):
            question = observations[[row]], masks[[row]], keys[[row]]
            actions[row] = self._move(memories[row], question) if memories else self._ask(0, question)
        return actions

    def preferences(self, observations: Floats, masks: Bools, keys: Keys) -> Array:
        """Ask the process how much the agent prefers each action [N, A]. The limit holds for the whole call."""
        return np.asarray(self._ask(None, (observations, masks, keys)))

    def _move(self, memory: Memory, question: tuple[Floats, Bools, Keys]) -> Any:
        """Ask an agent with a memory. If its process has been replaced, the new one first sees the match again."""
        with self._turn:
            if not memory:
                memory["history"] = _History(next(self._numbers))
                finalize(memory["history"], self._finished.append, memory["history"].number)
            history = memory["history"]
            self.start()
            if history.known_to is not self._process:
                for earlier in history.questions:
                    self._ask(history.number, earlier)
            history.known_to = self._process
            history.questions.append(question)
            return self._ask(history.number, question)

    def _ask(self, match: int | None, question: tuple[Floats, Bools, Keys]) -> Any:
        """Return the action in the match with this number, or the agent's preferences if the number is None."""
        with self._turn:
            self.start()
            self._send((match, question, [self._finished.pop() for _ in range(len(self._finished))]))
            answer, fault, seconds = self._receive(self._seconds + _GRACE_SECONDS)
        if fault:
            raise Forfeit(fault)
        if seconds > self._seconds:
            raise self._too_slow()
        return answer

    def start(self) -> None:
        """Start the process, unless it runs. Loading is not timed, nor are the first calls, in which code may compile.

        Raises an InputError if the agent cannot be loaded there, or has been stopped.
        """
        with self._turn:
            while self._process is None:
                if self._stopped:
                    raise InputError("the agent has been stopped")
                self._launch()
                try:
                    self._receive(WARM_UP_SECONDS)
                except Forfeit:  # It hung or ended its process. From now on, its moves will tell.
                    self._warms_up = False

    def _launch(self) -> None:
        """Start the child process and let it load the agent. Raise an InputError if it cannot."""
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self._answers = _listen(self._process.stdout, lambda: None)
        self._send((self._pickled, self._warms_up))
        try:
            fault = self._receive(None)
        except Forfeit as ended:
            fault = str(ended)
        if fault:
            self.close()
            raise InputError(f"the agent cannot be loaded in a process of its own: {fault}")

    def close(self) -> None:
        """End the process, after any move that is under way. The next call starts a new one."""
        with self._turn:
            if (process := self._process) is not None:
                self._process = None
                process.kill()
                process.wait()
                with suppress(OSError):
                    process.stdin.close()  # type: ignore[union-attr]

    def stop(self) -> None:
        """End the process for good, even while another thread waits for its move."""
        self._stopped = True
        if (process := self._process) is not None:
            process.kill()

    def _send(self, message: Any) -> None:
        with suppress(OSError):  # That the process has ended will show in its answer.
            _write(self._process.stdin, message)  # type: ignore[union-attr]

    def _receive(self, seconds: float | None) -> Any:
        """Return the child's next message. If it ends, or sends none within `seconds`, close it and raise Forfeit."""
        try:
            answer = self._answers.get(timeout=seconds)
        except Empty:
            self.close()
            raise self._too_slow() from None
        if answer is _CLOSED:
            self.close()
            raise Forfeit("it ended its process")
        return answer

    def _too_slow(self) -> TooSlow:
        return TooSlow(f"it took more than {self._seconds:g} s for a move")


def serve() -> None:
    """Be the child process: load the agent, warm it up, and answer each question with (answer, fault, seconds)."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    questions, answers = _listen(os.fdopen(os.dup(0), "rb"), lambda: os._exit(0)), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What the agent prints must not get among the answers.
    pickled, warms_up = questions.get()
    with Caught() as caught:
        agent = pickle.loads(pickled)
    _write(answers, str(caught) if caught.fault else None)
    if caught.fault:
        return
    if warms_up:
        agent.try_out()
        opening = Matches(agent.game, as_seeds(0))
        Seat(agent).decide(opening.observe(), opening.mask, opening.keys(), np.zeros(1, np.intp))
    _write(answers, None)
    seat = Seat(agent)
    while True:
        match, (observations, masks, keys), finished = questions.get()
        seat.forget(finished)
        began = perf_counter()
        if match is None:
            answer = None
            with Caught() as caught, seeded_globals(int(keys[0])):
                answer = np.asarray(agent.preferences(observations, masks, keys), float)
            fault = str(caught) if caught.fault else None
        else:
            actions, forfeits = seat.decide(observations, masks, keys, np.array([match]))
            answer, fault = actions[0], str(forfeits[0]) if forfeits else None
        _write(answers, (answer, fault, perf_counter() - began))


def _write(pipe: Any, message: Any) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _listen(pipe: IO[bytes] | Any, at_the_end: Callable[[], Any]) -> SimpleQueue[Any]:
    """Return a queue that a thread fills with the pipe's messages. Unlike a pipe, it can be read with a timeout."""
    messages: SimpleQueue[Any] = SimpleQueue()

    def read() -> None:
        with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(pipe))
        at_the_end()
        messages.put(_CLOSED)

    Thread(target=read, daemon=True).start()
    return messages
