"""The reader, the manifest and the card."""

import fnmatch
import json
import shutil
from dataclasses import replace

import pytest
import yaml

from pixelworld.build.estimate import shard_path
from pixelworld.errors import PixelWorldError, UsageError
from pixelworld.release.card import is_our_card, make_card
from pixelworld.release.manifest import FORMAT_VERSION
from pixelworld.release.reader import Release
from support.builds import Toy, record
from support.toy_task import TASK
from support.toy_task import toy as toy_task


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    toy = Toy(tmp_path_factory.mktemp("toy"))
    toy.fill("other")
    toy.write("blue-test", [record("only")])
    toy.write("blue-train", [record("blank", answer=None)])
    toy.build([TASK, toy_task("other")], splits=["test", "train"])
    return toy.release


@pytest.fixture
def copy(release, tmp_path):
    return shutil.copytree(release.root, tmp_path / "copy")


def data_files(card):
    configs = yaml.safe_load(card.split("---\n")[1])["configs"]
    return {config["config_name"]: {item["split"]: item["path"] for item in config["data_files"]} for config in configs}


def test_rows_can_be_chosen_by_id_and_column(release):
    wanted = ["toy/blue/test/only", "toy/red/test/red-test-1", "no/such/row"]
    assert list(release.rows("toy_peap", columns=["source_id"], ids=wanted)) == [
        {"source_id": "red-test-1"},
        {"source_id": "only"},
    ]
    assert next(release.rows("toy_blue_peap"))["images"][0]["bytes"].startswith(b"\xff\xd8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["toy_blu_peap"], "nearest: toy_blue_peap"),
        (["toy_peap", "validation"], "only test, train"),
        (["toy_peap", "test", ["image"]], "no column 'image'"),
    ],
)
def test_wrong_names_are_explained_at_once(release, arguments, message):
    with pytest.raises(UsageError, match=message):
        release.rows(*arguments)


def test_a_lost_shard_is_named(copy):
    release = Release.open(copy)
    (path := copy / release.config("toy_text").shards()[0].path).unlink()
    with pytest.raises(PixelWorldError, match=path.parent.name):
        list(release.rows("toy_text"))


def test_a_folder_without_a_manifest_is_no_release(tmp_path):
    with pytest.raises(UsageError, match="is not a release"):
        Release.open(tmp_path)


def test_a_newer_format_is_refused_before_it_is_read(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"format": "pixelworld", "format_version": FORMAT_VERSION + 1}))
    with pytest.raises(UsageError, match="Install a newer PixelWorld"):
        Release.open(tmp_path)


@pytest.mark.parametrize("prefix", ["../", "/"])
def test_a_manifest_cannot_point_outside_its_release(copy, prefix):
    manifest = copy / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"data/', f'"{prefix}data/'))
    with pytest.raises(UsageError, match="not a Parquet file inside the release"):
        Release.open(copy)


def test_the_manifest_and_the_card_follow_from_the_manifest(release):
    assert release.manifest.to_json() == (release.root / "manifest.json").read_text()
    assert make_card(release.manifest) == (release.root / "README.md").read_text()


def test_the_card_lists_every_config_and_subsets_share_files(release):
    listed = data_files(make_card(release.manifest))
    assert set(listed) == set(release.config_names())
    assert listed["toy_peap"]["test"] == listed["toy_red_peap"]["test"] + listed["toy_blue_peap"]["test"]
    assert listed["toy_peap"]["test"] == [shard.path for shard in release.config("toy_peap").shards()]
    assert "train" not in listed["toy_blue_peap"]  # it has no row, and could not be loaded


def test_the_card_gives_true_counts_licences_and_surprises(release):
    card = make_card(release.manifest, "me/pixels")
    assert "| `toy_peap` | 5 | 4 |" in card and "| `other_text` | 8 | 8 |" in card
    assert "toy/blue/test has 1 row in the source, where 4 were expected" in card
    assert all(text in card for text in ("CC0", "@misc{toy}", 'load_dataset("me/pixels"'))
    assert "This is the sample" not in card and "This is the sample" in make_card(
        replace(release.manifest, sample=True)
    )
    assert is_our_card(card.encode())


def with_licence(release, licence):
    return replace(
        release.manifest, tasks={name: replace(info, licence=licence) for name, info in release.manifest.tasks.items()}
    )


@pytest.mark.parametrize(
    ("licence", "name"),
    [("CC BY 4.0", "cc-by-4.0"), ("no", "no"), ("1.0", "1.0"), ("a\n---\nb: c", "as-stated-for-each-task")],
)
def test_the_cards_licence_has_a_name_that_the_hub_takes(release, licence, name):
    header = yaml.safe_load(make_card(with_licence(release, licence)).split("---\n")[1])
    assert (header["license"], header["license_name"]) == ("other", name)


def test_a_licence_stays_text_in_the_card(release):
    card = make_card(with_licence(release, "<script>x</script> | ![a](b)\n# *{{ 7 }}* &amp; \udce9"))
    assert r"| &lt;script&gt;x&lt;/script&gt; \| !\[a\](b) # \*{{ 7 }}\* &amp;amp; \\udce9 |" in card


def test_a_task_can_be_left_out(release):
    public = release.manifest.without(["other"])
    card = make_card(public)
    assert not any("other" in name for name in (*data_files(card), *(shard.path for shard in public.shards())))
    assert "other is not included: may not be redistributed" in card


def test_many_shards_are_listed_as_patterns_that_match_nothing_else(release):
    config = release.config("toy_text")
    section = config.sections[0]
    folder = f"data/main-{section.fingerprint}"
    paths = [shard_path(folder, index) for index in range(5001)]
    section = replace(section, shards=tuple(replace(section.shards[0], path=path) for path in paths))
    manifest = replace(release.manifest, configs={config.name: replace(config, sections=(section,))})
    patterns = data_files(make_card(manifest))["toy_text"]["test"]
    assert len(patterns) == 2
    present = [*paths, f"{folder}/mine.parquet"]
    assert [path for pattern in patterns for path in fnmatch.filter(present, pattern)] == paths


def test_the_versions_of_a_tasks_other_software_are_recorded_and_decide_its_rows(tmp_path):
    toy = Toy(tmp_path)
    for version, built in (("1.0", 2), ("1.0", 0), ("2.0", 2)):
        task = replace(TASK, versions={"harness": version}, modalities=["text"])
        assert toy.build([task]).built_shards == built
    assert toy.release.manifest.tasks["toy"].versions == {"harness": "2.0"}
    assert "| local files, harness 2.0 |" in (toy.out / "README.md").read_text()
