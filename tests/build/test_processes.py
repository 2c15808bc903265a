"""Real processes, stopped at a chosen record."""

import os
import resource
import signal
import subprocess
import sys

import pytest

from pixelworld.tasks.registry import select
from support.builds import Toy, finish, record, tree, wait_for
from support.toy_task import __file__ as task_file

TASKS = select([task_file])


@pytest.fixture
def toy(tmp_path):
    with Toy(tmp_path) as toy:
        yield toy


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    toy = Toy(tmp_path_factory.mktemp("unbroken"))
    toy.build(TASKS, workers=1)
    return tree(toy.out, state=True)


def default_interrupt():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background job inherits it ignored


def stall(toy, *flags):
    """Starts a build whose text is kept, and which stops in the last record of its last shard."""
    toy.build(TASKS, seed=9)
    hold = toy.hold("blue-test-3")
    process = toy.start(*flags, preexec_fn=default_interrupt)
    wait_for(lambda: toy.pids("held"))
    return process, hold


def test_workers_give_the_same_bytes_and_import_nothing_heavy(toy, unbroken):
    status, errors = finish(process := toy.start("--workers", 3, env={"PYTHONHASHSEED": "123", "LC_ALL": "C"}))
    assert status == 0, errors
    assert tree(toy.out, state=True) == unbroken
    assert len(toy.pids()) == 3 and process.pid not in toy.pids()
    for path in toy.signals.glob("pid-*"):
        assert not {"datasets", "matplotlib", "pydantic"} & set(path.read_text().split())


@pytest.mark.parametrize(("stop", "workers"), [(signal.SIGINT, 1), (signal.SIGINT, 2), (signal.SIGKILL, 2)])
def test_a_stopped_build_leaves_no_worker_and_the_old_config_and_then_resumes(toy, unbroken, stop, workers):
    process, _ = stall(toy, "--workers", workers)
    # Ctrl-C goes to the terminal's whole process group.
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
    status, errors = finish(process)
    assert status == (130 if stop == signal.SIGINT else -stop)
    assert "Traceback" not in errors
    assert toy.release.config("toy_peap").seed == 9
    assert len(toy.column("toy_peap", "images")) == 8
    assert toy.build(TASKS).kept_shards > 2
    assert tree(toy.out, state=True) == unbroken


def test_a_killed_worker_is_replaced(toy, unbroken):
    process, hold = stall(toy, "--workers", 2)
    os.kill(toy.pids("held").pop(), signal.SIGKILL)
    hold.unlink()
    status, errors = finish(process)
    assert status == 0 and "A worker died" in errors
    assert tree(toy.out, state=True) == unbroken


def test_a_record_that_kills_every_worker_ends_the_build(toy, unbroken):
    toy.build(TASKS, seed=9)
    (toy.signals / "die-blue-test-3").touch()
    status, errors = finish(toy.start("--workers", 2))
    assert status == 1 and "3 workers died" in errors and "toy/blue/test" in errors
    toy.build(TASKS)
    assert tree(toy.out, state=True) == unbroken


def test_a_write_that_finds_no_room_is_explained_and_resumed(toy, unbroken):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    status, errors = finish(toy.start("--workers", 2, env={"PYTHONDONTWRITEBYTECODE": "1"}, preexec_fn=limit_files))
    assert status == 1 and "no room is left" in errors and "Traceback" not in errors
    assert not list(toy.out.rglob("*.tmp"))
    assert toy.build(TASKS).kept_shards >= 1
    assert tree(toy.out, state=True) == unbroken


def test_a_workers_source_error_reaches_the_user(toy):
    toy.write("red-test", [record("fine"), record("broken", answer=5)])
    status, errors = finish(toy.start("--workers", 2))
    assert status == 3 and "id broken" in errors and "Traceback" not in errors


@pytest.mark.parametrize("first_flags", [(), ("--shard", "0/1")])
def test_a_second_build_waits_and_both_results_are_kept(toy, tmp_path, first_flags):
    first, hold = stall(toy, *first_flags)
    second = toy.start("--style", "clean")
    assert "Waiting for another build" in second.stderr.readline()
    hold.unlink()
    assert (finish(first)[0], finish(second)[0]) == (0, 0)
    assert toy.build(TASKS).built_shards == 0
    assert set(toy.release.config_names(subsets=False)) == {"toy_text", "toy_peap", "toy_clean_peap"}
    assert set(tree(toy.out)) == {
        "README.md",
        "manifest.json",
        *(shard.path for shard in toy.release.manifest.shards()),
    }


def test_shares_run_at_once_and_a_last_run_only_writes_the_manifest(toy, unbroken):
    holds = [toy.hold(f"{subset}-test-{index}") for subset in ("red", "blue") for index in (0, 2)]
    shares = [toy.start("--shard", f"{index}/2") for index in (1, 2)]
    wait_for(lambda: len(toy.pids("held")) == 2)
    for hold in holds:
        hold.unlink()
    assert [finish(share)[0] for share in shares] == [0, 0]
    assert not (toy.out / "manifest.json").exists()
    assert toy.build(TASKS).built_shards == 0
    assert tree(toy.out, state=True) == unbroken


def test_shares_do_not_overlap_and_the_last_run_builds_what_they_left(toy, unbroken):
    built = [toy.build(TASKS, shard=(index, 3)) for index in (0, 1)]
    assert [report.kept_shards for report in built] == [0, 0]
    last = toy.build(TASKS)
    assert last.built_shards > 0 and last.built_shards + sum(report.built_shards for report in built) == 6
    assert tree(toy.out, state=True) == unbroken


SCRIPT = """
import os, sys, threading, pixelworld as pw
held = threading.Lock() if sys.argv[3] == "locked" else None
def convert(record, context):
    return pw.Example(blocks=[pw.Text(record["question"])], answer=str(os.getpid()), meta={"held": bool(held)})
parts = [pw.Part(files=[f"{name}-test.jsonl"], subset=name) for name in ("red", "blue")]
task = pw.Task(name="mine", upstream=pw.Upstream(folder=sys.argv[1]), parts=parts, convert=convert, modalities=["text"])
print(os.getpid(), *pw.render(task, out=sys.argv[2], workers=2).check().notes)
"""


@pytest.mark.parametrize("kind", ["plain", "locked"])
def test_a_scripts_task_reaches_the_workers_or_says_why_not(toy, kind):
    command = [sys.executable, "-c", SCRIPT, toy.source / "toys/toy", toy.out, kind]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    pid, _, note = done.stdout.strip().partition(" ")
    builders = set(toy.column("mine_text", "answer"))
    if kind == "plain":
        assert len(builders - {pid}) == 2 and not note
    else:
        assert builders == {pid} and "mine cannot be sent to workers" in note
