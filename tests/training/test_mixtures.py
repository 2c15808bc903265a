import io
import json
import pickle
from collections import Counter

import datasets
import pytest
import yaml
from PIL import Image

from pixelworld import PixelWorldError
from pixelworld.release.reader import Release
from pixelworld.training.export import export
from pixelworld.training.mixture import mixture
from pixelworld.training.rewards import verl_reward
from pixelworld.training.trainers import TRAINERS
from support.exports import rows_of, sums, train_release
from support.transforms import look

MIX = ["own_clean_peap:2", "words_text:1", "words_clean_peap"]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixtures")
    train_release(
        folder, [{"question": f"Repeat w{number}.", "answer": f"w{number}"} for number in range(10)], name="words"
    )
    return train_release(folder, sums(20), "--metric", "number")


def ids(rows):
    return [row["id"] for row in rows]


def configs(rows):
    return list(Counter(row["config"] for row in sorted(rows, key=lambda row: row["config"])).values())


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("trainer", TRAINERS)
def test_shares_are_exact_and_the_validation_split_is_apart(release, tmp_path, trainer):
    made = export(release, MIX, rows=16, validation=4, text_share=0.3, format=trainer, out=tmp_path)
    train, validation = rows_of(made), rows_of(made, "validation")
    assert (configs(train), configs(validation)) == ([8, 4, 4], [2, 1, 1])
    assert set(ids(train)).isdisjoint(ids(validation)) and "validation" in made.usage
    assert len({row["config"] for row in train[:8]}) > 1
    pages = {
        row["id"]: row["images"] for name in MIX[::2] for row in Release.open(release).rows(name.split(":")[0], "train")
    }
    assert 0 < made.rows_with_images < 12 and all(row["images"] in ([], pages[row["id"]]) for row in train)


def test_the_command_says_the_cost_first_and_repeats_its_bytes(release, cli, tmp_path):
    flags = ["export", release, *MIX, "--rows", 8, "--validation", 4, "--format", "trl"]
    done = cli(*flags, "--out", tmp_path / "one")
    cli(*flags, "--out", tmp_path / "two")
    cli(*flags, "--out", tmp_path / "other", "--seed", 1)
    assert files(tmp_path / "one") == files(tmp_path / "two") != files(tmp_path / "other")
    loaded = datasets.load_dataset(str(tmp_path / "one"), cache_dir=str(tmp_path / "cache"))
    assert loaded.num_rows == {"train": 8, "validation": 4}
    pages = [page for split in loaded.values() for row in split for page in row["images"]]
    tokens = sum(round(page.width / 28) * round(page.height / 28) for page in pages)
    assert done.stdout.partition("Wrote")[0].split()[-5:-2] == ["all", "12", f"{tokens:,}"]


def test_without_weights_every_row_is_taken_once_and_with_them_the_proportions_hold(release, tmp_path):
    def counts(config, **flags):
        return configs(rows_of(export(release, config, format="trl", out=tmp_path, **flags)))

    assert counts(["own_text", "words_text"]) == counts(["own_text", "words_text"], limit=99) == [20, 10]
    assert counts(["own_text", "words_text"], validation=3) == [18, 9]
    assert counts({"own_text": 1, "words_text": 2}) == [5, 10]


def test_a_validation_question_is_in_no_other_config_or_task_and_stays_as_rows_grow(tmp_path):
    train_release(tmp_path, [{**row, "question": row["question"].upper()} for row in sums(6)[::-1]], name="copy")
    release = train_release(tmp_path, sums(6))
    names = ["own_text", "own_clean_peap", "copy_clean_peap"]
    made = export(release, names, validation=3, format="ms-swift", out=tmp_path / "out")
    train, validation = rows_of(made), rows_of(made, "validation")
    answers = [{row["messages"][1]["content"] for row in rows} for rows in (train, validation)]
    assert answers[0].isdisjoint(answers[1]) and len(answers[0] | answers[1]) == 6
    assert made.left_out == {"with a question that is in the validation split": 18 - 3 - len(train)}
    fewer = export(release, names, rows=3, validation=3, format="ms-swift", out=tmp_path / "out")
    assert rows_of(fewer, "validation") == validation


@pytest.mark.parametrize("flags", [{"limit": 9}, {"rows": 9}])
def test_rows_are_spread_over_subsets(sample_release, tmp_path, flags):
    rows = rows_of(export(sample_release, "glue_text", format="trl", out=tmp_path, **flags))
    assert list(Counter(row["id"].split("/")[-3] for row in rows).values()) == [1] * 9


def test_rewards_follow_each_rows_metric_and_the_settings_name_both_splits(release, tmp_path):
    made = export(release, MIX, rows=8, validation=4, format="easyr1", out=tmp_path)
    for row in rows_of(made):
        gold = json.loads(row["answer"])["row"]["answer"]
        assert verl_reward("", f"Answer: {gold}", row["answer"]) == 1
        assert verl_reward("", f"Answer: {gold}.00", row["answer"]) == row["id"].startswith("own")
    settings = yaml.safe_load("\n".join(made.usage.splitlines()[-15:-1]).partition("YAML:")[2])["data"]
    for key, split in ("train_files", "train"), ("val_files", "validation"):
        folder, name = settings[key].split("@")
        assert list(datasets.load_dataset("parquet", data_dir=folder, split=name, streaming=True)) == rows_of(
            made, split
        )


@pytest.mark.parametrize("flags", [{"objective": "transcribe"}, {"objective": "locate", "model": "qwen3-vl"}])
def test_other_objectives_mix_too(release, tmp_path, flags):
    made = export(release, MIX[::2], rows=9, validation=3, format="trl", out=tmp_path, **flags)
    train, validation = (
        {key.partition("#")[0] for key in ids(rows_of(made, split))} for split in ("train", "validation")
    )
    assert configs(rows_of(made)) == [6, 3] and train.isdisjoint(validation)


@pytest.mark.parametrize(
    ("config", "flags", "message"),
    [
        (MIX[:2], {"rows": 33}, r"own_clean_peap has 20 train rows, .* where 22 are needed"),
        (
            "words_text",
            {"rows": 9, "validation": 2},
            r"has 10 train rows \(2 are in the validation split\), which give 8",
        ),
        ("words_text", {"validation": 11}, "where 11 are needed"),
        ("words_text", {"validation": 10}, "give 0 for the train split"),
        (["own_text", "own_text:2"], {}, "Name each config once"),
        *((f"own_text:{weight}", {}, "weights above 0") for weight in ("0", "-1", "nan", "inf", "two", "")),
        ([], {}, "Give a config"),
    ],
)
def test_refusals(release, tmp_path, config, flags, message):
    with pytest.raises(PixelWorldError, match=message):
        export(release, config, format="trl", out=tmp_path / "out", **flags)
    assert not (tmp_path / "out").exists()


def test_a_config_and_its_subset_would_repeat_rows(sample_release, tmp_path):
    with pytest.raises(PixelWorldError, match="hold the same rows"):
        export(sample_release, ["glue_text", "glue_sst2_text"], format="trl", out=tmp_path)


@pytest.mark.parametrize(
    "flags", [{"text_share": 0.3}, {"format": "trl-grpo", "objective": "locate", "model": "qwen3-vl"}]
)
def test_on_the_fly_gives_the_exports_rows_and_then_new_looks(release, tmp_path, flags):
    def seen(rows):
        return [{**row, "images": look(row["images"])} for row in rows]

    def stored(split):
        rows = rows_of(made, split)
        return seen({**row, "images": [Image.open(io.BytesIO(one["bytes"])) for one in row["images"]]} for row in rows)

    flags = {"rows": 6, "validation": 2, **flags}
    made, drawn = export(release, MIX[::2], out=tmp_path, **flags), mixture(release, MIX[::2], **flags)
    assert seen(drawn.train) == stored("train") == seen(pickle.loads(pickle.dumps(drawn.train)))
    drawn.set_epoch(1)
    assert list(drawn.train["id"]) == ids(drawn.train) == ids(rows_of(made))
    assert seen(drawn.train.select(range(6))) != stored("train") and seen(drawn.validation) == stored("validation")


def test_on_the_fly_in_another_style_brings_that_styles_legend(release):
    [row] = mixture(release, "own_clean_peap", rows=1, style="dense").train
    [plain] = mixture(release, "own_clean_peap", rows=1).train
    dense_prompt, plain_prompt = (one["prompt"][0]["content"][-1]["text"] for one in (row, plain))
    assert dense_prompt.endswith(f"\n{plain_prompt}") and look(row["images"]) != look(plain["images"])


@pytest.mark.parametrize("style", ["document", "scan", "handwriting"])
def test_styles_of_real_documents_mix_and_are_drawn_on_the_fly(tmp_path, style):
    train_release(tmp_path, sums(2))
    release, names = train_release(tmp_path, sums(2), "--style", style), ["own_clean_peap", f"own_{style}_peap"]
    stored = rows_of(export(release, names, objective="locate", model="qwen3-vl", format="verl", out=tmp_path / "out"))
    drawn = mixture(release, names[0], style=style, objective="locate", model="qwen3-vl", format="verl").train
    expected = {row["id"]: (row["prompt"], row["images"]) for row in stored if row["config"] == names[1]}
    assert configs(stored) == [4, 4] and {row["id"]: (row["prompt"], row["images"]) for row in drawn} == expected


def test_on_the_fly_keeps_a_sources_pictures(sample_release):
    for config in "vstar_semi", "vstar_peap":
        [row] = mixture(sample_release, config, split="test", allow_test=True, format="verl", limit=1).train
        [stored] = Release.open(sample_release).rows(config, ids=[row["id"]])
        assert row["images"] == stored["images"]
