"""Builds of the toy task, in this process or in a real one."""

import hashlib
import json
import os
import subprocess
import sys
import time

from pixelworld.build.pipeline import build_release
from pixelworld.build.settings import Options
from pixelworld.release.reader import Release
from pixelworld.tasks.sources.fetching import open_source
from support import toy_task

PATIENCE = 180  # seconds; only a hang takes this long


def record(name, question=None, answer="4"):
    return {"id": name, "question": question or f"What follows {name}?", "answer": answer}


def tree(folder, state=False):
    """Every file's hash, by path. `state` includes the build's own folder, but for its logs and origins."""
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    files = {path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}
    left_out = (".pixelworld/logs/", ".pixelworld/origins.json") if state else ".pixelworld/"
    return {name: value for name, value in files.items() if not name.startswith(left_out)}


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


class Toy:
    """A source with four records in each part, and a release beside it. Use it in a `with` block to start processes."""

    def __init__(self, folder):
        self.source, self.out, self.signals = folder / "source", folder / "out", folder / "signals"
        self.signals.mkdir(parents=True)
        self._processes = []
        self.fill("toy")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self._processes:
            with process:
                process.kill()

    def fill(self, task):
        for part in ("red-test", "blue-test", "red-train", "blue-train"):
            self.write(part, [record(f"{part}-{index}") for index in range(4)], task)

    def write(self, part, records, task="toy"):
        path = self.file(part, task)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(item) + "\n" for item in records))

    def file(self, part, task="toy"):
        return self.source / "toys" / task / f"{part}.jsonl"

    def build(self, tasks=(toy_task.TASK,), **options):
        """Tests of other things shrink configs freely, so `replace` is set."""
        return build_release(tasks, open_source(self.source), Options(**{"out": self.out, "replace": True, **options}))

    @property
    def release(self):
        return Release.open(self.out)

    def column(self, config, column="id", split="test"):
        return [row[column] for row in self.release.rows(config, split, [column])]

    def arguments(self, *flags):
        return ["render", "--tasks", toy_task.__file__, "--source", self.source, "--out", self.out, *flags]

    def start(self, *flags, env=(), **popen):
        command = [sys.executable, "-m", "pixelworld", *map(str, self.arguments(*flags))]
        environment = {**os.environ, "TOY_SIGNALS": str(self.signals), **dict(env)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self._processes.append(subprocess.Popen(command, env=environment, start_new_session=True, **pipes, **popen))
        return self._processes[-1]

    def hold(self, name):
        """Whoever reaches this record waits until the returned file is deleted."""
        (path := self.signals / f"hold-{name}").touch()
        return path

    def pids(self, kind="pid"):
        return {int(path.name.partition("-")[2]) for path in self.signals.glob(f"{kind}-*")}


def finish(process):
    """The exit status and standard error. Workers share that stream, so this also waits for every one of them."""
    _, errors = process.communicate(timeout=PATIENCE)
    return process.returncode, errors
