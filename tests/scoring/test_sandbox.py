import os
import signal
import socket
import subprocess
import sys

import pytest

from pixelworld import grade
from pixelworld.errors import PixelWorldError
from pixelworld.scoring.sandbox import runner
from pixelworld.scoring.sandbox.runner import Limits, missing_guards, run_program
from support.published import row

ADD = "def add(a, b):\n    return a + b\n"
TASK = row("python", ADD, tests=["assert add(1, 2) == 3"])
LIBC = "import ctypes\nlibc = ctypes.CDLL(None)\n"


def run(code, task=TASK):
    return grade(task, f"```python\n{code}\n```", run_code=True)


def needs(guard):
    if guard in missing_guards():
        pytest.skip(f"this kernel cannot confine {guard}")


def test_right_and_wrong_programs():
    assert run(ADD).score == 1
    wrong = run(ADD.replace("+", "-"))
    assert (wrong.score, wrong.detail) == (0, "AssertionError")
    assert run("def add(a, b:").detail.startswith("SyntaxError")


def test_nothing_runs_unasked(monkeypatch):
    monkeypatch.setattr(runner.subprocess, "Popen", None)
    result = grade(TASK, ADD)
    assert (result.score, result.correct) == (None, False)
    assert "--run-code" in result.detail


def test_imports_come_before_the_program_and_setup_after():
    task = row("python", "", imports=["import math"], setup="root = Node(math.pi)", tests=["assert root.value > 3"])
    assert run("class Node:\n    def __init__(self, value=math.e):\n        self.value = value", task).score == 1


def test_ordinary_programs_are_not_hindered():
    code = """
import dataclasses, os, tempfile, threading
import numpy
@dataclasses.dataclass
class Point:
    x: "int"
thread = threading.Thread(target=print)
thread.start()
thread.join()
os.makedirs("a/b")
open("a/b/c", "w").write("x")
tempfile.TemporaryFile().write(b"x")
open(os.devnull, "w").write("x")
if __name__ == "__main__":
    input()
"""
    assert run(ADD + code).detail == ""


@pytest.mark.parametrize(
    "ending",
    [
        "import sys; sys.exit(0)",
        "import os; os._exit(0)",
        "import atexit, os; atexit.register(os._exit, 0); raise SystemExit",
        "import sys; sys.excepthook = lambda *_: None; raise KeyboardInterrupt",
        "import os\nfor fd in range(1, 99):\n"
        '    try: os.write(fd, b\'{"error": ""}\')\n    except OSError: pass\nos._exit(0)',
        "import ctypes; ctypes.string_at(0)",
        "import os\nfor fd in range(3, 99):\n    try: os.ftruncate(fd, 0)\n    except OSError: pass\nos._exit(1)",
        "input()",
    ],
)
def test_ending_early_is_no_pass(ending):
    result = run(ADD + ending)
    assert result.score == 0
    assert result.detail


@pytest.mark.parametrize("code", ["while True: pass", "import time; time.sleep(999)"])
def test_a_program_that_never_ends_is_stopped(code):
    assert run_program([code], Limits(seconds=1)).error == "timed out after 1 s"


def test_waiting_for_a_core_does_not_count(monkeypatch):
    monkeypatch.setattr(runner, "_seconds_queued", lambda pid: 1000.0)
    assert run_program(["import time; time.sleep(2.5)"], Limits(seconds=1)).error == ""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
def test_memory_is_limited():
    assert run(ADD + "x = bytearray(3 * 2**30)").detail == "MemoryError"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
def test_a_machine_with_less_memory_than_the_limit_fails_and_gives_no_verdict(monkeypatch):
    start = subprocess.Popen
    scarce = ["sh", "-c", 'ulimit -v 400000; exec "$@"', "sh"]
    monkeypatch.setattr(subprocess, "Popen", lambda command, **options: start([*scarce, *command], **options))
    starved = run(ADD + "x = bytearray(2**29)")
    assert (starved.score, starved.failed) == (None, True)
    assert "memory" in starved.detail
    assert [run(code).score for code in (ADD, ADD.replace("+", "-"))] == [1, 0]


@pytest.mark.parametrize("kills, score", [(1, 1), (2, None)])
def test_a_program_that_is_killed_from_outside_is_tried_once_more(monkeypatch, kills, score):
    wait, left = runner._wait, [signal.SIGKILL] * kills

    def killed(process, seconds):
        if left:
            process.send_signal(left.pop())
        return wait(process, seconds)

    monkeypatch.setattr(runner, "_wait", killed)
    result = run(ADD)
    assert (result.score, result.failed) == (score, score is None)


@pytest.mark.parametrize("code", ["while True: print('x' * 9999)", "open('f', 'wb').write(bytes(2**25))"])
def test_output_is_limited(code, capfd):
    assert "too large" in run_program([code]).error
    assert capfd.readouterr() == ("", "")


def test_the_environment_is_clean_and_the_folder_is_removed(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "secret")
    error = run_program(["import os; raise ValueError(f'{os.getenv(\"SOME_API_KEY\")} {os.getcwd()}')"]).error
    _, key, folder = error.split(" ", 2)
    assert key == "None"
    assert "pixelworld-" in folder
    assert not os.path.lexists(folder)


@pytest.mark.parametrize("kernel", [False, True])
def test_a_loopback_server_is_out_of_reach(kernel):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; socket.create_connection({server.getsockname()})"
        if kernel:
            needs("network")
            code = "import socket; socket.socket()"
        assert run_program([code]).error.startswith("PermissionError")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("code", ["import os; os.fork()", "import subprocess; subprocess.Popen(['true'])"])
def test_no_process_can_be_started(code):
    assert run_program([code]).error.startswith("PermissionError")


def test_the_kernel_refuses_what_gets_past_python():
    needs("processes")
    assert run_program([LIBC + "assert libc.fork() == -1 and libc.kill(libc.getpid(), 0) == -1"]).error == ""
    assert run_program(["import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))"]).error


def test_files_outside_the_folder_cannot_be_changed(tmp_path):
    needs("writes")
    kept = tmp_path / "kept"
    kept.write_text("mine")
    for code in (f"open({str(kept)!r}, 'w')", f"import os; os.remove({str(kept)!r})"):
        assert run_program([code]).error.startswith("PermissionError")
    assert kept.read_text() == "mine"


def test_a_sandbox_that_cannot_start_is_an_error_and_no_wrong_answer(monkeypatch):
    monkeypatch.setattr(runner, "_environment", lambda folder: {"PYTHONHOME": folder})
    with pytest.raises(PixelWorldError, match="could not start"):
        run(ADD)
