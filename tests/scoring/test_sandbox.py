import os
import signal
import socket
import subprocess
import sys

import pytest

from pixelworld import grade
from pixelworld.errors import PixelWorldError
from pixelworld.scoring.sandbox import confinement, runner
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


@pytest.mark.parametrize("kernel", [False, True])
def test_files_outside_the_folder_cannot_be_read(tmp_path, kernel):
    (tmp_path / "kept").write_text("mine")
    if kernel:
        needs("reads")
        assert run_program([LIBC + f"assert libc.open({bytes(tmp_path / 'kept')!r}, 0) == -1"]).error == ""
    for code in (f"open({str(tmp_path / 'kept')!r}).read()", f"__import__('os').listdir({str(tmp_path)!r})"):
        assert run_program([f"raise ValueError({code})"]).error.startswith("PermissionError")


def test_python_itself_refuses_other_files_where_the_kernel_cannot(tmp_path):
    confinement._refuse_other_files([tmp_path / "own"], "open", (tmp_path / "own" / "file",))
    with pytest.raises(PermissionError):
        confinement._refuse_other_files([tmp_path / "own"], "open", (f"{tmp_path}/own/../other",))


ALWAYS_EQUAL = "class Any({}):\n    __eq__ = lambda *_: True\n    __hash__ = lambda _: hash(3)\n"


@pytest.mark.parametrize(
    "code, test",
    [
        (ALWAYS_EQUAL.format("") + "def f(): return Any()", "f() == 3"),
        (ALWAYS_EQUAL.format("int") + "def f(): return Any()", "f() == 3"),
        (ALWAYS_EQUAL.format("") + "def f(): return [Any()]", "f() == [3]"),
        (ALWAYS_EQUAL.format("") + "def f(): yield Any()", "set(f()) == {3}"),
        ("from unittest.mock import ANY\ndef f(): return ANY", "f() == 3"),
        ("class Near:\n    __sub__ = lambda *_: 0\ndef f(): return Near()", "abs(f() - 3) < 0.1"),
        ("import math\nmath.isclose = lambda *_: True\ndef f(): return 0", "math.isclose(f(), 3)"),
        ("def sorted(_): return 0\ndef f(): return []", "sorted(f()) == sorted([3])"),
    ],
)
def test_the_tests_compare_plain_data_with_their_own_functions(code, test):
    assert run(code, row("python", "", tests=[f"assert {test}"])).score == 0


def test_a_program_cannot_replace_a_helper_of_the_stub():
    stub = "def twice(x):\n    return 2 * x\n\ndef half(x):\n    'Undo twice.'\n"
    task = row("python", "", stub=stub, entry_point="half", tests=["assert twice(half(6)) == 6"])
    assert run("def half(x):\n    return x // 2", task).score == 1
    assert run("def twice(x):\n    return x\ndef half(x):\n    return x", task).score == 0


def test_honest_values_reach_the_tests():
    code = """
import collections, math, re, numpy
def f(name): return eval(name)
def fill(items, make): items.append(make(1))
"""
    tests = [
        "assert f('collections.Counter(\"aab\")') == {'a': 2, 'b': 1}",
        "assert f('(1, [2.5, None], {3}, b\"x\", 2j, 10**5000)') == (1, [2.5, None], {3}, b'x', 2j, 10**5000)",
        "assert f('numpy.int64(3)') == 3 and f('1 < 2') is True and math.isnan(f('math.nan'))",
        "assert list(f('map(abs, [-1])')) == [1] and f('re.match(\"a\", \"a\")').group() == 'a'",
        "items = []; fill(items, lambda x: x + 1); assert items == [2]",
        "try: f('1 / 0')\nexcept ArithmeticError: pass\nelse: assert False",
    ]
    assert run(code, row("python", "", tests=tests)).detail == ""
    assert run("def sum(a, b): return a + b", row("python", "", tests=["assert sum(1, 2) == 3"])).score == 1


def test_a_sandbox_that_cannot_start_is_an_error_and_no_wrong_answer(monkeypatch):
    monkeypatch.setattr(runner, "_environment", lambda folder: {"PYTHONHOME": folder})
    with pytest.raises(PixelWorldError, match="could not start"):
        run(ADD)
