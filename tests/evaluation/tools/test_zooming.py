"""The whole loop, with a model that knows nothing but the pixels that a tool gives back."""

import base64
import io
import json
import re

import numpy as np
import pytest
from PIL import Image

from support import runs
from support.model_server import completion, count_words, failure
from support.runs import COLOURS, comparison, read_lines, read_report

quiz, evaluate, no_charts = runs.quiz, runs.evaluate, runs.no_charts
pytestmark = pytest.mark.usefixtures("no_charts")

QUARTER = {"bbox_2d": [0.5, 0.5, 1.0, 1.0], "target_image": 1}


def written(name, arguments):
    return f"Let me look.\n<tool_call>\n{json.dumps({'name': name, 'arguments': arguments})}\n</tool_call>"


def native(name, arguments):
    return completion(None, tool=name, arguments=arguments)


def short_sighted(call_tool, *calls):
    """Makes its calls if it may, then names the colour at the middle of the last image."""

    def script(call):
        if "tools" in call.body and call.replies < len(calls):
            return call_tool(*calls[call.replies])
        picture = call.pictures()[-1]
        middle = picture.getpixel((picture.width // 2, picture.height // 2))
        return f"\\boxed{{{next((name for name, colour in COLOURS.items() if colour == middle), 'grey')}}}"

    return script


@pytest.mark.parametrize("call_tool", [written, native])
def test_zooming_finds_the_dot(evaluate, call_tool, tmp_path):
    script = short_sighted(call_tool, ("zoom_in", {"bbox_2d": "there"}), ("crop_image_normalized", QUARTER))
    evaluate(script, "dots_semi")
    done = evaluate(script, "dots_semi", "--tools")
    assert done.returncode == 0 and "Use of tools" in (tmp_path / "run" / "report.md").read_text()
    report = read_report(tmp_path / "run")
    gain = comparison(report, "tools", "dots_semi+tools")["overall"]
    assert (gain["base"], gain["other"]) == (0, 1)
    use = {"rows_with_calls": 3, "calls": 6, "crops": 3, "selections": 0, "failed_calls": 3, "stopped": {}}
    assert report["results"][1]["tools"] == use | {"pages_read": 0}
    for reply in read_lines(tmp_path / "run" / "dots_semi+tools" / "replies.jsonl"):
        failed, cropped, answered = reply["turns"]
        assert "four numbers" in failed["error"] and answered["text"] == reply["response"]
        assert cropped["regions"] == [{"image": 0, "box": [160, 120, 400, 300]}]

    page = (tmp_path / "run" / "report.html").read_text()
    data = re.search(r'cropped in call 2" src="data:image/jpeg;base64,([^"]+)', page)[1]
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(data))), int)
    down, across = np.nonzero(pixels[..., 0] - pixels[..., 2] > 80)
    assert (across.min(), down.min(), across.max(), down.max()) == pytest.approx((160, 120, 399, 299), abs=2)


def test_a_frame_is_selected_and_then_enlarged(evaluate, tmp_path):
    calls = ("select_frames", {"target_frames": [1, 3]}), ("crop_image", {**QUARTER, "target_image": 3})
    evaluate(short_sighted(native, *calls), "clips_semi", "--tools")
    [result] = read_report(tmp_path / "run")["results"]
    assert (result["overall"]["score"], result["tools"]["selections"]) == (1, 3)
    assert "frame 3, selected in call 1, cropped in call 2" in (tmp_path / "run" / "report.html").read_text()


def test_rendered_pages_can_be_enlarged_and_text_is_asked_plainly(evaluate, tmp_path):
    script = short_sighted(written, ("zoom_in", QUARTER))
    done = evaluate(lambda call: script(call) if call.images() else "0", "sums_odd", "--tools", "--limit", 1)
    assert [("tools" in call.body, len(call.images())) for call in done.calls] == [(False, 0), (True, 1), (True, 2)]
    assert comparison(read_report(tmp_path / "run"), "modality", "sums_peap+tools")["base"]["config"] == "sums_text"


def test_an_interrupted_conversation_goes_on_from_its_last_turn(evaluate, tmp_path):
    script = short_sighted(written, ("zoom_in", QUARTER))
    assert evaluate(lambda call: failure(500) if call.replies else script(call), "dots_semi", "--tools").returncode == 1
    done = evaluate(script, "dots_semi", "--tools")
    assert [call.replies for call in done.calls] == [1, 1, 1]
    assert read_report(tmp_path / "run")["results"][0]["overall"]["score"] == 1
    assert not (tmp_path / "run" / "dots_semi+tools" / "turns.jsonl").exists()


def test_a_model_that_never_answers_is_stopped_and_counted(evaluate, tmp_path):
    (tmp_path / "system.txt").write_text("Write <tool_call>.\n")
    options = ["--tools", "--limit", 1, "--system-prompt", tmp_path / "system.txt"]
    done = evaluate(lambda call: written("rotate", {}), "dots_semi", *options)
    assert len(done.calls) == 5 and done.calls[0].text(0) == "Write <tool_call>."
    [result] = read_report(tmp_path / "run")["results"]
    assert (result["overall"]["no_answer"], result["tools"]["stopped"]) == (1, {"calls": 1})


def test_read_page_gives_a_drawn_pages_exact_text_and_its_tokens_count(evaluate, quiz, tmp_path):
    def script(call):
        if call.replies < 2:
            return written("read_page", {"page": [2, 1][call.replies]})
        return f"Answer: {runs.number({'text': call.text(-1)}) + 100}"

    done = evaluate(script, "sums_odd_peap", "--tools", "--limit", 1)
    [reply] = read_lines(tmp_path / "run" / "sums_peap+tools" / "replies.jsonl")
    missed, read, _ = reply["turns"]
    assert "numbered from 1 to 1" in missed["error"] and read["tool"] == "read_page" and read["tokens"] > 5
    assert read["result"] == runs.rows_by_request(quiz, "sums_peap")(done.calls[0])["text"] == done.calls[-1].text(-1)
    assert reply["prompt_tokens"] == sum(map(count_words, done.calls))
    assert read_report(tmp_path / "run")["results"][0]["overall"]["score"] == 1
    assert "read_page" not in json.dumps(evaluate(lambda call: "red", "dots", "--tools").calls[0].body)
