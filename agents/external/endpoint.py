"""A language model behind an OpenAI-compatible endpoint, reached through the official `openai` client.

All settings come from environment variables, so that they hold alike for every command and for Python. The key stays
inside the client. It is never pickled, and it is struck out of all that the server says.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path
from threading import BoundedSemaphore, Event, Lock
from typing import Any, NamedTuple, TypeAlias

from ...envs.core.checks import InputError, number_from_environment
from ...envs.core.libraries import explaining_missing_libraries
from ...envs.core.seat import Outage

Conversation: TypeAlias = Sequence[Mapping[str, str]]  # Messages, each with its `role` and `content`.

LOG_FORMAT, LOG_VERSION = "bordsport-chat-log", 1
_TOKEN_COUNTS = ("prompt_tokens", "completion_tokens")
_NO_KEY = "none"  # The client needs a key, although most local servers read none.
_SHORTEST_SECRET = 8  # A shorter key is a placeholder, and striking it out would spoil ordinary words.
_MAX_CAUSE = 300  # A server's own account of an error is cut to this many characters.


class Reply(NamedTuple):
    """What a model answered."""

    text: str
    tokens: dict[str, int]  # Those of `_TOKEN_COUNTS` that the server told.


class Endpoint:
    """One model at `OPENAI_BASE_URL`. Making it sends nothing. A missing or bad setting is an InputError."""

    def __init__(self, model: str) -> None:
        with explaining_missing_libraries():
            import openai

        address, key = os.environ.get("OPENAI_BASE_URL", "").strip(), os.environ.get("OPENAI_API_KEY", "").strip()
        if not address.lower().startswith(("http://", "https://")):
            raise InputError(
                f"chat:{model} is a language model, so set OPENAI_BASE_URL to its server's address, such as "
                f"http://127.0.0.1:8080/v1; for a module called chat, write chat.py:{model}"
            )
        if not (key.isascii() and key.isprintable()):
            raise InputError("OPENAI_API_KEY holds a character that no key has: copy it again")
        self.model, self.limit = model, number_from_environment("BORDSPORT_CHAT_CONCURRENCY", 8, 1, 1000)
        timeout, retries = (
            number_from_environment("BORDSPORT_CHAT_TIMEOUT", 600, 1, 86_400),
            number_from_environment("BORDSPORT_CHAT_RETRIES", 5, 0, 100),
        )
        try:
            self._client = openai.OpenAI(base_url=address, api_key=key or _NO_KEY, timeout=timeout, max_retries=retries)
        except Exception:  # Which class it is depends on the HTTP library under the client.
            raise InputError("OPENAI_BASE_URL is no valid address: write it like http://127.0.0.1:8080/v1") from None
        self._log_file = _log_file()
        self._slots, self._log_lock = BoundedSemaphore(self.limit), Lock()  # The page's threads share an endpoint.

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model,)  # A copy reads the environment for itself.

    def replies(self, conversations: Mapping[int, Conversation]) -> Iterator[tuple[int, Reply]]:
        """Ask for a reply to each numbered conversation, up to `limit` at once, and yield them as they arrive.

        The client itself retries after a timeout, a rate limit or a server's error. Once it has given up on one call,
        no more are begun. Those under way are still yielded, since they are paid for, and then an Outage is raised.
        """
        stop, outages = Event(), list[Outage]()

        def ask(number: int) -> tuple[int, Reply] | None:
            with self._slots:
                try:
                    return None if stop.is_set() else (number, self._call(conversations[number]))
                except Outage as outage:
                    outages.append(outage)
                    stop.set()
                    return None

        if conversations:
            # Unlike an executor's threads, this pool's do not hold up Ctrl-C until their calls return.
            with ThreadPool(min(self.limit, len(conversations))) as pool:
                try:
                    yield from filter(None, pool.imap_unordered(ask, conversations))
                finally:
                    stop.set()
        if outages:
            raise outages[0]

    def log(self, entry: Mapping[str, Any]) -> None:
        """Add a line of JSON to the file that `BORDSPORT_CHAT_LOG` names, if it names one."""
        if self._log_file:
            line = json.dumps({"format": LOG_FORMAT, "version": LOG_VERSION, "model": self.model, **entry})
            with self._log_lock, self._log_file.open("a", encoding="utf-8") as file:
                file.write(line + "\n")

    def _call(self, conversation: Any) -> Reply:
        import openai

        try:
            completion = self._client.chat.completions.create(model=self.model, messages=conversation)
            text = completion.choices[0].message.content or ""
            counts = {name: getattr(completion.usage, name, None) for name in _TOKEN_COUNTS}
            return Reply(self._cleaned(text), {name: count for name, count in counts.items() if type(count) is int})
        except (
            openai.AuthenticationError,
            openai.PermissionDeniedError,
        ) as error:  # These may quote a part of the key.
            cause = f"the server refused the key, with status {error.status_code}, so check OPENAI_API_KEY"
        except openai.APITimeoutError:
            cause = "it timed out, and BORDSPORT_CHAT_TIMEOUT sets the seconds to wait"
        except openai.APIConnectionError:
            cause = "there is no connection, so check the server and OPENAI_BASE_URL"
        except openai.APIError as error:
            cause = " ".join(self._cleaned(error.message).split())[:_MAX_CAUSE]
        except (AttributeError, LookupError, TypeError, ValueError):  # The client does not check an answer's form.
            cause = "what came back is no chat completion, so check OPENAI_BASE_URL"
        raise Outage(f"chat:{self.model} got no answer from {self._client.base_url.host}: {cause}")

    def _cleaned(self, text: str) -> str:
        """Return a server's text without the key, and without lone surrogates, which no file can hold."""
        key = self._client.api_key
        text = text.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else text
        return text.encode(errors="replace").decode()


def _log_file() -> Path | None:
    """Return the file for prompts and replies, if the user wants one, after making sure that it can be written."""
    if not (name := os.environ.get("BORDSPORT_CHAT_LOG")):
        return None
    path = Path(name).expanduser().absolute()
    try:
        path.open("a").close()
    except OSError as error:
        raise InputError(f"BORDSPORT_CHAT_LOG names {path}, which cannot be written ({error.strerror})") from None
    return path
