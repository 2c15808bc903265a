"""The text and table tasks on copies of their upstream repositories."""

import functools
import json
from collections import Counter

import pyarrow.parquet as pq
import pytest

from pixelworld.tasks.base import AbsentPartError
from pixelworld.tasks.registry import TASKS
from pixelworld.tasks.sources.fetching import open_source
from pixelworld.tasks.sources.sample import sample_folder
from support.task_data import read_all

HUB_ROWS = {
    "glue": 59879,
    "superglue": 19293,
    "mmlu_pro": 12032,
    "arc": 3548,
    "gsm8k": 1319,
    "mbpp": 757,
    "tablebench": 886,
}
COPIED_RECORD_ROWS = 200


@pytest.fixture(scope="module")
def source(shared_data):
    return open_source(shared_data / "hub")


@pytest.fixture(scope="module")
def read(source):
    @functools.cache
    def of_part(name, index, prompt):
        return read_all(source, TASKS[name], TASKS[name].parts[index], prompt)

    def entries(name, subset=None, split="test", prompt="direct"):
        parts = enumerate(TASKS[name].parts)
        chosen = [index for index, part in parts if part.split == split and subset in (None, part.subset)]
        return [entry for index in chosen for entry in of_part(name, index, prompt)]

    return entries


def scored_parts(name):
    return [part for part in TASKS[name].parts if part.split == "test"]


@pytest.mark.parametrize("name", HUB_ROWS)
def test_every_row_converts_and_has_its_own_id(read, name):
    expected = {part.subset: part.expected for part in scored_parts(name)}
    assert sum(expected.values()) == HUB_ROWS[name]
    if name == "superglue":
        expected["record"] = COPIED_RECORD_ROWS
    entries = read(name)
    assert Counter(entry.subset for entry in entries) == expected
    assert len({entry.id for entry in entries}) == len(entries)


@pytest.mark.parametrize("name", [name for name in HUB_ROWS if name != "tablebench"])
def test_the_sample_has_upstreams_files_and_columns(source, name):
    for part in scored_parts(name):
        files = source.fetch(TASKS[name], part)
        real, ours = (pq.read_schema(root / files.paths[0]) for root in (files.root, sample_folder(name)))
        assert sorted(ours.names) == sorted(real.names)


@pytest.mark.parametrize("name", ["glue", "superglue"])
def test_answers_are_the_label_names_that_upstream_stores(source, read, name):
    checked = 0
    for part in scored_parts(name):
        entries = read(name, part.subset)
        if entries[0].example.metric == "label":
            files = source.fetch(TASKS[name], part)
            table = pq.ParquetFile(files.root / files.paths[0]).read(["label"])
            metadata = pq.read_schema(files.root / files.paths[0]).metadata
            names = json.loads(metadata[b"huggingface"])["info"]["features"]["label"]["names"]
            assert [entry.example.answer for entry in entries] == [names[n] for n in table["label"].to_pylist()]
            checked += 1
    assert checked == {"glue": 8, "superglue": 6}[name]


def test_glue(source, read):
    assert [entry.source_id for entry in read("glue", "mrpc")[:3]] == ["9", "18", "25"]
    assert {entry.example.answer for entry in read("glue", "stsb") if len(entry.example.answer) > 5} == {"2.33333"}
    assert not any(" \n" in entry.example.text for entry in read("glue", "sst2"))
    assert len(read("glue", "cola", "train")) == 300
    with pytest.raises(AbsentPartError):
        read("glue", "qqp", "train")


def test_superglue(read):
    assert len({entry.example.meta["group"] for entry in read("superglue", "multirc")}) == 953
    assert sum(len(entry.example.answers) == 2 for entry in read("superglue", "record", "train")) == 12
    for entry in read("superglue", "record"):
        assert "@highlight" not in entry.example.text
        assert entry.example.answer in entry.example.choices
    assert all(entry.example.text.count("*") == 2 for entry in read("superglue", "wsc"))


def test_mmlu_pro(read):
    examples = {entry.source_id: entry.example for entry in read("mmlu_pro")}
    assert examples["3983"].answer == "C"
    assert sum(len(example.choices) < 10 for example in examples.values()) == 2050
    assert sum("\x08" in example.text for example in examples.values()) == 15


def test_arc(read):
    assert Counter(len(entry.example.choices) for entry in read("arc")) == {3: 11, 4: 3530, 5: 7}
    assert {entry.example.answer for entry in read("arc")} <= set("ABCDE")
    assert len(read("arc", split="train")) == 2251 + 1119


def test_gsm8k(read):
    assert sum(int(entry.example.answer) < 0 for entry in read("gsm8k")) == 2
    train = [entry.example for entry in read("gsm8k", split="train")]
    assert len(train) == 7473
    assert not any(mark in example.target for example in train for mark in ("<<", ">>", "####"))


def test_mbpp(read):
    assert [entry.source_id for entry in read("mbpp") if entry.example.meta["setup"]] == ["367"]
    assert sum(entry.example.meta["imports"] == ["import math"] for entry in read("mbpp")) == 13
    assert len(read("mbpp", split="train")) == 374 + 120
    assert not any("\r" in entry.example.text + entry.example.target for entry in read("mbpp"))


@pytest.mark.parametrize(("prompt", "name"), [("direct", "TableBench_DP.jsonl"), ("cot", "TableBench_TCoT.jsonl")])
def test_tablebench_has_upstreams_instructions_and_cells(shared_data, read, prompt, name):
    path = shared_data / "hub" / TASKS["tablebench"].upstream.repo / name
    upstream = [json.loads(line) for line in path.read_bytes().splitlines()]
    ours = []
    for entry in read("tablebench", prompt=prompt):
        before, table, after = entry.example.blocks
        as_json = str({"columns": table.columns, "data": table.rows})
        ours.append(f"{before.text.removesuffix(':')} in JSON format:\n[TABLE] \n{as_json}\n\n{after.text}")
    assert sorted(ours) == sorted(record["instruction"].strip() for record in upstream)
    assert len({entry.source_id for entry in read("tablebench")}) == 885
