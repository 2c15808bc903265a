"""The Parquet files, and the Hub's limits."""

from collections import Counter
from dataclasses import replace

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelworld.build import estimate, shard
from pixelworld.build.jobs import TaskLayout
from pixelworld.build.plan import make_plan
from pixelworld.build.records import TaskRecords
from pixelworld.build.settings import Options
from pixelworld.renderers.style import load_style
from pixelworld.tasks.sources.fetching import open_source
from support.builds import Toy, record
from support.toy_task import TASK

PAPER = load_style("paper")


def metadata(toy, config):
    return pq.read_metadata(toy.out / toy.release.config(config).shards()[0].path)


@pytest.fixture
def toy(tmp_path):
    toy = Toy(tmp_path)
    toy.write("red-test", [record(str(index)) for index in range(7)])
    return toy


@pytest.mark.parametrize(
    ("cap", "value", "groups"), [("GROUP_IMAGE_ROWS", 3, [3, 3, 1]), ("GROUP_BYTES", 9000, [1] * 7)]
)
def test_row_groups_are_capped_by_rows_and_by_bytes(toy, monkeypatch, cap, value, groups):
    monkeypatch.setattr(shard, cap, value)
    toy.build([replace(TASK, shard_rows=100)])
    images = metadata(toy, "toy_peap")
    assert [images.row_group(index).num_rows for index in range(images.num_row_groups)] == groups
    assert metadata(toy, "toy_text").num_row_groups == 1


def test_images_are_stored_plain_with_a_page_index_and_features_that_datasets_3_reads(toy):
    toy.build(limit=1)
    file = metadata(toy, "toy_peap")
    columns = {column.path_in_schema: column for column in map(file.row_group(0).column, range(file.num_columns))}
    images = columns["images.list.element.bytes"]
    assert (images.compression, images.has_dictionary_page, images.is_stats_set) == ("UNCOMPRESSED", False, False)
    assert columns["text"].compression == "SNAPPY"
    assert all(column.has_offset_index for column in columns.values())
    assert b'"Sequence"' in file.metadata[b"huggingface"] and b'"List"' not in file.metadata[b"huggingface"]


@given(st.integers(0, 50_000), st.sampled_from([0, 300_000, 40_000_000]), st.sampled_from(["text", "peap"]))
def test_shards_cover_every_record_once_in_equal_shares(records, row_bytes, modality):
    task = replace(TASK, shard_rows=2000, row_bytes=row_bytes)
    ranges = estimate.shard_ranges(task, modality, records, estimate.row_bytes(task, modality, PAPER))
    assert [0, *(stop for _, stop in ranges)] == [*(start for start, _ in ranges), records]
    lengths = [stop - start for start, stop in ranges] or [1]
    assert 1 <= min(lengths) >= max(lengths) - 1
    assert max(lengths) * estimate.row_bytes(task, modality, PAPER) <= estimate.SHARD_BYTES


def test_a_heavier_style_gets_shorter_shards():
    task, noisy_png = replace(TASK, shard_rows=2000), load_style("paper", ["format=png"])
    usual, heavy = (
        estimate.shard_ranges(task, "peap", 100_000, estimate.row_bytes(task, "peap", s)) for s in (PAPER, noisy_png)
    )
    assert usual[0] == (0, 2000) and heavy[0][1] < 700


def test_long_prompts_get_shorter_shards(toy):
    toy.write("red-test", [record(str(index), "word " * 20_000) for index in range(60)])
    toy.write("blue-test", [record(str(index)) for index in range(60)])
    options, source = Options(out=toy.out), open_source(toy.source)
    plan = make_plan([replace(TASK, shard_rows=2000)], source, options, None).tasks[0]
    long, short = TaskLayout(TaskRecords(plan, source, options), source, options).blueprint("peap").section_jobs
    assert len(long) > 4 and len(short) == 1


def test_no_folder_holds_too_many_files():
    folders = Counter(estimate.shard_path("data/x", index).rpartition("/")[0] for index in range(50_000))
    assert max(folders.values()) < 10_000
