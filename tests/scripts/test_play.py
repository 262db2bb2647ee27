"""`bordsport play`, as a user starts and stops it."""

import re
import signal
import socket
import subprocess
import sys

import httpx2
import pytest

from bordsport.envs import InputError
from bordsport.scripts.play import play


@pytest.mark.skipif(sys.platform == "win32", reason="interrupts by signal")
def test_it_serves_on_loopback_until_interrupted():
    command = [sys.executable, "-m", "bordsport.scripts.cli", "play", "heuristic:9", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            with httpx2.Client(base_url=url, trust_env=False, timeout=None) as client:
                assert "<title>bordsport</title>" in client.get("/").text
                assert client.get("/api/menu").json()["games"]["hockey"]["opponent"] == "heuristic:9"
            server.send_signal(signal.SIGINT)
            assert server.communicate(timeout=1800) == ("", "")
            assert server.returncode == 0
        finally:
            server.kill()


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="try another --port"):
        play(port=taken.getsockname()[1], browser=False)
