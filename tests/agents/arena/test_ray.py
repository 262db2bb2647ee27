"""Ray looks up addresses on the network, so it runs only in a namespace that has nothing but loopback.

The namespace has its own process ids too, so all that a test starts ends with the test, and nothing else does.

On a loaded machine Ray's own processes sometimes crash. A script is then run again from its beginning. A script that
fails in any other way is not, and neither is one under which Ray has crashed `ATTEMPTS` times.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import nullcontext, suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

from bordsport.agents import sweep, tournament

pytestmark = pytest.mark.slow

DOCS = Path(__file__).parents[3] / "docs"
ISOLATE = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-ec", 'ip link set lo up; eval "$0"']
START_SECONDS, TEST_SECONDS, ATTEMPTS = 300, 1800, 3
RAY_COMMAND_FAILED = 75  # The status with which a script ends if `ray` fails in it.
# What a node's manager (the raylet) or the cluster's (the GCS) logs as it crashes. One that a test kills logs nothing.
LAST_WORDS = re.compile(r"^\[[^\]]* [CF] \d+ \d+\].*|.*raylet exited immediately.*|.*SIG(?:ABRT|SEGV) received.*", re.M)
# Ray gives up on a process that is slow to start or answer, and ends tasks when the machine's memory is nearly full.
PATIENCE = {
    "RAY_agent_register_timeout_ms": f"{START_SECONDS}000",
    "RAY_gcs_rpc_server_connect_timeout_s": f"{START_SECONDS}",
    "RAY_gcs_rpc_server_reconnect_timeout_s": f"{START_SECONDS}",
    "RAY_gcs_server_port_wait_time_s": f"{START_SECONDS}",
    "RAY_gcs_server_request_timeout_seconds": f"{START_SECONDS}",
    "RAY_health_check_timeout_ms": f"{START_SECONDS}000",
    "RAY_health_check_period_ms": "300",  # a killed node refuses the check at once, and so is soon known to be dead
    "RAY_memory_monitor_refresh_ms": "0",
    "RAY_py_gcs_connect_timeout_s": f"{START_SECONDS}",
    "RAY_raylet_start_wait_time_s": f"{START_SECONDS}",
    "RAY_worker_register_timeout_seconds": f"{START_SECONDS}",
}
# A node waits only seconds for its agents to choose their ports, whatever PATIENCE says. So `ray start` is given ports.
# Like a new machine, it is given no compiled code.
PRELUDE = f"""
port=7000
ray() {{
    if [ "$1" = start ]; then
        port=$((port + 10))
        set -- "$@" --dashboard-agent-listen-port $port --dashboard-agent-grpc-port $((port + 1)) \\
            --runtime-env-agent-port $((port + 2)) --metrics-export-port $((port + 3))
    fi
    NUMBA_CACHE_DIR="$PWD/compiled" timeout {START_SECONDS} ray "$@" ||
        {{ echo "ray $1 failed, or took over {START_SECONDS} s" >&2; exit {RAY_COMMAND_FAILED}; }}
}}
"""
# In a worker, this agent leaves a mark of its node, and waits for the other's. So one node cannot do all the work.
NODE_AGENT = """
import glob, sys, time
import numpy as np

def act(observations, masks):
    if (ray := sys.modules.get("ray")) and ray.is_initialized() and len(masks) > 3:
        if (context := ray.get_runtime_context()).worker.mode == ray.WORKER_MODE:
            open(f"{__file__}.node-{context.get_node_id()}", "w").close()
            while len(glob.glob(f"{glob.escape(__file__)}.node-*")) < 2:
                time.sleep(0.1)
    return (np.random.random(masks.shape) * masks).argmax(axis=1)
"""


@pytest.fixture(scope="module")
def unshare():
    if not find_spec("ray"):
        pytest.skip("Ray is not installed")
    for command in (["unshare", *ISOLATE], ["unshare", "--map-root-user", *ISOLATE]):
        if shutil.which("unshare") and subprocess.run([*command, "true"], capture_output=True).returncode == 0:
            return command
    pytest.skip("no loopback-only network namespace can be made here: it takes unshare, ip and the right to use them")


class RayCrashed(Exception):
    pass


def logs_of_ray(home):
    paths = (path for name in ("raylet", "gcs_server") for path in Path(home).glob(f"ray/session_2*/logs/{name}*"))
    return [path.read_text(errors="replace") for path in paths]


def run_once(unshare, script):
    """Return what the script prints. The logs are watched, as a script would wait for ever on a crashed cluster."""
    with tempfile.TemporaryDirectory(prefix="r", dir="/tmp") as home:  # short, as it will hold sockets
        env = {key: value for key, value in os.environ.items() if not key.startswith("RAY_")} | PATIENCE
        env |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_TMPDIR": home, "HOME": home, "OMP_NUM_THREADS": "1"}
        env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
        env.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of Ray's processes compiles Ray anew
        pipe, deadline = subprocess.PIPE, time.monotonic() + TEST_SECONDS
        with subprocess.Popen([*unshare, PRELUDE + script], env=env, stdout=pipe, stderr=pipe, text=True) as process:
            try:
                while process.poll() is None and time.monotonic() < deadline:
                    if any(map(LAST_WORDS.search, logs_of_ray(home))):
                        break
                    with suppress(subprocess.TimeoutExpired):
                        process.communicate(timeout=2)
            finally:
                process.kill()
            printed, errors = process.communicate()
        logs = logs_of_ray(home)
    last_words = LAST_WORDS.findall("\n".join(logs))
    if process.returncode == RAY_COMMAND_FAILED or (process.returncode and last_words):
        raise RayCrashed("\n".join([*last_words, errors[-4000:]]))
    assert process.returncode == 0, "\n".join([*(log[-1000:] for log in logs), printed[-2000:], errors[-4000:]])
    return printed


@pytest.fixture
def isolated(unshare, tmp_path, monkeypatch):
    """Runs a shell script in a new folder with the given files, and leaves the test in that folder."""

    def attempt(script, files):
        monkeypatch.chdir(tempfile.mkdtemp(dir=tmp_path))
        for name, text in files.items():
            Path(name).write_text(text, encoding="utf-8")
        return run_once(unshare, script)

    def run(script, files):
        for _ in range(ATTEMPTS - 1):
            try:
                return attempt(script, files)
            except RayCrashed as crash:
                warnings.warn(f"Ray crashed, so the script is run again: {crash}", stacklevel=1)
        return attempt(script, files)

    return run


def sample(page, language):
    (code,) = re.findall(rf'```{language} title="ray"\n(.*?)```', (DOCS / page).read_text(encoding="utf-8"), re.S)
    return code


def stored(folder):
    """A folder's results without what the seed does not decide."""
    text = Path(folder, "results.json").read_text(encoding="utf-8").replace(f'"{folder}"', '""')
    return json.loads(text, object_hook=lambda data: data | {"ms_a_move": 0, "seconds": 0})


def test_a_cluster_of_two_nodes_gives_what_one_process_does_whatever_befalls_it(isolated):
    tiny = {"steps": 600, "envs": 64, "rollout": 8, "checkpoints": 1, "eval_games": 10, "final_games": 40}
    flags = " ".join(f"--set {key}={value}" for key, value in tiny.items())
    script = f"""
        bordsport match hockey random random --ray 2> no-cluster.txt || true
        {sample("arena.md", "sh")}
        bordsport tournament hockey node.py:act heuristic --games 80 --ray --records ray.jsonl --json > ray.json
        bordsport sweep hockey --seeds 2 {flags} --ray --out swept
        python {shlex.quote(str(Path(__file__).with_name("ray_mishaps.py")))}
    """
    isolated(script, {"node.py": NODE_AGENT})
    assert Path("no-cluster.txt").read_text(encoding="utf-8").splitlines()[-1].startswith("error: found no Ray cluster")
    assert len(list(Path().glob("node.py.node-*"))) == 2
    assert list(Path("compiled").rglob("step-*.nbc"))
    assert len(json.loads(Path("ray.json").read_text(encoding="utf-8"))["standings"]) == 2

    tournament("hockey", ["random", "heuristic", "heuristic:10"], games=100, out="alone")
    tournament("hockey", ["node.py:act", "heuristic"], games=80, records="alone.jsonl")
    sweep("hockey", seeds=2, out="swept-alone", **tiny)
    assert stored("cluster") == stored("alone")
    assert Path("ray.jsonl").read_bytes() == Path("alone.jsonl").read_bytes()
    assert stored("swept") == stored("swept-alone")


def test_the_manuals_rllib_example_trains_and_plays_without_an_illegal_action(isolated):
    if not all(map(find_spec, ("tree", "lz4", "ormsgpack", "pyarrow", "tensorboardX"))):
        pytest.skip("the extra rllib is not installed")
    script = """
        ray get-auth-token --generate
        ray start --head --node-ip-address 127.0.0.1 --num-cpus 1 --include-dashboard false --disable-usage-stats
        RAY_ADDRESS=127.0.0.1:6379 python example.py
    """
    printed = isolated(script, {"example.py": sample("own-agents.md", "python")})
    assert printed.splitlines()[-1].endswith(" (0, 0)")


CRASH = """
    mkdir -p "$RAY_TMPDIR/ray/session_2/logs"
    echo "[2026-01-01 00:00:00,000 C 7 7] (raylet) Check failed" > "$RAY_TMPDIR/ray/session_2/logs/raylet.out"
    sleep 100000
"""


@pytest.mark.filterwarnings("ignore:Ray crashed")
@pytest.mark.parametrize(
    ("script", "outcome", "attempts"),
    [
        (f"if mkdir ../crashed; then {CRASH} fi", nullcontext(), 2),
        (f"exit {RAY_COMMAND_FAILED}", pytest.raises(RayCrashed), ATTEMPTS),
        ("exit 1", pytest.raises(AssertionError), 1),
    ],
    ids=["one crash", "Ray always fails", "the script fails"],
)
def test_only_a_crash_of_ray_itself_earns_another_attempt(isolated, tmp_path, script, outcome, attempts):
    with outcome:
        isolated(f"touch began; {script}", {})
    assert len(list(tmp_path.glob("*/began"))) == attempts
