"""An OpenAI-compatible server on loopback, whose model is a function of the conversation."""

import json
import re
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread

KEY = "sk-test-0123456789abcdef"


def last_choice(messages):
    """Play the last of the choices that the position lists, or else end the turn."""
    listed = re.search(r"one of: (.*)\.$", messages[1]["content"])
    return f"Let me think. {json.dumps({'play': listed[1].split(', ')[-1] if listed else 'end'})}"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        with server.lock:
            server.requests.append(request | {"path": self.path, "key": self.headers["authorization"]})
            server.busy += 1
            server.busiest = max(server.busiest, server.busy)
        status, body = 200, server.model(request["messages"])
        if isinstance(body, tuple):
            status, body = body
        else:
            body = {"choices": [{"message": {"role": "assistant", "content": body}}]} | server.extras
        with server.lock:
            server.busy -= 1
            server.answered += status == 200
        content = json.dumps(body).encode()
        self.send_response(status)
        for header in ("content-type", "application/json"), ("content-length", len(content)), ("retry-after-ms", 1):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """`model` returns a reply's text, or a pair of a status and a body. `extras` are added to each completion."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.model, self.extras = last_choice, {"usage": {"prompt_tokens": 100, "completion_tokens": 7}}
        self.requests, self.lock, self.busy, self.busiest, self.answered = [], Lock(), 0, 0, 0

    def handle_error(self, *_):
        """Say nothing of a client that has stopped waiting."""


@contextmanager
def chat_server(monkeypatch):
    """Run a server, and point the client at it."""
    with Server() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        for setting in "CONCURRENCY", "TIMEOUT", "RETRIES", "LOG":
            monkeypatch.delenv(f"BORDSPORT_CHAT_{setting}", raising=False)
        yield server
        server.shutdown()
