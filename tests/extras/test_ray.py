"""A real Ray cluster, private to the build that starts it."""

import importlib.util
import ipaddress
import os
import signal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pixelworld.tasks.registry import select
from support import toy_task
from support.builds import Toy, finish, tree, wait_for

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="needs the ray extra")

# Every Python process of the cluster runs this first: an attempt to leave loopback is recorded, and never made.
GUARD = """
import os, sys

def guard(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in (None, "", "localhost", "127.0.0.1", "::1"):
        with open(os.path.join(os.environ["TOY_SIGNALS"], "outside"), "a") as log:
            print(event, host, sys.argv[0], file=log)
        raise OSError("only loopback may be reached")

sys.addaudithook(guard)
"""


@pytest.fixture
def toy(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(GUARD)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    for name in list(os.environ):
        if name == "RAY_ADDRESS" or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with Toy(tmp_path) as toy:
        yield toy
    assert not (outside := toy.signals / "outside").exists(), outside.read_text()


def is_loopback(host):
    address = ipaddress.ip_address(host)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def test_ray_survives_a_killed_worker_and_a_corrupt_task_and_gives_the_same_bytes(toy, tmp_path):
    psutil = pytest.importorskip("psutil")
    tasks = [toy_task.__file__, "gsm8k"]
    (corrupt := toy.source / "openai" / "gsm8k" / "main" / "test-00000-of-00001.parquet").parent.mkdir(parents=True)
    pq.write_table(pa.table({"question": ["Fine?", None], "answer": ["#### 1", "#### 2"]}), corrupt)
    hold = toy.hold("blue-test-3")
    process = toy.start("--tasks", ",".join(tasks), "--executor", "ray", "--workers", 2)
    wait_for(lambda: toy.pids("held") or process.poll() is not None)
    assert process.poll() is None, finish(process)
    cluster = psutil.Process(process.pid).children(recursive=True)
    sockets = [each for member in cluster if member.is_running() for each in member.net_connections()]
    assert sockets and all(is_loopback(each.laddr.ip) for each in sockets), sockets
    os.kill(victim := toy.pids("held").pop(), signal.SIGKILL)
    hold.unlink()
    status, errors = finish(process)
    assert status == 3 and "gsm8k/main/test/1" in errors, errors
    assert toy.pids() - {victim, process.pid}
    wait_for(lambda: not any(member.is_running() and member.status() != "zombie" for member in cluster))
    toy.build(select(tasks), out=tmp_path / "local")
    assert tree(toy.out, state=True) == tree(tmp_path / "local", state=True)
