from pixelworld import render
from pixelworld.cli.main import main
from pixelworld.release.reader import Release
from pixelworld.release.redraw import word_boxes


def test_dense_rows_explain_their_marks_and_can_be_drawn_again(tmp_path):
    render(
        ["mbpp", "tablebench"], source="sample", out=tmp_path, style="dense", set="model=qwen3-vl", limit=1, workers=1
    )
    assert main(["verify", str(tmp_path), "--rerender", "20"]) == 0
    release = Release.open(tmp_path)
    for config in release.manifest.configs.values():
        row = next(iter(release.rows(config.name, "test")))
        assert ("¶ is a new line" in row["prompt"]) == (config.modality == "peap")
        if config.modality == "peap" and config.task == "mbpp":
            assert [word.text for word in word_boxes(row)] == row["text"].split()
