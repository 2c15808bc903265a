import os
from dataclasses import replace

import pytest

from pixelworld.errors import SourceError, UsageError
from pixelworld.tasks import cache, reading
from pixelworld.tasks.base import AbsentPartError
from pixelworld.tasks.paths import matching
from pixelworld.tasks.sources import fetching
from pixelworld.tasks.sources.fetching import Check, open_source
from pixelworld.tasks.sources.repository import Folder
from support.task_data import PART, make_task, sums, write, write_repository

TASK = make_task(row_bytes=1)  # as if its rows held pictures


@pytest.fixture
def repository(tmp_path):
    return write_repository(tmp_path)


@pytest.fixture
def source(repository, tmp_path):
    return open_source(tmp_path)


@pytest.mark.parametrize(("limit", "taken"), [(1, 1), (4, 1), (5, 2), (12, 3), (99, 3), (None, 3)])
def test_a_limit_takes_only_the_files_that_it_needs(source, limit, taken):
    files = source.fetch(TASK, PART, limit)
    assert (len(files.paths), files.complete) == (taken, taken == 3)
    assert source.check(TASK, PART, limit) == Check(0, 4 * taken)


def test_a_limit_counts_the_filtered_rows_and_a_join_takes_every_file(source):
    assert len(source.fetch(TASK, replace(PART, where={"odd": True}), 3).paths) == 2
    assert source.fetch(TASK, replace(PART, whole=True), 1).complete


def sampled(source, task, limit, seed=0):
    return reading.sample_order(task, PART, source.fetch(task, PART, limit, seed), seed)[:limit]


def test_a_sample_is_seeded_and_spans_all_small_files(source):
    task = make_task()
    assert source.fetch(task, PART, 1).complete
    assert max(sampled(source, task, 4)) >= 4
    assert sampled(source, task, 4) == sampled(source, task, 9)[:4] != sampled(source, task, 4, seed=1)


def test_a_sample_of_large_files_stays_nested_as_more_are_fetched(source, monkeypatch):
    monkeypatch.setattr(fetching, "MOST_BYTES_FOR_A_SAMPLE", 100)
    few, many = sampled(source, make_task(), 3), sampled(source, make_task(), 10)
    assert max(few) < 4
    assert many[:3] == few
    assert many != sorted(many)


def test_the_files_of_the_sampled_records_are_the_ones_fetched(source, repository):
    for number in range(1, 13):
        write(repository / f"clips/{number}.bin", [number])
    task = make_task(record_files=lambda root, part, record: [f"clips/{record['answer']}.bin"])
    assert set(source.fetch(task, PART, 3, 5).further) == {f"clips/{i + 1}.bin" for i in sampled(source, task, 3, 5)}


def test_the_digest_follows_the_content_and_not_the_place(source, repository, tmp_path):
    first = source.fetch(TASK, PART).digest
    write_repository(tmp_path / "elsewhere")
    assert open_source(tmp_path / "elsewhere").fetch(TASK, PART).digest == first
    write(repository / "data/test-00002-of-00003.parquet", sums(50, 54))
    assert source.fetch(TASK, PART).digest != first


def test_a_large_file_is_hashed_once_until_it_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("PIXELWORLD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "REMEMBER_ABOVE_BYTES", 0)
    hashed, sha256 = [], cache.file_sha256
    monkeypatch.setattr(cache, "file_sha256", lambda path: hashed.append(path) or sha256(path))
    path = write(tmp_path / "a.json", [1])
    first = cache.file_digest(path)
    assert (cache.file_digest(path), len(hashed)) == (first, 1)
    status = path.stat()
    os.utime(write(tmp_path / "b.json", [2]).replace(path), ns=(status.st_atime_ns, status.st_mtime_ns))
    assert cache.file_digest(path) == sha256(path) != first


def test_an_unusable_cache_folder_is_done_without(tmp_path, monkeypatch):
    monkeypatch.setenv("PIXELWORLD_CACHE", str(write(tmp_path / "a_file.json", [])))
    assert cache.cache_folder("digests").is_dir()


def test_an_absent_part_is_told_from_a_broken_one(source, repository):
    with pytest.raises(AbsentPartError, match=r"has no data/dev-\*"):
        source.check(TASK, replace(PART, files=["data/test-*", "data/dev-*"]))
    with pytest.raises(AbsentPartError, match="has no folder acme/other"):
        source.check(make_task("acme/other"), PART)
    with pytest.raises(SourceError, match="no column 'hint'") as changed:
        source.check(TASK, replace(PART, columns=["hint"]))
    assert not isinstance(changed.value, AbsentPartError)


def test_a_gap_in_a_series_is_refused_since_it_would_shift_ids(source, repository):
    (repository / "data/test-00000-of-00003.parquet").rename(repository / "data/test-00003-of-00003.parquet")
    assert source.check(TASK, PART).rows == 12
    (repository / "data/test-00002-of-00003.parquet").unlink()
    with pytest.raises(SourceError, match="lacks data/test-00002-of-00003"):
        source.check(TASK, PART)


def test_a_series_without_its_last_file_serves_a_sample_and_never_the_whole(source, repository):
    (repository / "data/test-00002-of-00003.parquet").unlink()
    assert source.check(TASK, PART, 2).rows == 4
    assert not source.fetch(TASK, PART, 99).complete
    with pytest.raises(SourceError, match="lacks data/test-00002-of-00003"):
        source.check(TASK, PART)


def clips(files, part, limit):
    return [f"clips/{position}.bin" for position, _ in reading.FileReader().read(files, part, 0, limit or 99)]


def test_further_files_follow_the_limit_and_count_in_the_digest(source, repository):
    task = make_task(further_files=clips)
    for number in range(3):
        write(repository / f"clips/{number}.bin", [number])
    first = source.fetch(task, PART, 2)
    assert first.further == ("clips/0.bin", "clips/1.bin")
    write(repository / "clips/2.bin", ["not needed"])
    assert source.fetch(task, PART, 2).digest == first.digest
    write(repository / "clips/1.bin", ["needed"])
    assert source.fetch(task, PART, 2).digest != first.digest
    with pytest.raises(AbsentPartError, match=r"no clips/10\.bin, .* \(nor 6 more files\)"):
        source.check(task, PART)


def test_a_path_from_the_data_cannot_leave_the_repository(source, tmp_path):
    outside = write(tmp_path / "outside.json", [])
    for path in ("../../outside.json", str(outside)):
        with pytest.raises(AbsentPartError):
            source.fetch(make_task(further_files=lambda *_, path=path: [path]), PART)


def test_a_missing_extra_fails_its_task_in_the_check(source):
    with pytest.raises(SourceError, match=r"pip install '\.\[video\]'"):
        source.check(make_task(extras={"no_such_module": "video"}), PART)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.json", ["a.json"]),
        ("**/*.json", ["a.json", "b (1)/c.json", "b (1)/d/e.json"]),
        ("b (1)/*", ["b (1)/c.json"]),
        ("b (1)/**", ["b (1)/c.json", "b (1)/d/e.json"]),
    ],
)
def test_a_pattern_means_the_same_in_a_folder_and_in_a_listing(tmp_path, pattern, expected):
    names = ["a.json", "._a.json", "b (1)/c.json", "b (1)/d/e.json", ".cache/f.json"]
    for name in names:
        write(tmp_path / name, [])
    assert Folder(tmp_path).find(pattern) == matching(names, pattern) == expected


def test_a_wrong_source_is_a_usage_error(tmp_path):
    for spec in (tmp_path / "nowhere", ""):
        with pytest.raises(UsageError, match="is not a folder"):
            open_source(spec)
    with pytest.raises(UsageError, match="--revision"):
        open_source("sample", {"gsm8k": "main"})
