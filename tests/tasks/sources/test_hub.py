"""The real client, against a stand-in on the loopback interface."""

import shutil
import socket
from dataclasses import replace

import pytest
from huggingface_hub import constants, hf_hub_download

from pixelworld.build.api import render
from pixelworld.errors import SourceError
from pixelworld.progress import collected_notes
from pixelworld.tasks.base import AbsentPartError
from pixelworld.tasks.registry import TASKS
from pixelworld.tasks.sources import hub as hub_module
from pixelworld.tasks.sources import hub_client
from pixelworld.tasks.sources.fetching import Check, open_source
from pixelworld.tasks.sources.sample import sample_folder
from support.hub_server import COMMIT, HubServer, rate_limit
from support.task_data import PART, PIN, REPO, make_task, read_all, sums, write, write_repository

TASK = make_task(row_bytes=1)  # as if its rows held pictures, so that a limit spares files
FIRST = "data/test-00000-of-00003.parquet"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    write_repository(tmp_path / "served")
    monkeypatch.setattr(hub_client, "FIRST_ANSWER_SECONDS", 60)  # the machine may be busy
    with HubServer(tmp_path / "served") as server:
        server.patch(monkeypatch, tmp_path / "home")
        server.slept = server.skip_sleeps(monkeypatch)
        yield server


@pytest.fixture
def go_offline(hub, monkeypatch):
    return lambda: monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)


@pytest.fixture
def dead_host(hub, monkeypatch):
    """A port of ours that refuses connections until it is told to listen."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{port.getsockname()[1]}")
        yield port


def size(hub, *paths):
    return sum((hub.root / REPO / path).stat().st_size for path in paths)


def test_the_hub_gives_what_a_folder_gives(hub):
    online, folder = open_source("hub"), open_source(hub.root)
    assert read_all(online, TASK) == read_all(folder, TASK)
    files = online.fetch(TASK, PART)
    assert (files.digest, files.revision) == (folder.fetch(TASK, PART).digest, PIN)
    assert sorted(hub.downloads) == [f"{REPO}/{path}" for path in files.paths]


def test_a_built_in_task_is_fetched_at_its_pin_and_a_shared_file_counts_once(hub):
    task = TASKS["tablebench"]
    served = shutil.copytree(sample_folder(task.name), hub.root / task.upstream.repo)
    source = open_source("hub")
    checks = [source.check(task, part) for part in task.parts]
    assert sum(check.download_bytes for check in checks) == (served / "TableBench_DP.jsonl").stat().st_size
    assert all(read_all(source, task, part) for part in task.parts)
    assert len(hub.downloads) == 1
    assert all(task.upstream.revision in path for _, path in hub.requests if path != "/")


def test_the_check_downloads_nothing_and_foresees_what_a_limit_takes(hub, monkeypatch):
    monkeypatch.setattr(hub_module, "PEEK_BYTES", 64)  # less than a footer
    source = open_source("hub")
    check = source.check(TASK, PART, 5)
    assert not hub.downloads
    files = source.fetch(TASK, PART, 5)
    assert check == Check(size(hub, *files.paths), 8)
    assert len(hub.downloads) == 2
    assert source.check(TASK, PART, 5).download_bytes == 0


def test_further_files_count_in_the_download(hub):
    write(hub.root / REPO / "clips/a b.bin", sums(0, 9))
    task, source = replace(TASK, further_files=lambda *_: ["clips/a b.bin"]), open_source("hub")
    assert source.check(task, PART, 1) == Check(size(hub, "clips/a b.bin"), 4)
    assert hub.downloads == [f"{REPO}/{FIRST}"]
    assert source.fetch(task, PART, 1).digest == open_source(hub.root).fetch(task, PART, 1).digest


def test_a_second_run_at_a_pin_asks_nothing(hub):
    first = open_source("hub").fetch(TASK, PART)
    hub.requests.clear()
    again = open_source("hub")
    assert (again.check(TASK, PART), again.fetch(TASK, PART)) == (Check(0, 12), first)
    assert not hub.requests


def test_a_branch_is_recorded_as_its_commit_and_read_offline(hub, go_offline):
    first = open_source("hub", {"sums": "main"}).fetch(TASK, PART, 1)
    assert first.revision == COMMIT
    go_offline()
    offline = open_source("hub", {"sums": "main"})
    assert offline.fetch(TASK, PART, 1) == first
    with pytest.raises(SourceError, match=r"HF_HUB_OFFLINE.*make demo"):
        offline.check(TASK, PART)


def test_files_cached_by_other_tools_serve_offline_but_never_as_the_whole_split(hub, go_offline):
    hf_hub_download(REPO, FIRST, repo_type="dataset", revision=PIN)
    go_offline()
    source = open_source("hub")
    assert len(read_all(source, TASK, limit=2)) == 4
    for part in (PART, replace(PART, files=["data/train-*"])):
        with pytest.raises(SourceError, match="not cached") as failure:
            source.check(TASK, part)
        assert not isinstance(failure.value, AbsentPartError)


def test_a_lost_pin_is_named_once_and_can_be_overridden(hub):
    hub.lost_revisions.add(PIN)
    source = open_source("hub")
    for _ in range(2):
        with pytest.raises(SourceError, match=f"{REPO} has no revision {PIN}.*--revision sums=REV.*--source DIR"):
            source.check(TASK, PART)
    assert sum(PIN in path for _, path in hub.requests) == 1
    assert len(read_all(open_source("hub", {"sums": "main"}), TASK)) == 12


@pytest.mark.parametrize("name", ["new.parquet", "new.jsonl"])
def test_a_changed_column_is_found_before_the_download(hub, name):
    write(hub.root / REPO / name, [{"query": "q", "answer": "a"}])
    with pytest.raises(SourceError, match=r"no column 'question' \(found: query, answer\).*--revision sums=REV"):
        open_source("hub").check(TASK, replace(PART, files=[name]))
    assert not hub.downloads


def test_a_gate_names_the_terms_and_a_token_opens_it(hub, monkeypatch):
    hub.gated[REPO] = "test-token"
    for call in (open_source("hub").check, open_source("hub").fetch):
        with pytest.raises(SourceError, match=f"gated. Accept its terms at {hub.url}/datasets/{REPO}.*HF_TOKEN"):
            call(TASK, PART)
    monkeypatch.setenv("HF_TOKEN", "test-token")
    assert len(read_all(open_source("hub"), TASK)) == 12


def test_one_missing_repository_or_part_does_not_stop_the_others(hub):
    source = open_source("hub")
    with pytest.raises(SourceError, match="no data set acme/gone, or it is private"):
        source.check(make_task("acme/gone"), PART)
    with pytest.raises(SourceError, match="is not a Hub id"):
        source.check(make_task("not/an/id"), PART)
    with pytest.raises(AbsentPartError, match=f"{REPO} at revision {PIN} has no dev"):
        source.check(TASK, replace(PART, files=["dev/*"]))
    assert source.check(TASK, PART, 1).rows == 4


def test_a_listing_of_several_pages_is_read_whole(hub):
    hub.page_size = 2
    assert len(read_all(open_source("hub"), TASK)) == 12


@pytest.mark.parametrize(
    ("method", "place"), [("GET", "/revision/"), ("GET", "/tree/"), ("GET", "/resolve/"), ("HEAD", "/resolve/")]
)
def test_a_rate_limit_is_waited_out_as_its_header_says_with_one_line(hub, capsys, method, place):
    hub.fail = lambda asked, path: asked == method and place in path and sum(hub.slept) < 240 and rate_limit(240)
    source = open_source("hub", {"sums": "main"})
    with collected_notes() as notes:
        source.check(TASK, PART)
        assert len(read_all(source, TASK)) == 12 and capsys.readouterr().err == ""
    assert 241 in hub.slept
    assert sum("rate limit is reached. Waiting 241 s, until" in note for note in notes) == 1


@pytest.mark.parametrize("limit", [rate_limit(9000), (429, {"Retry-After": 9000})])
@pytest.mark.parametrize(
    ("method", "place"), [("GET", "/revision/"), ("GET", "/tree/"), ("GET", "/resolve/"), ("HEAD", "/resolve/")]
)
def test_a_limit_of_hours_is_not_slept_through_and_says_when_to_run_again(hub, method, place, limit):
    hub.fail = lambda asked, path: asked == method and place in path and limit
    with pytest.raises(SourceError, match=r"does not serve .* Run the command again after \d\d:\d\d"):
        read_all(open_source("hub", {"sums": "main"}), TASK)
    assert sum(hub.slept) < 60


def test_a_rate_limit_that_outlasts_the_clients_retries_is_waited_out_too(hub):
    hub.failures += [rate_limit(100)] * 14
    assert len(read_all(open_source("hub"), TASK)) == 12 and sum(hub.slept) >= 202


@pytest.mark.parametrize(
    ("method", "place", "timeout"),
    [
        ("HEAD", "", (hub_client, "FIRST_ANSWER_SECONDS")),
        ("GET", "/tree/", (hub_module, "REQUEST_SECONDS")),
        ("GET", "/resolve/", (constants, "HF_HUB_DOWNLOAD_TIMEOUT")),
    ],
)
def test_one_timeout_is_no_outage(hub, monkeypatch, method, place, timeout):
    monkeypatch.setattr(*timeout, 1)
    left = ["silence"]
    hub.fail = lambda asked, path: asked == method and place in path and left and left.pop()
    assert open_source("hub").check(TASK, PART, 1).rows == 4 and not left


def test_a_task_that_keeps_failing_leaves_the_next_to_be_tried(hub, tmp_path, capsys):
    hub.fail = lambda method, path: "acme/sick" in path and 502
    tasks = [replace(make_task("acme/sick"), name="sick"), TASK]
    report = render(tasks, out=tmp_path / "out", limit=1)
    assert "sums_text" in report.config_names and list(report.missing) == ["sick"]
    assert "HTTP 502" in report.missing["sick"] and "Waiting" in report.notes[0]
    assert tuple(capsys.readouterr()) == ("", "")


def test_a_host_that_fails_everywhere_is_given_up_after_one_task(hub):
    hub.fail = lambda method, path: 502
    source = open_source("hub")
    for repo in ("acme/one", "acme/two"):
        with pytest.raises(SourceError, match=f"cannot reach .*{repo}.*HTTP 502.*make demo"):
            source.check(make_task(repo), PART)
    assert not any("acme/two" in path for _, path in hub.requests)


@pytest.mark.parametrize("data", [b"", b"PAR1", b"not Parquet at all", b"PAR1" + b"\xff" * 40 + b"\x10\0\0\0PAR1"])
def test_a_broken_file_is_no_outage(hub, data):
    (hub.root / REPO / "bad.parquet").write_bytes(data)
    assert open_source("hub").check(TASK, replace(PART, files=["bad.parquet"])) == Check(len(data), None)


def test_a_failed_download_is_a_source_error(hub):
    source = open_source("hub")
    source.check(TASK, PART, 1)
    (hub.root / REPO / FIRST).unlink()
    with pytest.raises(SourceError, match=f"sums: .*{REPO}.*HTTP 404"):
        source.fetch(TASK, PART, 1)


def test_a_refused_connection_gives_the_cause_and_the_remedy(dead_host):
    with pytest.raises(SourceError, match=r"cannot reach http://127\.0\.0\.1.*refused.*make demo.*--source DIR"):
        open_source("hub").check(TASK, PART)


def test_a_silent_host_is_waited_for_by_the_first_task_alone(dead_host, monkeypatch):
    dead_host.listen()
    monkeypatch.setattr(hub_client, "FIRST_ANSWER_SECONDS", 0.2)
    probes, probe = [], hub_client.HubClient._probe
    monkeypatch.setattr(hub_client.HubClient, "_probe", lambda client: probes.append(1) or probe(client))
    source = open_source("hub")
    for name in ("glue", "arc"):
        for part in TASKS[name].parts:
            with pytest.raises(SourceError, match=r"(no answer in|Timeout).*make demo"):
                source.check(TASKS[name], part)
    assert len(probes) == 2
