"""What a build writes, and what a second one touches."""

import hashlib
import json
from dataclasses import replace

import pytest

from pixelworld.build import environment
from pixelworld.errors import UsageError
from pixelworld.release.reader import Release
from pixelworld.renderers.style import load_style
from support.builds import Toy, record, tree
from support.toy_task import TASK
from support.toy_task import toy as toy_task

BOTH = ("test", "train")
CLEAN = load_style("clean")


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


def changed_sections(before, after):
    """As "<config>/<split>/<subset>"."""
    new = [path.split("/") for path in after.keys() - before.keys()]
    return {f"{config}/{split}/{folder.partition('-')[0]}" for _, config, split, folder, _ in new}


def assert_paired(release):
    for config in release.manifest.configs.values():
        text = release.manifest.text_config(config)
        for split in config.splits:
            ours, theirs = (list(release.rows(each.name, split, ["id", "text"])) for each in (config, text))
            assert ours == theirs


def test_the_manifest_lists_exactly_the_files(toy):
    report = toy.build(seed=7)
    manifest = toy.release.manifest
    assert (report.exit_status, report.built_shards, report.built_rows) == (0, 6, 16)
    assert set(tree(toy.out)) == {"README.md", "manifest.json", *(shard.path for shard in manifest.shards())}
    for shard in manifest.shards():
        data = (toy.out / shard.path).read_bytes()
        assert (shard.bytes, shard.sha256) == (len(data), hashlib.sha256(data).hexdigest())
    peap, text = manifest.configs["toy_peap"], manifest.configs["toy_text"]
    assert (peap.seed, peap.style["name"], peap.prompt, peap.source) == (7, "paper", "direct", "folder")
    assert (text.seed, text.style) == (None, None)
    assert manifest.fonts and {"pillow", "pyarrow", "uharfbuzz"} <= manifest.libraries.keys()
    assert manifest.gaps() == []


def test_no_local_path_is_recorded(toy, tmp_path):
    toy.build([TASK, toy_task("absent")])
    assert list(toy.release.manifest.missing) == ["absent"]
    for name in ("README.md", "manifest.json"):
        assert tmp_path.name not in (toy.out / name).read_text()


def test_a_repeat_writes_nothing(toy):
    toy.build(splits=BOTH)
    files = [toy.out / name for name in tree(toy.out)]
    before = [(path.stat().st_ino, path.stat().st_mtime_ns) for path in files]
    report = toy.build(splits=BOTH)
    assert (report.built_shards, report.kept_shards) == (0, 12)
    assert [(path.stat().st_ino, path.stat().st_mtime_ns) for path in files] == before


def test_a_seed_rebuilds_the_images_alone_and_leaves_no_old_file(toy, tmp_path):
    toy.build()
    before = tree(toy.out)
    assert toy.build(seed=1).kept_shards == 2
    assert changed_sections(before, tree(toy.out)) == {"toy_peap/test/red", "toy_peap/test/blue"}
    toy.build(seed=1, out=tmp_path / "fresh")
    assert tree(toy.out, state=True) == tree(tmp_path / "fresh", state=True)


def test_a_changed_file_rebuilds_its_subset_alone(toy):
    toy.build()
    before = tree(toy.out)
    toy.write("blue-test", [record("new")])
    toy.build()
    assert changed_sections(before, tree(toy.out)) == {"toy_peap/test/blue", "toy_text/test/blue"}
    assert toy.column("toy_blue_peap") == ["toy/blue/test/new"]


def test_versions_rebuild_what_they_decide(toy, monkeypatch):
    toy.fill("other")
    toy.build([TASK, toy_task("other")], limit=1)
    before = tree(toy.out)
    toy.build([TASK, replace(toy_task("other"), version=2)], limit=1)
    assert {name.split("/")[0] for name in changed_sections(before, tree(toy.out))} == {"other_text", "other_peap"}
    before = tree(toy.out)
    monkeypatch.setattr(environment, "RENDERER_VERSION", -1)
    toy.build(limit=1)
    assert {name.split("/")[0] for name in changed_sections(before, tree(toy.out))} == {"toy_peap"}


def test_variants_and_tasks_are_added_beside_the_others(toy):
    toy.build()
    shards = {name: value for name, value in tree(toy.out).items() if name.endswith(".parquet")}
    toy.fill("other")
    toy.build(style=CLEAN)
    toy.build(prompt="cot", style=CLEAN)
    toy.build([toy_task("other")])
    expected = {
        "toy_text",
        "toy_peap",
        "toy_clean_peap",
        "toy_cot_text",
        "toy_cot_clean_peap",
        "other_text",
        "other_peap",
    }
    assert set(toy.release.config_names(subsets=False)) == expected
    assert shards.items() <= tree(toy.out).items()
    assert toy.column("toy_red_cot_clean_peap") == toy.column("toy_red_text")
    assert_paired(toy.release)


def test_a_small_trial_of_a_style_does_not_shrink_the_shared_text(toy):
    toy.build()
    toy.build(style=CLEAN, limit=1)
    assert [toy.release.config(name).count() for name in ("toy_text", "toy_peap", "toy_clean_text")] == [8, 8, 2]
    assert_paired(toy.release)
    toy.build(style=CLEAN)
    assert set(toy.release.config_names(subsets=False)) == {"toy_text", "toy_peap", "toy_clean_peap"}
    assert len(tree(toy.out)) == len(toy.release.manifest.shards()) + 2


def test_a_variant_keeps_its_text_when_the_source_changes(toy):
    toy.build(style=CLEAN)
    toy.write("red-test", [record("new")])
    toy.build()
    assert (toy.release.config("toy_text").count(), toy.release.config("toy_clean_text").count()) == (5, 8)
    assert_paired(toy.release)


def test_a_limit_gives_rows_of_each_subset_unchanged(toy):
    toy.build()
    whole = {row["id"]: row for row in toy.release.rows("toy_peap")}
    assert toy.build(limit=4).built_shards == 0
    toy.build(limit=1)
    assert list(toy.release.rows("toy_peap")) == [whole[row_id] for row_id in toy.column("toy_text")]
    assert toy.column("toy_peap", "subset") == ["red", "blue"]
    assert toy.release.manifest.gaps() == ["toy test is limited to 1 row a subset"]


def test_a_held_split_keeps_its_limit_and_follows_the_seed(toy, tmp_path):
    toy.build()
    toy.build(splits=["train"], limit=1, seed=3)
    config = toy.release.config("toy_peap")
    assert (config.count("test"), config.count("train"), config.seed) == (8, 2, 3)
    toy.build(seed=3, out=tmp_path / "fresh")
    assert config.shards("test") == Release.open(tmp_path / "fresh").config("toy_peap").shards("test")


@pytest.mark.parametrize("limit", [None, 3])
def test_train_leaves_out_unlabelled_rows_and_every_test_question(toy, limit):
    # The second is the last test question of another subset, which no limit may hide.
    leaked = " what FOLLOWS  blue-test-3?"
    rows = [record("a", answer=None), record("b", leaked), record("c"), record("d", answer=None), *map(record, "eg")]
    toy.write("red-train", rows)
    toy.build(splits=["train"], limit=limit)
    for name in ("toy_red_text", "toy_red_peap"):
        assert toy.column(name, "source_id", "train") == list("ceg")
        assert limit or toy.release.config(name).changes()[:2] == (2, 1)


def test_a_new_test_question_is_taken_out_of_a_held_train_split(toy):
    toy.build(splits=BOTH)
    toy.write("red-test", [record("new", "What follows blue-train-0?")])
    toy.build()
    assert toy.column("toy_blue_peap", "source_id", "train") == [f"blue-train-{index}" for index in (1, 2, 3)]


def test_an_absent_train_part_is_reported_and_the_rest_is_built(toy):
    toy.file("blue-train").unlink()
    report = toy.build(splits=BOTH)
    config = toy.release.config("toy_peap")
    assert (report.exit_status, config.count("train"), config.absent_subsets("train")) == (0, 4, ["blue"])
    assert report.notes == ["toy is built without what the source lacks: blue/train."]


def test_a_held_split_that_the_source_lost_is_not_dropped_unasked(toy):
    toy.build(splits=BOTH)
    before = tree(toy.out)
    toy.file("red-train").unlink()
    toy.file("blue-train").unlink()
    assert "would be lost" in toy.build(seed=1).missing["toy"]
    assert tree(toy.out) == before
    toy.build(splits=BOTH)
    assert toy.release.config("toy_peap").splits == ("test",)


def test_splits_may_come_in_separate_builds(toy):
    test, train = (replace(TASK, parts=[part for part in TASK.parts if part.split == split]) for split in BOTH)
    toy.write("red-train", [record("a", "What follows red-test-0?"), record("b")])
    toy.build([test])
    toy.build([train], splits=["train"])
    assert (toy.release.config("toy_peap").count(), toy.column("toy_red_peap", "source_id", "train")) == (8, ["b"])
    with pytest.raises(UsageError, match="another seed"):
        toy.build([train], splits=["train"], seed=1)
    toy.write("red-test", [record("c", "What follows b?")])
    assert toy.build([test]).notes[-1] == "Took 1 test question out of the train split of toy_peap."


@pytest.mark.parametrize(
    ("bad", "cause"),
    [(record("broken", answer=5), "AttributeError"), (record("broken", answer="\ud800"), "surrogate")],
)
def test_a_corrupt_record_stops_its_task_alone_and_keeps_the_old_config(toy, bad, cause):
    toy.build()
    old = list(toy.release.rows("toy_peap"))
    toy.fill("other")
    toy.write("red-test", [record("fine"), bad])
    report = toy.build([TASK, toy_task("other")])
    assert report.exit_status == 3
    assert "broken" in report.missing["toy"] and cause in report.missing["toy"]
    assert list(toy.release.rows("toy_peap")) == old
    assert toy.release.config("other_peap").count() == 8
    assert not toy.release.manifest.missing


def test_a_source_that_shrinks_during_the_build_is_noticed(toy):
    def progress(label, done, total):
        toy.write("red-test", [record("left")])

    assert "gave 1 records where 4 were counted" in toy.build(progress=progress).missing["toy"]


def test_a_missing_task_is_recorded_until_it_is_built(toy):
    assert toy.build([toy_task("other")]).exit_status == 3
    assert not toy.out.exists()
    assert toy.build([TASK, toy_task("other")]).exit_status == 3
    assert "other is not included" in (toy.out / "README.md").read_text()
    toy.fill("other")
    toy.build([toy_task("other")])
    assert not toy.release.manifest.missing


def test_a_task_without_a_labelled_row_is_missing(toy):
    for part in ("red-test", "blue-test"):
        toy.write(part, [record("a", answer=None)])
    assert "no labelled row" in toy.build().missing["toy"]


def test_strict_fails_on_substitutions_even_in_finished_shards(toy):
    toy.write("red-test", [record("bell", "Ring \x07 twice \x07"), record("plain")])
    toy.build()
    assert toy.release.config("toy_peap").changes().substituted_rows == 1
    assert json.loads(toy.column("toy_peap", "render")[0])["substitutions"][0]["count"] == 2
    before = tree(toy.out)
    report = toy.build(strict=True)
    assert report.exit_status == 1
    assert "toy/red/test/bell" in report.refused["toy"] and "U+0007" in report.refused["toy"]
    assert tree(toy.out) == before


def test_two_configs_cannot_spell_one_name(toy):
    toy.build()
    with pytest.raises(UsageError, match=r"toy_red_(text|peap) would stand for both"):
        toy.build([toy_task("toy_red")])
    with pytest.raises(UsageError, match="would pass for a prompt or a subset"):
        toy.build(style=replace(CLEAN, name="blue", quality=50))


def test_a_task_that_cannot_be_pickled_is_built_in_this_process(toy):
    local = replace(TASK, convert=lambda item, context: TASK.convert(item, context))
    assert toy.build([local], workers=2).built_rows == 16
