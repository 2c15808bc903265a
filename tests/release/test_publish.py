import json
import os
import re
import subprocess
import sys

import pytest

from pixelworld.release import publish
from pixelworld.release.reader import Release
from support import toy_task
from support.builds import Toy, tree
from support.hub_server import rate_limit
from support.upload_server import TOKEN, UploadServer

REPO = "owner/pixelworld"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with UploadServer(tmp_path / "hub") as server:
        server.patch(monkeypatch, tmp_path / "home")
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        server.slept = server.skip_sleeps(monkeypatch)
        server.folder = server.root / REPO
        yield server


@pytest.fixture
def toy(tmp_path):
    toy = Toy(tmp_path / "toy")
    toy.build(workers=1)
    return toy


def published(hub):
    return {"README.md", "manifest.json", *(shard.path for shard in Release.open(hub.folder).manifest.shards())}


def test_the_published_release_loads_from_the_hub(hub, cli, sample_release, tmp_path):
    done = cli("publish", sample_release, "--repo", REPO, "--allow-sample")
    assert done.returncode == 0, done.stderr
    assert all(len(added) + len(removed) <= 100 for added, removed in hub.commits) and len(hub.commits) > 2
    assert [index for index, (added, _) in enumerate(hub.commits) if "README.md" in added] == [len(hub.commits) - 1]
    assert set(tree(hub.folder, state=True)) == published(hub)
    front_matter = (hub.folder / "README.md").read_text().split("---\n")[1]
    for task in ("slidevqa", "wiki_ss", "vstar", "tallyqa", "mvbench", "infovqa"):
        assert f"Leaving out {task}" in done.stdout and task not in front_matter
        assert not any(task in path for path in tree(hub.folder))
    assert cli("verify", hub.folder).returncode == 0
    script = (
        "import json, datasets;"
        f"rows = datasets.load_dataset({REPO!r}, 'mmlu_pro_peap', split='test');"
        "print(json.dumps([[row['id'], row['images'][0].format] for row in rows]))"
    )
    environment = os.environ | hub.env(tmp_path / "reader")
    loaded = subprocess.run(
        [sys.executable, "-c", script], env=environment, cwd=tmp_path, capture_output=True, text=True
    )
    expected = [[row["id"], "JPEG"] for row in Release.open(sample_release).rows("mmlu_pro_peap", columns=["id"])]
    assert loaded.returncode == 0 and json.loads(loaded.stdout) == expected, loaded.stderr


def test_a_cut_off_upload_resumes_and_a_repeat_uploads_nothing(hub, cli, toy, monkeypatch):
    monkeypatch.setattr(publish, "FILES_A_COMMIT", 3)
    hub.commit_failures = [None, 400]
    failed = cli("publish", toy.out, "--repo", REPO)
    assert failed.returncode == 1 and "run the command again" in failed.stderr
    assert not (hub.folder / "README.md").exists()
    assert "3 shards uploaded, 3 already there" in cli("publish", toy.out, "--repo", REPO).stdout
    assert "0 shards uploaded, 6 already there" in cli("publish", toy.out, "--repo", REPO).stdout
    assert hub.uploads == 6 and set(tree(hub.folder)) == published(hub)


def test_only_our_own_stale_shards_are_removed(hub, cli, toy, monkeypatch):
    monkeypatch.setattr(publish, "FILES_A_COMMIT", 3)
    cli("publish", toy.out, "--repo", REPO)
    theirs = Release.open(hub.folder).config("toy_peap").shards()[0].path.replace(".parquet", "-mine.parquet")
    (hub.folder / theirs).write_bytes(b"someone else's")
    toy.build(seed=1, workers=1)
    hub.commit_failures = [None, 400]
    assert cli("publish", toy.out, "--repo", REPO).returncode == 1
    assert cli("verify", hub.folder).returncode == 0
    toy.build(seed=2, workers=1)
    hub.commits.clear()
    assert "7 old ones removed" in cli("publish", toy.out, "--repo", REPO).stdout
    assert set(tree(hub.folder)) == published(hub) | {theirs}
    assert "README.md" in next(added for added, removed in hub.commits if removed)


def test_a_rate_limit_is_waited_out_as_its_header_says(hub, cli, toy):
    hub.commit_failures = [rate_limit(200), (429, {"Retry-After": "3500"}), 503]
    done = cli("publish", toy.out, "--repo", REPO)
    assert (done.returncode, hub.slept) == (0, [201, 3501, 2])
    assert re.search(r"rate limit is reached. Waiting 3,501 s, until \d\d:\d\d", done.stderr)
    assert set(tree(hub.folder)) == published(hub)


def test_a_commit_limit_that_names_no_end_is_tried_for_an_hour(hub, cli, toy):
    hub.commit_failures = [rate_limit(7, remaining=480)] * 99  # the header is about another limit
    done = cli("publish", toy.out, "--repo", REPO)
    assert done.returncode == 1 and 3600 <= sum(hub.slept) <= 3900
    assert re.search(r"Run the command again after \d\d:\d\d; what is uploaded is kept", done.stderr)


def test_a_longer_limit_says_at_once_when_to_run_again(hub, cli, toy):
    hub.commit_failures = [(429, {"Retry-After": "86400"})]
    done = cli("publish", toy.out, "--repo", REPO)
    assert (done.returncode, hub.slept) == (1, []) and re.search(r"again after \d\d:\d\d on 2", done.stderr)


def test_a_listing_of_several_pages_is_read_whole(hub, cli, toy):
    hub.page_size = 4
    cli("publish", toy.out, "--repo", REPO)
    assert "0 shards uploaded, 6 already there" in cli("publish", toy.out, "--repo", REPO).stdout


@pytest.mark.parametrize("name", ["README.md", "manifest.json", "shard"])
def test_a_foreign_file_is_never_overwritten(hub, cli, toy, name):
    path = hub.folder / (toy.release.manifest.shards()[0].path if name == "shard" else name)
    path.parent.mkdir(parents=True)
    path.write_text("theirs")
    done = cli("publish", toy.out, "--repo", REPO)
    assert done.returncode == 2 and path.name in done.stderr
    assert hub.commits == [] and path.read_text() == "theirs"


def test_samples_partial_and_damaged_releases_are_refused(hub, cli, toy, sample_release):
    assert "--allow-sample" in cli("publish", sample_release, "--repo", REPO).stderr
    toy.build(limit=1, workers=1)
    assert "limited to 1 row" in cli("publish", toy.out, "--repo", REPO).stderr
    assert cli("publish", toy.out, "--repo", REPO, "--allow-partial", "--dry-run").returncode == 0
    (toy.out / toy.release.manifest.shards()[0].path).unlink()
    assert cli("publish", toy.out, "--repo", REPO, "--allow-partial").returncode == 1
    assert "OWNER/NAME" in cli("publish", toy.out, "--repo", "no-owner").stderr
    assert hub.requests == hub.commits == []


def test_configs_on_the_hub_are_not_dropped_unasked(hub, cli, toy, tmp_path):
    cli("publish", toy.out, "--repo", REPO)
    toy.fill("other")
    toy.build([toy_task.toy("other")], out=tmp_path / "other", workers=1)
    done = cli("publish", tmp_path / "other", "--repo", REPO)
    assert done.returncode == 2 and "toy_peap" in done.stderr


def test_the_users_folders_are_not_published(hub, cli, toy):
    toy.build([toy_task.TASK, toy_task.toy("absent")], workers=1)
    assert cli("publish", toy.out, "--repo", REPO).returncode == 2
    assert cli("publish", toy.out, "--repo", REPO, "--allow-partial").returncode == 0
    assert all(str(toy.source) not in (hub.folder / name).read_text() for name in ("README.md", "manifest.json"))


def test_a_dry_run_lists_files_and_sizes(hub, cli, toy):
    listed = cli("publish", toy.out, "--repo", REPO, "--dry-run").stdout
    assert all(shard.path in listed for shard in toy.release.manifest.shards())
    assert "kB" in listed and "Would publish 8 files" in listed and hub.requests == []


def test_the_token_is_never_printed_or_stored(hub, cli, toy, tmp_path, monkeypatch):
    done = cli("publish", toy.out, "--repo", REPO)
    assert TOKEN not in done.stdout + done.stderr
    assert not any(TOKEN.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    monkeypatch.setenv("HF_TOKEN", "hf_readOnly")
    refused = cli("publish", toy.out, "--repo", "owner/other")
    assert refused.returncode == 1 and "may not write" in refused.stderr and "hf_readOnly" not in refused.stderr
    monkeypatch.setenv("HF_TOKEN", "")
    assert "hf auth login" in cli("publish", toy.out, "--repo", REPO).stderr
