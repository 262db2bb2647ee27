"""Ray looks up addresses on the network, so it runs only in a namespace that has nothing but loopback.

The namespace has its own process ids too, so all that a test starts ends with the test, and nothing else does.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from bordsport.agents import sweep, tournament

pytestmark = pytest.mark.slow

DOCS = Path(__file__).parents[3] / "docs"
ISOLATE = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-ec", 'ip link set lo up; eval "$0"']
START_SECONDS, TEST_SECONDS = 120, 600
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
        {{ echo "ray $1 failed, or took over {START_SECONDS} s" >&2; exit 1; }}
}}
"""
NODE_AGENT = """
import sys
import numpy as np

def act(observations, masks):
    if (ray := sys.modules.get("ray")) and ray.is_initialized() and len(masks) > 3:
        open(f"{__file__}.node-{ray.get_runtime_context().get_node_id()}", "w").close()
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


@pytest.fixture
def isolated(unshare, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(script):
        with tempfile.TemporaryDirectory(prefix="r", dir="/tmp") as home:  # short, as it will hold sockets
            env = {key: value for key, value in os.environ.items() if not key.startswith("RAY_")} | PATIENCE
            env |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_TMPDIR": home, "HOME": home, "OMP_NUM_THREADS": "1"}
            env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
            env.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of Ray's processes compiles Ray anew
            command = ["timeout", "--signal", "KILL", str(TEST_SECONDS), *unshare, PRELUDE + script]
            done = subprocess.run(command, env=env, capture_output=True, text=True)
            logs = [log.read_text(errors="replace")[-1000:] for log in Path(home).glob("ray/session_2*/logs/raylet*")]
        assert done.returncode == 0, "\n".join([*logs, done.stdout[-2000:], done.stderr[-4000:]])
        return done.stdout

    return run


def sample(page, language):
    (code,) = re.findall(rf'```{language} title="ray"\n(.*?)```', (DOCS / page).read_text(encoding="utf-8"), re.S)
    return code


def stored(folder):
    """A folder's results without what the seed does not decide."""
    text = Path(folder, "results.json").read_text(encoding="utf-8").replace(f'"{folder}"', '""')
    return json.loads(text, object_hook=lambda data: data | {"ms_a_move": 0, "seconds": 0})


def test_a_cluster_of_two_nodes_gives_what_one_process_does_whatever_befalls_it(isolated):
    Path("node.py").write_text(NODE_AGENT, encoding="utf-8")
    tiny = {"steps": 600, "envs": 64, "rollout": 8, "checkpoints": 1, "eval_games": 10, "final_games": 40}
    flags = " ".join(f"--set {key}={value}" for key, value in tiny.items())
    isolated(f"""
        bordsport match hockey random random --ray 2> no-cluster.txt || true
        {sample("arena.md", "sh")}
        bordsport tournament hockey node.py:act heuristic --games 80 --ray --records ray.jsonl --json > ray.json
        bordsport sweep hockey --seeds 2 {flags} --ray --out swept
        python {shlex.quote(str(Path(__file__).with_name("ray_mishaps.py")))}
    """)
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
    Path("example.py").write_text(sample("own-agents.md", "python"), encoding="utf-8")
    printed = isolated("""
        ray get-auth-token --generate
        ray start --head --node-ip-address 127.0.0.1 --num-cpus 1 --include-dashboard false --disable-usage-stats
        RAY_ADDRESS=127.0.0.1:6379 python example.py
    """)
    assert printed.splitlines()[-1].endswith(" (0, 0)")
