import json

from pixelworld.release.reader import Release
from pixelworld.vision import ocr
from support.slide_decks import deck, write_slidevqa


def test_both_splits_are_built_and_each_slide_is_read_once(tmp_path, cli, monkeypatch):
    read, read_text = [], ocr.read_text
    monkeypatch.setenv("PIXELWORLD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(ocr, "read_text", lambda picture: read.append(picture) or read_text(picture))
    options = ["--splits", "test,train", "--prompt", "cot", "--workers", 1, "--out", tmp_path / "out"]
    done = cli("render", "--tasks", "slidevqa_ocr", "--source", write_slidevqa(tmp_path), *options)
    assert done.returncode == 0, done.stderr

    release, evidence = Release.open(tmp_path / "out"), [deck()[0]["bytes"], deck()[3]["bytes"]]
    (text,), (semi,), (peap,) = (release.rows(f"slidevqa_ocr_cot_{side}") for side in ("text", "semi", "peap"))
    assert 0 < text["prompt"].index("Founded in 2009") < text["prompt"].index("September: Eastwick")
    assert not text["images"]
    assert "Eastwick" not in semi["prompt"]
    assert [image["bytes"] for image in semi["images"]] == [image["bytes"] for image in peap["images"][:-1]] == evidence
    assert json.loads(semi["meta"])["evidence_pages"] == [1, 4]
    assert read == evidence

    (train,) = release.rows("slidevqa_ocr_cot_text", "train")  # the other row repeats the test question
    assert train["target"] == "140-100 = 40\nAnswer: 40"
