"""The agent `chat:MODEL`, which asks a language model for a whole turn at a time, in the game's notation.

Each call is a conversation of its own, with the rules and one position. As an agent sees only observations, the model
is always shown the match as if it were player 0.
"""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from hashlib import sha256
from typing import Any, Protocol, Self

import numpy as np

from ...envs.core.arrays import Bools, Floats, Ints, Keys
from ...envs.core.chance import as_seeds
from ...envs.core.game import Game
from ...envs.core.matches import Matches
from ...envs.core.notation import BadTurn, IllegalTurn, UnreadableTurn
from ...envs.core.seat import MAX_REASON, PLAN, USAGE, Capabilities, Decisions, Forfeit, Memory, SomeForfeited
from ...envs.core.text_view import text_view_for
from ..core.agent import NativeAgent
from ..storage.display import escaped
from .endpoint import Conversation, Endpoint, Reply

_INSTRUCTIONS = """\
{rules}

You are shown one position at a time. Play to win. You may think first, but end your reply with a JSON object that has \
your whole turn under the key "play", such as {example}."""
_SECOND_TRY = "Nothing was played: {refusal}. Try once more, and end with the JSON object. A second failure forfeits."

_TRIES = 2
_MAX_LOOSE_PLANS = 10_000
_OBJECT_START = re.compile(r'\{\s*["}]')
_MAX_SEARCHED = 50_000  # So many characters at the end of a reply are searched for its last JSON object.


class Receipts(Protocol):
    """A lasting store of answers that have been paid for, as JSON-ready data under numbers of 56 bits."""

    def get(self, number: int) -> Any:
        """Return the answer that is stored under a number, or None."""

    def put(self, number: int, answer: Any) -> None:
        """Store an answer for good, unless one is stored under that number."""


class ChatAgent(NativeAgent):
    """Plays what the model `model` says. After a bad reply it says why and asks once more, and then it forfeits.

    A match's memory holds its *plan*, which is the rest of the turn as pairs of the expected observation's bytes and
    the action to play there. Forced decisions cost no call. If the model cannot be reached, an Outage is raised.
    """

    capabilities = Capabilities(native=True, observations="flat", remembers=True, metered=True)

    def __init__(self, game: Game[Any], seed: int, model: str) -> None:
        super().__init__(game, seed)
        self._view, self.endpoint = text_view_for(game), Endpoint(model)
        example = json.dumps({"play": self._view.example})
        self._instructions = _INSTRUCTIONS.format(rules=self._view.rules(), example=example)
        self._receipts: Receipts | None = None
        self._loose_plans: dict[bytes, Any] = {}  # For `choose`, by the observation that each expects next.

    def prompt_digest(self) -> str:
        """Return a digest of the prompt, which is the instructions and the way in which a position is told."""
        opening = Matches(self._view.game, as_seeds(0))
        wording = [self._conversation(self._rebuilt(opening.observe()[0])), _SECOND_TRY]
        return sha256(json.dumps(wording).encode()).hexdigest()[:12]

    def calls_a_match(self) -> int:
        """Return about how many calls one side makes in a match, if no reply is refused."""
        return self._view.turns_a_match()

    def with_receipts(self, receipts: Receipts) -> Self:
        """Return this agent with a store for its replies. A decision that has a reply there costs no new call."""
        twin = copy(self)
        twin._receipts = receipts
        return twin

    def choose(self, observations: Floats, masks: Bools, keys: Keys) -> Ints:
        """Choose without being told which match a row is. A plan is found again by the observation that it expects."""
        memories: list[Memory] = [{PLAN: self._loose_plans.get(seen.tobytes(), ())} for seen in observations]
        actions = self.choose_with(memories, observations, masks, keys)
        for seen in observations:
            self._loose_plans.pop(seen.tobytes(), None)
        if len(self._loose_plans) > _MAX_LOOSE_PLANS:  # So many can only be of turns that were never finished.
            self._loose_plans.clear()
        self._loose_plans.update({memory[PLAN][0][0]: memory[PLAN] for memory in memories if memory[PLAN]})
        return actions

    def choose_with(self, memories: Sequence[Memory], observations: Floats, masks: Bools, keys: Keys) -> Ints:
        for memory, seen in zip(memories, observations, strict=True):
            memory.setdefault(USAGE, Counter(calls=0, illegal=0, unreadable=0))
            if not memory.get(PLAN) or memory[PLAN][0][0] != seen.tobytes():
                memory[PLAN] = ()
        asked = [row for row, memory in enumerate(memories) if not memory[PLAN] and np.count_nonzero(masks[row]) > 1]
        forfeits = self._plan({row: self._rebuilt(observations[row]) for row in asked}, memories, keys)
        actions: Ints = masks.argmax(axis=1)
        for row, memory in enumerate(memories):
            if memory[PLAN]:
                actions[row], memory[PLAN] = memory[PLAN][0][1], memory[PLAN][1:]
        if forfeits:
            raise SomeForfeited(Decisions(actions, forfeits))
        return actions

    def _plan(self, matches: Mapping[int, Matches], memories: Sequence[Memory], keys: Keys) -> dict[int, Forfeit]:
        """Put the model's turn for each of `matches`, by row, into its memory. Return the forfeits, by row."""
        conversations = {row: self._conversation(match) for row, match in matches.items()}
        refusals: dict[int, BadTurn] = {}
        for _ in range(_TRIES):
            again, refusals = dict[int, Conversation](), {}
            for row, reply, is_new in self._replies(conversations, keys):
                usage, verdict = memories[row][USAGE], "legal"
                usage.update(reply.tokens, calls=1)
                try:
                    actions = self._view.notation.read(matches[row].state, 0, play_in(reply.text))
                    memories[row][PLAN] = _with_observations(matches[row], actions)
                except BadTurn as refusal:
                    verdict, refusals[row] = "illegal" if isinstance(refusal, IllegalTurn) else "unreadable", refusal
                    usage[verdict] += 1
                    again[row] = [
                        *conversations[row],
                        {"role": "assistant", "content": reply.text or "..."},  # Some servers refuse an empty message.
                        {"role": "user", "content": _SECOND_TRY.format(refusal=refusal)},
                    ]
                if is_new:
                    outcome = {"verdict": verdict, "refusal": str(refusals.get(row, "")), **reply.tokens}
                    self.endpoint.log({"messages": conversations[row], "reply": reply.text, **outcome})
            conversations = again
        return {row: Forfeit(f"a second bad reply: {refusal}"[:MAX_REASON]) for row, refusal in refusals.items()}

    def _replies(self, conversations: Mapping[int, Conversation], keys: Keys) -> Iterator[tuple[int, Reply, bool]]:
        """Yield each row with its reply, and whether that took a new call and is not from the receipts.

        A receipt's number comes from the conversation and the decision's random bits, which belong to its match.
        """
        numbers, unanswered = {}, {}
        for row, conversation in conversations.items():
            digest = sha256(json.dumps([int(keys[row]), conversation]).encode()).digest()
            numbers[row] = int.from_bytes(digest[:7])
            if stored := self._receipts and self._receipts.get(numbers[row]):
                yield row, Reply(*stored), False
            else:
                unanswered[row] = conversation
        for row, reply in self.endpoint.replies(unanswered):
            if self._receipts:
                self._receipts.put(numbers[row], reply)
            yield row, reply, True

    def _rebuilt(self, observation: Floats) -> Matches:
        game = self._view.game
        return Matches.of(game, game.rebuild(observation[None], as_seeds(0)))

    def _conversation(self, match: Matches) -> Conversation:
        position = self._view.position(match.state, 0, 0)
        return [{"role": "system", "content": self._instructions}, {"role": "user", "content": position}]


def foretell_calls(name: str, calls: str) -> None:
    """Log how many calls an agent will make. By Python's default, that is printed on standard error."""
    logging.getLogger("bordsport").warning("%s takes %s", escaped(name), calls)


def play_in(reply: str) -> str:
    """Return the text under "play" in a reply's last JSON object, or raise an UnreadableTurn. Prose is never read."""
    decoder, last, place = json.JSONDecoder(), None, max(len(reply) - _MAX_SEARCHED, 0)
    while start := _OBJECT_START.search(reply, place):
        try:
            last, place = decoder.raw_decode(reply, start.start())
        except (ValueError, RecursionError):
            place = start.start() + 1
    if last is None:
        raise UnreadableTurn("the reply holds no JSON object")
    if not isinstance(play := last.get("play"), str):
        raise UnreadableTurn('the reply\'s last JSON object has no text under the key "play"')
    return play


def _with_observations(match: Matches, actions: Sequence[int]) -> tuple[tuple[bytes, int], ...]:
    """Pair each of a turn's actions with the bytes of the observation in which it is to be played."""
    plan = []
    for action in actions:
        plan.append((match.observe().tobytes(), action))
        match = match.after(np.array([action]))
    return tuple(plan)
