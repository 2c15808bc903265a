"""Which rows `--limit` takes."""

import json

import pytest

import pixelworld
from pixelworld import Example, Part, Task, Text, Upstream, render
from pixelworld.release.reader import Release
from pixelworld.release.sampling import sampled_ids


def to_example(record, context):
    passage = Text(f"Passage {record['n'] // 10}.")
    meta = {"group": record["n"] // 3} if context.subset == "groups" else {}
    blocks = [passage, Text(f"Question {record['n']} of {context.split}?")]
    return Example(blocks=blocks, context=[passage], answer="1", meta=meta) if record["n"] % 7 else None


@pytest.fixture
def rows(tmp_path):
    """Returns the text rows of a build of 100 records, in which ten in a row share a passage."""
    (tmp_path / "rows.jsonl").write_text("".join(f'{{"n": {n}}}\n' for n in range(100)))
    places = [("plain", "test"), ("groups", "test"), ("plain", "train")]
    parts = [Part(files=["rows.jsonl"], subset=subset, split=split) for subset, split in places]
    task = Task(name="t", upstream=Upstream(folder=tmp_path), parts=parts, convert=to_example, modalities=["text"])

    def build(config="t_plain_text", split="test", **flags):
        built = render(task, out=tmp_path / "out", splits=split, replace=True, **flags).check()
        return list(Release.open(built).rows(config, split))

    return build


def ids(rows):
    return {row["id"] for row in rows}


@pytest.mark.parametrize("split", ["test", "train"])
def test_a_sample_is_spread_seeded_and_nested(rows, split):
    small, large = rows(split=split, limit=8), rows(split=split, limit=20)
    assert (len(small), len(large)) == (8, 20) and ids(small) < ids(large)
    assert len({json.loads(row["meta"])["cluster"] for row in small}) > 3
    assert ids(rows(split=split, limit=8, seed=1)) != ids(small)


def test_it_is_the_sample_that_evaluate_takes_with_whole_questions(rows):
    whole = rows("t_text")
    assert ids(rows("t_text", limit=10, seed=3)) == sampled_ids(whole, 10, 3)
    assert rows("t_text", limit=10, seed=3) == [row for row in whole if row["id"] in sampled_ids(whole, 10, 3)]


def test_load_takes_the_same_sample_and_every_modality_the_same_clusters(tmp_path):
    flags = {"source": "sample", "limit": 1, "seed": 2}
    release = Release.open(render("superglue_boolq", out=tmp_path, **flags))
    [loaded] = pixelworld.load("superglue_boolq_text", "test", streaming=True, **flags)
    for modality in ("text", "peap", "semi"):
        [row] = release.rows(f"superglue_{modality}")
        assert (row["id"], json.loads(row["meta"])["cluster"]) == (loaded["id"], json.loads(loaded["meta"])["cluster"])


def test_forty_real_questions_come_from_many_passages(shared_data):
    loaded = pixelworld.load("xquad_en_text", "test", source=shared_data / "hub", limit=40, streaming=True)
    assert len({json.loads(row["meta"])["cluster"] for row in loaded}) > 15
