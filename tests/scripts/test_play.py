"""`bordsport play`, as a user starts and stops it."""

import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from bordsport.envs import InputError
from bordsport.scripts.play import play
from tests.scripts.page.client import connect, go_on, new_lobby, path, start


@pytest.mark.skipif(sys.platform == "win32", reason="interrupts by signal")
def test_it_serves_on_loopback_until_interrupted(tmp_path):
    command = [sys.executable, "-m", "bordsport.scripts.cli", "play", "heuristic:9", "--port", "0", "--no-browser"]
    with subprocess.Popen(
        [*command, "--keep", tmp_path], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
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


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="interrupts by signal")
def test_an_agent_that_hangs_holds_up_neither_the_server_nor_ctrl_c_and_the_match_goes_on_later(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import os, time\n"
        "def act(observations, masks):\n"
        "    if os.path.exists('hang'):\n"
        "        open('hanging', 'w').close()\n"
        "        time.sleep(10**6)\n"
        "    return masks.argmax(axis=-1)\n"
    )
    command = [sys.executable, "-m", "bordsport.scripts.cli", "play", "mine.py:act", "--port", "0", "--no-browser"]
    command += ["--keep", "kept", "--move-time", "3600"]
    with (
        subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server,
        ThreadPoolExecutor() as pool,
    ):
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            with httpx2.Client(base_url=url, trust_env=False, timeout=None) as client:
                view = go_on(client, start(client, seats=[{"agent": "mine.py:act"}, {"agent": "mine.py:act"}]))
                (tmp_path / "hang").touch()
                answer = pool.submit(client.post, path(view, "/advance"), json={"move": view["move"]})
                while not (tmp_path / "hanging").exists():
                    assert client.get(path(view)).json() == view
                assert start(client)["on"]
                server.send_signal(signal.SIGINT)
                assert server.wait(1800) == 0
                assert answer.result().json()["detail"].startswith("the server has stopped")
        finally:
            server.kill()
    assert connect(new_lobby(folder=tmp_path / "kept")).get(path(view)).json() == view


ENDLESS_HINT = """
import threading
from bordsport.scripts.cli import main
from bordsport.scripts.page import coach

def hint(*arguments):
    print("working", flush=True)
    threading.Event().wait()

coach.hint = hint
main()
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="interrupts by signal")
def test_ctrl_c_does_not_wait_for_work_that_cannot_be_stopped_such_as_a_compile(tmp_path):
    command = [sys.executable, "-c", ENDLESS_HINT, "play", "--port", "0", "--no-browser", "--keep", tmp_path]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server,
        ThreadPoolExecutor() as pool,
    ):
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            with httpx2.Client(base_url=url, trust_env=False, timeout=None) as client:
                answer = pool.submit(client.get, path(start(client), "/moves/0/hint?agent=random"))
                assert server.stdout.readline() == "working\n"
                server.send_signal(signal.SIGINT)
                assert (server.communicate(timeout=1800), server.returncode) == (("", ""), 0)
                assert answer.result().status_code == 503
        finally:
            server.kill()
