import json

import pyarrow.parquet as pq
import pytest

from pixelworld.cli.main import main
from pixelworld.files import file_sha256, locked
from pixelworld.release.reader import Release
from pixelworld.tasks.prompts import TRANSCRIBE
from pixelworld.training import export
from pixelworld.training.sources import is_text_row
from support.own_data import write, write_jsonl


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")

    def convert(name, texts, *flags, **cells):
        file = write_jsonl(folder, *({"text": text, "answer": "1", **cells} for text in texts))
        flags = ["--name", name, "--out", folder / "release", "--style", "clean", "--workers", 1, *flags]
        assert main(["convert", str(file), *map(str, flags)]) == 0

    convert("sums", [f"What is {number}?" for number in range(24)], "--split", "train", "--set", "max_height=256")
    convert("odd", ["plain", "a <video> tag", "a <bbox> tag", "an <image> tag", "a \x07 bell"], "--split", "train")
    convert("long", ["line\n" * 200], "--split", "train")
    convert("held", ["held out"], "--table-column", "t", t=[["a"], [1]])
    convert("bare", ["no answer"], "--split", "train", "--answer-column", "")
    return Release.open(folder / "release")


@pytest.fixture
def run(cli, release, tmp_path):
    def run(task, *flags, trainer="trl", modality="peap", status=0):
        done = cli("export", release.root, config(release, task, modality), "--format", trainer, *flags, "--out", out)
        assert done.returncode == status, done.stderr
        return done

    out = tmp_path / "out"
    return run


def config(release, task, modality="peap"):
    return next(name for name in release.config_names() if name.startswith(task) and name.endswith(modality))


def exported(tmp_path):
    files = sorted((tmp_path / "out/data").iterdir())
    return [row for path in files for row in pq.ParquetFile(path).read().to_pylist()]


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_trl_has_one_placeholder_for_each_page_and_no_image_key(run, release, tmp_path):
    assert "max_length=None" in run("long").stdout
    [row], [source] = exported(tmp_path), release.rows(config(release, "long"), "train")
    assert row["images"] == source["images"] and len(row["images"]) > 1
    parts = [{"type": "image", "text": None}] * len(row["images"]) + [{"type": "text", "text": source["prompt"]}]
    reply = [{"type": "text", "text": "Answer: 1"}]
    assert row["prompt"] == [{"role": "user", "content": parts}] and "messages" not in row
    assert row["completion"] == [{"role": "assistant", "content": reply}]


def test_datasets_loads_it_and_sees_a_new_export_in_the_same_folder(run, tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    for count in (2, 3):
        run("sums", "--limit", count)
        rows = datasets.load_dataset(str(tmp_path / "out"), split="train", cache_dir=str(tmp_path / "cache"))
        assert len(rows) == count and rows[0]["images"][0].height == 256


@pytest.mark.parametrize("trainer", ["llama-factory", "ms-swift"])
def test_tagged_formats(run, release, tmp_path, trainer):
    done = run("long", trainer=trainer)
    [row], [source] = exported(tmp_path), release.rows(config(release, "long"), "train")
    assert row["images"] == source["images"]
    assert [message["content"] for message in row["messages"]] == [
        "<image>" * len(row["images"]) + source["prompt"],
        "Answer: 1",
    ]
    assert str(max(width * height for width, height in json.loads(source["render"])["sizes"])) in done.stdout
    if trainer == "llama-factory":
        [entry] = json.loads((tmp_path / "out/dataset_info.json").read_text()).values()
        assert "crop_to_patches: true" in done.stdout
        assert (entry["formatting"], entry["tags"]["role_tag"], entry["file_name"]) == ("sharegpt", "role", "data")


def test_the_mix_is_seeded_and_pairs_the_right_text(run, tmp_path):
    def text_rows(share, *flags):
        run("sums", "--text-share", share, *flags, trainer="ms-swift")
        rows = [row for row in exported(tmp_path) if not row.get("images")]
        assert all(row["messages"][0]["content"].startswith(f"What is {row['id'].split('/')[-1]}?") for row in rows)
        return [row["id"] for row in rows]

    half = text_rows(0.5)
    assert 0 < len(half) < 24
    assert text_rows(0.5) == half != text_rows(0.5, "--seed", 1)
    assert set() < set(text_rows(0.5, "--limit", 12)) < set(half)
    assert set(half) < set(text_rows(0.9))
    assert len(text_rows(1)) == 24 and "images" not in exported(tmp_path)[0]


def test_the_share_is_met():
    assert sum(is_text_row(str(number), 0, 0.3) for number in range(10_000)) == pytest.approx(3000, abs=150)


def test_transcription_leaves_out_pages_that_differ_from_their_text(run, release, tmp_path):
    done = run("odd", "--objective", "transcribe", "--skip-reserved", trainer="ms-swift")
    [row], source = exported(tmp_path), next(release.rows(config(release, "odd"), "train"))
    assert [message["content"] for message in row["messages"]] == ["<image>" + TRANSCRIBE, source["text"]]
    assert "1 row(s) with a character that is drawn as an escape" in done.stdout


@pytest.mark.parametrize(("trainer", "kept"), [("trl", 4), ("llama-factory", 3), ("ms-swift", 2)])
def test_reserved_text_is_neither_changed_nor_dropped_in_silence(run, tmp_path, trainer, kept):
    assert "holds the text '<" in run("odd", trainer=trainer, modality="text", status=2).stderr
    assert not (tmp_path / "out").exists()
    assert f"Left out {5 - kept} row" in run("odd", "--skip-reserved", trainer=trainer, modality="text").stdout
    assert len(exported(tmp_path)) == kept
    run("odd", trainer=trainer)  # drawn, it harms nobody
    assert len(exported(tmp_path)) == 5


@pytest.mark.parametrize(
    ("task", "flags", "message"),
    [
        ("held", [], "no train split"),
        ("held", ["--split", "test"], "--allow-test"),
        ("held", ["--split", "test", "--allow-test", "--objective", "transcribe"], "1 with a table or a picture"),
        ("bare", [], "no answer to train on"),
        ("sums", ["--text-share", "nan"], "from 0 to 1"),
        ("sums", ["--text-share", 0.5, "--objective", "transcribe"], "does not go with"),
    ],
)
def test_refusals(run, tmp_path, task, flags, message):
    assert message in run(task, *flags, status=2).stderr
    assert not (tmp_path / "out").exists()


def test_test_rows_with_the_flag(run, tmp_path):
    run("held", "--split", "test", "--allow-test", modality="semi")
    assert [row["id"] for row in exported(tmp_path)] == ["held/main/test/0"]


def test_large_exports_go_on_in_further_files(run, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "GROUP_IMAGE_ROWS", 10)
    monkeypatch.setattr(export, "FILE_BYTES", 1)
    run("sums")
    assert len(list((tmp_path / "out/data").iterdir())) == 3
    assert [row["id"] for row in exported(tmp_path)] == [f"sums/main/train/{number}" for number in range(24)]


@pytest.mark.parametrize("name", ["notes.txt", "data/mine.parquet", "dataset_info.json", "export.json"])
def test_foreign_and_edited_files_are_never_touched(run, tmp_path, name):
    run("sums", "--limit", 1, trainer="llama-factory")
    write(tmp_path / "out", name, "{}")
    before = snapshot(tmp_path / "out")
    assert "Nothing was touched" in run("sums", status=2).stderr
    assert snapshot(tmp_path / "out") == before


def test_a_failed_export_leaves_the_last_and_a_finished_one_leaves_nothing_of_it(run, tmp_path):
    run("sums", trainer="llama-factory")
    before = snapshot(tmp_path / "out")
    run("odd", modality="text", status=2)
    assert snapshot(tmp_path / "out") == before
    write(tmp_path / "out", ".pixelworld-export-draft-7.parquet", "")  # as a killed export leaves it
    run("long")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        ".pixelworld-export.json",
        "README.md",
        "data",
        "export.json",
    ]
    assert len(exported(tmp_path)) == 1


def test_two_exports_do_not_share_a_folder(run, tmp_path):
    with locked(tmp_path / "out/.pixelworld-export.lock", ""):
        assert "another export" in run("sums", status=2).stderr


def test_an_export_of_format_1_is_replaced_unless_it_was_edited(run, tmp_path):
    out = tmp_path / "out"
    (out / "data").mkdir(parents=True)
    names = ["README.md", "data/train-00000-0123456789ab.parquet"]
    files = {name: file_sha256(write(out, name, "old")) for name in names}
    write(out, "export.json", json.dumps({"format": "pixelworld-export", "files": files}))
    write(out, "README.md", "mine")
    assert "README.md is in the way" in run("long", status=2).stderr
    write(out, "README.md", "old")
    run("long")
    assert len(exported(tmp_path)) == 1
