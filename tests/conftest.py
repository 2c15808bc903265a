import gc
import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "shared_data" in item.fixturenames:
            item.add_marker("real_data")


def pytest_collection_finish():
    # Otherwise each full collection of garbage walks every imported library and thousands of tests.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PIXELWORLD_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared_data():
    """Real upstream data and model replies, which are not part of the repository."""
    folder = os.environ.get("PIXELWORLD_TEST_DATA")
    if not folder:
        pytest.skip("PIXELWORLD_TEST_DATA is unset: it names a folder with hub/ and responses/")
    return Path(folder).resolve()


@pytest.fixture
def cli(capsys):
    """Run the command in this process."""
    from pixelworld.cli.main import main

    def run(*args):
        argv = [str(arg) for arg in args]
        try:
            status = main(argv)
        except SystemExit as stop:
            status = stop.code
        return subprocess.CompletedProcess(argv, status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def sample_release(tmp_path_factory):
    """The sample of every task. Copy it before changing it."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base  # so that the workers build it once
    out = shared / "sample" / "pixelworld"
    command = ["render", "--source", "sample", "--tasks", "all", "--splits", "test,train", "--out", out]
    with FileLock(shared / "sample.lock"):
        if not (out / "manifest.json").exists():
            done = subprocess.run([sys.executable, "-m", "pixelworld", *command], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
    return out
