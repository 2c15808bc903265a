import json
import shutil

import pytest

from pixelworld import PixelWorldError
from pixelworld.errors import UsageError
from pixelworld.release.reader import Release
from pixelworld.training.export import export
from pixelworld.training.trainers import TRAINERS
from support.exports import rows_of, sums, train_release


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return train_release(tmp_path_factory.mktemp("api"), sums(4))


def test_the_call_is_silent_and_writes_what_the_command_does(release, cli, tmp_path, capsys):
    made = export(str(release), "own_clean_peap", format="trl", out=str(tmp_path), limit=3)
    assert tuple(capsys.readouterr()) == ("", "")
    assert (made.out, made.rows, made.rows_with_images, made.left_out) == (tmp_path, 3, 3, {})
    record = json.loads((tmp_path / "export.json").read_text())
    done = cli("export", release, "own_clean_peap", "--format", "trl", "--out", tmp_path, "--limit", 3)
    assert done.stdout.endswith(f"\n{made}\n") and json.loads((tmp_path / "export.json").read_text()) == record


@pytest.mark.parametrize(
    "flags",
    [
        {"format": "grpo"},
        {"format": ["trl"]},
        {"split": "dev"},
        {"objective": "read"},
        {"text_share": "0.5"},
        {"text_share": 2},
        {"limit": 0},
        {"seed": 1.5},
        {"allow_test": "no"},
        {"out": None},
        {"rows": 0},
        {"validation": -1},
        {"unfiltered": True},
        {"run_code": True},
        {"format": "verl", "targets_from": "run"},
        {"objective": "transcribe", "targets_from": "run"},
    ],
)
def test_bad_values_are_named(release, tmp_path, flags):
    with pytest.raises(UsageError, match=list(flags)[-1].replace("_", ".")):
        export(release, "own_clean_peap", **{"format": "trl", "out": tmp_path / "out", **flags})
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("damaged", ["own_clean_peap", "own_text"])
def test_a_damaged_shard_stops_the_export(release, tmp_path, damaged):
    copy = shutil.copytree(release, tmp_path / "release")
    [shard] = Release.open(copy).config(damaged).shards("train")
    data = bytearray((copy / shard.path).read_bytes())
    data[len(data) // 3] ^= 1
    (copy / shard.path).write_bytes(data)
    with pytest.raises(PixelWorldError, match="damaged"):
        export(copy, "own_clean_peap", format="trl", text_share=0.5, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("trainer", TRAINERS.values(), ids=TRAINERS)
def test_chat_template_tokens_are_reserved_and_ordinary_text_is_not(trainer):
    tokens = (
        "<|im_end|> <|eot_id|> <\uff5cend\u2581of\u2581sentence\uff5c> <|channel> <turn|> <end_of_turn> [/INST] </s>"
    )
    assert all(trainer.reserved.search(f"a{token}b") for token in [*tokens.split(), "<end_of_utterance>"])
    assert not trainer.reserved.search("p <|> q, f <| x |> g, <b>|x| < |y|</b>, Answer: <a number>, <think>, a[INDEX]")


@pytest.mark.parametrize("flags", [{}, {"objective": "transcribe"}, {"objective": "locate", "model": "qwen3-vl"}])
def test_a_dense_page_comes_with_its_legend(tmp_path, flags):
    release = train_release(tmp_path, sums(1), "--style", "dense")
    [source] = Release.open(release).rows("own_dense_peap", "train")
    for row in rows_of(export(release, "own_dense_peap", format="ms-swift", out=tmp_path / "out", **flags)):
        assert row["messages"][0]["content"].startswith("<image>" + json.loads(source["render"])["legend"])
