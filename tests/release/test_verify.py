import hashlib
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pixelworld import Style
from support.builds import Toy


@pytest.fixture
def toy(tmp_path):
    toy = Toy(tmp_path)
    toy.build(splits=("test", "train"), workers=1)
    return toy


def first_shard(toy, config="toy_peap", split="test"):
    return toy.release.config(config).shards(split)[0]


def rewrite(toy, shard, change):
    """Change a shard's table, and its hash in the manifest, as a faulty builder would."""
    path = toy.out / shard.path
    pq.write_table(change(pq.read_table(path)), path)
    manifest = json.loads((toy.out / "manifest.json").read_text())
    for config in manifest["configs"].values():
        for entry in (entry for section in config["sections"] for entry in section["shards"]):
            if entry["path"] == shard.path:
                entry.update(bytes=path.stat().st_size, sha256=hashlib.sha256(path.read_bytes()).hexdigest())
    (toy.out / "manifest.json").write_text(json.dumps(manifest))


def with_first(column, value):
    def change(table):
        rows = table.to_pylist()
        rows[0][column] = value
        return pa.Table.from_pylist(rows, table.schema)

    return change


def problems(cli, toy, *flags):
    done = cli("verify", toy.out, *flags)
    assert done.returncode == 1
    return done.stderr


def test_the_sample_is_sound_and_draws_the_same_again(cli, sample_release):
    done = cli("verify", sample_release, "--rerender", 120)
    assert done.returncode == 0 and "Drew 120 rows again: 120 have the same pixels" in done.stdout


def test_variants_and_limits_side_by_side_are_sound(cli, toy):
    toy.build(style=Style(name="big", font_size=30), seed=3, limit=1, workers=1)
    toy.build(prompt="cot", workers=1)
    assert cli("verify", toy.out, "--rerender", 100).returncode == 0


def test_a_flipped_byte_and_a_missing_shard_are_named(cli, toy):
    flipped, missing = first_shard(toy).path, first_shard(toy, "toy_text").path
    data = bytearray((toy.out / flipped).read_bytes())
    data[len(data) // 2] ^= 1
    (toy.out / flipped).write_bytes(data)
    (toy.out / missing).unlink()
    found = problems(cli, toy)
    assert f"{flipped} has changed" in found and f"{missing} is missing" in found


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda table: table.slice(1), "has 1 rows, where the manifest says 2"),
        (lambda table: table.drop_columns("target"), "does not have the schema"),
        (lambda table: table.take([0, 0]), "not unique: toy/red/test/red-test-0"),
        (lambda table: table.take([1, 0]), "is not paired with"),
        (with_first("text", "Another question"), "is not paired with"),
    ],
    ids=["count", "schema", "ids", "order", "text"],
)
def test_faulty_rows_are_found(cli, toy, change, problem):
    rewrite(toy, first_shard(toy), change)
    assert problem in problems(cli, toy)


def test_a_test_question_in_train_is_found(cli, toy):
    rewrite(toy, first_shard(toy, "toy_text", "train"), with_first("meta", toy.column("toy_peap", "meta")[0]))
    assert "test questions in train: toy/red/train/red-train-0" in problems(cli, toy)


def test_other_pixels_are_found_by_drawing_again(cli, toy):
    record = json.loads(toy.column("toy_peap", "render")[0]) | {"pixel_hash": "0" * 32}
    rewrite(toy, first_shard(toy), with_first("render", json.dumps(record)))
    assert cli("verify", toy.out).returncode == 0
    assert "red-test-0 has other pixels" in problems(cli, toy, "--rerender", 100)


def test_the_cards_prose_is_free_but_its_configs_are_not(cli, toy):
    card = toy.out / "README.md"
    card.write_text(card.read_text() + "More words.")
    assert cli("verify", toy.out).returncode == 0
    card.write_text(card.read_text().replace("toy_peap/test", "elsewhere"))
    assert "README.md lists other" in problems(cli, toy)


def test_a_newer_format_and_no_release_get_clear_messages(cli, toy, tmp_path):
    path = toy.out / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    assert "format version 99" in cli("verify", toy.out).stderr
    assert cli("verify", tmp_path).returncode == 2


@pytest.mark.parametrize(("version", "status", "words"), [(1, 0, "only renderer 1 gives"), (999, 1, "renderer 999")])
def test_rows_that_an_older_renderer_drew_otherwise_are_counted_and_are_no_fault(cli, toy, version, status, words):
    record = json.loads(next(toy.release.rows("toy_peap"))["render"])
    rewrite(toy, first_shard(toy), with_first("render", json.dumps(record | {"pixel_hash": "0"})))
    manifest = json.loads((toy.out / "manifest.json").read_text())
    manifest["configs"]["toy_peap"]["renderer_version"] = version
    (toy.out / "manifest.json").write_text(json.dumps(manifest))
    done = cli("verify", toy.out, "--rerender", 16)
    assert done.returncode == status and words in done.stdout + done.stderr
    assert ("15 have the same pixels" in done.stdout and "draws 1 of them" in done.stdout) == (version == 1)
