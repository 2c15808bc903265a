import io
import json
import re

import numpy as np
import pytest
from PIL import Image

from pixelworld import PixelWorldError
from pixelworld.training.export import export
from pixelworld.training.rewards import verl_reward
from support.exports import rows_of, train_release

LINES = ["the cat saw The dog, and the cat. ran", "one two three four five six", "שלום עולם abc def טוב מאוד"]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    texts = [*LINES, "\n".join(f"w{number}" for number in range(90)), "same Same, same", "a \x07 bell"]
    records = [{"question": text, "answer": "1"} for text in texts]
    return train_release(tmp_path_factory.mktemp("locate"), records, "--instruction", "")


def located(release, out, model, seed=0):
    made = export(release, "own_clean_peap", format="ms-swift", objective="locate", model=model, seed=seed, out=out)
    return {row["id"].rpartition("/")[2]: row for row in rows_of(made)}, made


def said(row):
    return [message["content"] for message in row["messages"]]


def test_a_box_holds_its_word_and_no_other_ink(release, tmp_path):
    pages = set()
    for seed in range(4):
        rows, made = located(release, tmp_path, "smolvlm", seed)
        assert re.search('"(.*)"', said(rows["0#where"])[0])[1] in ("saw", "dog,", "and", "ran")
        for number, line in enumerate(LINES):
            assert said(rows[f"{number}#what"])[1] in line
        question, box = said(rows["3#where"])
        [page] = rows["3#where"]["images"]
        pages.add(page["bytes"])
        left, top, right, bottom = json.loads(box)
        band = np.asarray(Image.open(io.BytesIO(page["bytes"])).convert("L"))[top:bottom] < 255
        inked = np.flatnonzero(band.any(axis=0))
        assert 0 <= inked[0] - left <= 3 and 0 < right - inked[-1] <= 4 and question.count("<image>") == 1
    assert len(pages) > 1 and made.rows == 8
    assert set(made.left_out) == {
        "with no word that stands only once on its page",
        "with a character that is drawn as an escape",
    }


def test_each_family_gets_its_own_coordinates(release, tmp_path):
    def box(model, form):
        question, reply = said(located(release, tmp_path, model)[0]["1#where"])
        assert form in question
        return json.loads(reply)

    size = np.array(
        Image.open(io.BytesIO(located(release, tmp_path, "smolvlm")[0]["1#where"]["images"][0]["bytes"])).size * 2
    )
    plain, resized = box("smolvlm", "[x1, y1, x2, y2] in pixels") / size, (size / 28).round() * 28
    assert box("Qwen/Qwen2.5-VL-7B-Instruct", "in pixels") == pytest.approx(plain * resized, abs=0.5)
    assert box("qwen3-vl", "from 0 to 1000") == pytest.approx(plain * 1000, abs=0.5)
    assert box("gemini-3", "[y1, x1, y2, x2]") == pytest.approx(plain[[1, 0, 3, 2]] * 1000, abs=0.5)


def test_the_targets_earn_the_whole_reward(release, tmp_path):
    targets = [said(row)[1] for row in located(release, tmp_path, "qwen3-vl")[0].values()]
    made = export(release, "own_clean_peap", format="easyr1", objective="locate", model="qwen3-vl", out=tmp_path)
    assert [verl_reward("", text, row["answer"]) for text, row in zip(targets, rows_of(made), strict=True)] == [1] * 8


@pytest.mark.parametrize(
    ("config", "model", "message"),
    [
        ("own_clean_peap", None, "needs --model"),
        ("own_clean_peap", "mine", "no profile"),
        ("own_text", "gpt-4o", "pages"),
    ],
)
def test_refusals(release, tmp_path, config, model, message):
    with pytest.raises(PixelWorldError, match=message):
        export(release, config, format="trl", objective="locate", model=model, out=tmp_path)
