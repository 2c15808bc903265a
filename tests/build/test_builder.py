"""Both ways in, on the installed `datasets`. Other versions are tested in tests/extras/."""

import json

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import pixelworld
from pixelworld.errors import SourceError, UsageError
from pixelworld.release.reader import Release
from pixelworld.renderers.style import PRESETS
from support.builds import Toy, record


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)


def stored(dataset):
    return dataset.data.table.to_pylist()


def write_gsm8k(source, question, answer="#### 4"):
    (folder := source / "openai" / "gsm8k" / "main").mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table({"question": [question], "answer": [answer]}), folder / "test-00000-of-00001.parquet")


def test_a_release_loads_plain_and_streaming_and_a_new_render_is_not_hidden_by_the_cache(tmp_path):
    toy = Toy(tmp_path)
    seen = []
    for seed, question in ((0, "One?"), (1, "One?"), (1, "Two?")):
        toy.write("red-test", [record("a", question)])
        toy.build(seed=seed, limit=1)
        seen.append(stored(datasets.load_dataset(str(toy.out), "toy_red_peap", split="test")))
        assert seen[-1] == list(toy.release.rows("toy_red_peap"))
    assert seen[0] != seen[1] != seen[2]
    streamed = list(datasets.load_dataset(str(toy.out), "toy_peap", split="test", streaming=True))
    assert [row["id"] for row in streamed] == toy.column("toy_peap")
    assert list(streamed[0]["images"][0].size) == json.loads(streamed[0]["render"])["sizes"][0]


@pytest.mark.parametrize(
    ("name", "split"),
    [("mmlu_pro_peap", "test"), ("glue_cola_peap", "train"), ("tablebench_semi", "test"), ("mmmu_pro_text", "test")],
)
def test_load_gives_the_rows_of_the_release(sample_release, name, split):
    assert stored(pixelworld.load(name, split, source="sample")) == list(Release.open(sample_release).rows(name, split))


def test_the_builder_knows_every_config_of_a_release(sample_release):
    assert set(Release.open(sample_release).config_names()) <= set(pixelworld.PixelWorld.builder_configs)


def test_it_knows_every_preset():
    assert {f"math500_{style}_peap" for style in PRESETS if style != "paper"} <= set(
        pixelworld.PixelWorld.builder_configs
    )


def test_loaded_and_released_configs_concatenate(sample_release):
    released = datasets.load_dataset(str(sample_release), "gsm8k_text", split="test")
    loaded = pixelworld.load("arc_peap", "test[:1]", source="sample", limit=1)
    both = datasets.concatenate_datasets([released, loaded])
    assert both[0]["images"] == [] and both[-1]["images"][0].width >= 512


def test_the_builders_cache_follows_the_seed_the_style_and_the_sources_contents(tmp_path):
    def rows(**options):
        return pixelworld.load("gsm8k_peap", "test", source=tmp_path, **options)

    write_gsm8k(tmp_path, "One?")
    first = rows()
    assert rows().cache_files == first.cache_files
    others = [rows(seed=1), rows(style="clean"), rows(overrides=["font_size=9"]), rows(prompt="cot")]
    assert len({stored(each)[0]["images"][0]["bytes"] for each in (first, *others)}) == 5
    write_gsm8k(tmp_path, "Two?")
    assert "Two?" in rows()[0]["text"]


def test_a_name_stands_for_its_variant_and_streaming_gives_the_same_rows():
    named = pixelworld.load("gsm8k_cot_clean_peap", source="sample", limit=2)["test"]
    streamed = pixelworld.load(
        "gsm8k_peap", "test", source="sample", limit=2, prompt="cot", style="clean", streaming=True
    )
    assert [row["render"] for row in streamed] == [row["render"] for row in named]
    assert named[0]["images"][0].format == "PNG"


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("mmlu_pro_pep", {}, "nearest: mmlu_pro_peap"),
        ("xquad_peap", {"split": "train"}, "no train split"),
        ("gsm8k_peap", {"split": "validation"}, "The splits are test and train"),
        ("gsm8k_peap", {"limit": 0}, "whole number of 1 or more"),
        ("gsm8k_clean_peap", {"style": "paper"}, "names its variant"),
    ],
)
def test_wrong_arguments_are_explained(name, options, message):
    with pytest.raises(UsageError, match=message):
        pixelworld.load(name, source="sample", **options)


def test_a_corrupt_record_is_named(tmp_path):
    write_gsm8k(tmp_path, None)
    with pytest.raises(SourceError, match="gsm8k/main/test/0"):
        pixelworld.load("gsm8k_text", source=tmp_path)


def test_an_unknown_keyword_is_refused_before_the_source_is_read(tmp_path):
    with pytest.raises(pixelworld.PixelWorldError, match="load takes no 'path'"):
        pixelworld.load("gsm8k_text", source=tmp_path / "absent", path="release")
