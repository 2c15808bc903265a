import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pixelworld.evaluation.backends.base import Reply
from pixelworld.evaluation.tools.loop import ToolLoop
from pixelworld.evaluation.tools.operations import CallError, Workspace


def png(size=(200, 100), colour="white"):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, "PNG")
    return file.getvalue()


PICTURE = png()
FRAMES = [png((64, 48), (10 * number, 0, 0)) for number in range(1, 17)]


def call(name="crop_image_normalized", **arguments):
    return f"<tool_call>{json.dumps({'name': name, 'arguments': arguments})}</tool_call>"


def loop(images=(PICTURE,), frames=0, system_prompt=None):
    return ToolLoop("What is it?", images, frames=frames, max_tokens=9, system_prompt=system_prompt)


def say(conversation, text, tokens=None):
    return conversation.advance(Reply(text, 0.0, tokens, 0))


def shown(conversation):
    return conversation.request().messages[-1].parts


@pytest.mark.parametrize("name", ["crop_image_normalized", "crop_image", "zoom_in"])
@pytest.mark.parametrize("bbox", [[0.5, 0.5, 1.0, 1.0], [0.5, 0.5, 1, 1.02], [100, 50, 200, 100], [100, 50, 900, 900]])
def test_the_lower_right_quarter_comes_with_its_padding(name, bbox):
    [region] = Workspace([PICTURE]).run(name, {"bbox_2d": bbox, "target_image": 1})
    assert region.box == (80, 40, 200, 100)
    assert Image.open(io.BytesIO(region.data)).size == region.size
    assert 256 <= region.size[0] * region.size[1] / 28**2 < 300


def test_crops_come_from_the_full_picture_and_pixels_count_on_the_one_sent():
    stripes = np.zeros((1000, 1000), np.uint8)
    stripes[:, ::2] = 255
    file = io.BytesIO()
    Image.fromarray(stripes).save(file, "PNG")
    workspace = Workspace([file.getvalue()], frames=1)
    [frame] = workspace.inputs
    assert frame.size == (616, 616)
    workspace.added += workspace.run("zoom_in", {"bbox_2d": [0, 0, 308, 308], "target_image": 1})
    [again] = workspace.run("zoom_in", {"bbox_2d": [0.6, 0.6, 0.7, 0.7], "target_image": 2})
    assert (workspace.added[0].box, again.box) == ((0, 0, 600, 600), (300, 300, 480, 480))
    contrast = [np.asarray(Image.open(io.BytesIO(region.data))).std() for region in (frame, again)]
    assert contrast[0] < 40 < 80 < contrast[1]


def test_both_sides_must_exceed_28_pixels():
    arguments = {"bbox_2d": [0, 0, 1, 0.18], "target_image": 1}
    with pytest.raises(CallError, match="200x28"):
        Workspace([PICTURE]).run("zoom_in", arguments)
    assert Workspace([PICTURE]).run("zoom_in", {**arguments, "bbox_2d": [0, 0, 1, 0.19]})[0].box[3] == 29


def test_a_video_is_image_1_and_selected_frames_follow():
    conversation = loop(FRAMES, frames=16)
    say(conversation, call("select_frames", target_frames=[16, 3]))
    assert "images 2 to 3" in shown(conversation)[0] and shown(conversation)[1:] == [FRAMES[15], FRAMES[2]]
    say(conversation, call(bbox_2d=[0, 0, 1, 1], target_image=3))
    assert Image.open(io.BytesIO(shown(conversation)[1])).getpixel((5, 5)) == (30, 0, 0)
    say(conversation, call(bbox_2d=[0, 0, 1, 1], target_image=1))
    assert "from 2 to 4" in shown(conversation)[0]


def test_before_any_selection_a_target_is_a_frame_or_the_page_after_them():
    workspace = Workspace([*FRAMES, PICTURE], frames=16)
    sources = [workspace.run("zoom_in", {"bbox_2d": [0, 0, 1, 1], "target_image": n})[0].source for n in (7, 17)]
    assert sources == [6, 16] and workspace.count == 2


@pytest.mark.parametrize(
    ("text", "frames", "words"),
    [
        ("<tool_call>{'name': zoom}</tool_call>", 0, "valid JSON"),
        ("<tool_call>[1]</tool_call>", 0, "valid JSON"),
        ('<tool_call>{"name": "zoom_in", "arguments": {"bbox_2d": [3', 0, "valid JSON"),
        (call("rotate"), 0, "no tool"),
        (call(bbox_2d=[0, 0, 1]), 0, "four numbers"),
        (call(bbox_2d=[0, 0, 1, float("nan")]), 0, "four numbers"),
        (call(bbox_2d=[0.9, 0, 0.1, 1]), 0, "x2 must exceed"),
        (call(bbox_2d=[500, 500, 600, 600]), 0, "outside"),
        (call(bbox_2d=[0, 0, 1, 1], target_image=0), 0, "from 1 to 16"),
        (call(bbox_2d=[0, 0, 1, 1], target_image=1.5), 0, "whole number"),
        (call("select_frames", target_frames=[1]), 0, "videos only"),
        (call("select_frames", target_frames=[]), 16, "1 to 8"),
        (call("select_frames", target_frames=list(range(1, 10))), 16, "1 to 8"),
        (call("select_frames", target_frames=[17]), 16, "from 1 to 16"),
    ],
)
def test_a_bad_call_goes_back_to_the_model(text, frames, words):
    conversation = loop(FRAMES, frames)
    assert say(conversation, text) is None
    [error] = shown(conversation)
    assert words in error
    outcome = say(conversation, "Answer: A")
    assert outcome["response"] == "Answer: A" and words in outcome["turns"][0]["error"]


VALUES = st.floats() | st.integers() | st.sampled_from([None, True, "1", [], [[1]], {}, 0.5, 1, 10**400])


@given(st.sampled_from(["zoom_in", "select_frames"]), st.lists(VALUES, min_size=4, max_size=4) | VALUES, VALUES)
def test_no_arguments_end_the_conversation(name, first, second):
    assert say(loop(FRAMES[:2], 2), call(name, bbox_2d=first, target_frames=first, target_image=second)) is None


def test_only_a_closing_call_runs_and_only_the_last():
    first, last = call(bbox_2d=[0, 0, 0.5, 0.5]), call(bbox_2d=[0.5, 0.5, 1, 1])
    conversation = loop()
    say(conversation, f"{first} No: {last}\n")
    outcome = say(conversation, f"{first} Answer: B")
    assert outcome["turns"][0]["regions"] == [{"image": 0, "box": [80, 40, 200, 100]}]
    assert outcome["response"] == " Answer: B"


@pytest.mark.parametrize("closing", ["</tool_call>", ""])
@pytest.mark.parametrize(
    "rest", ["", "\nLet me look.", "<|im_end|>", " Then I can answer.", " The answer is in the corner."]
)
def test_a_call_runs_unless_an_answer_follows_it(closing, rest):
    conversation, whole = loop(), call(bbox_2d=[0.5, 0.5, 1, 1])
    text = whole.replace("</tool_call>", closing) + rest
    assert say(conversation, text) is None
    assert conversation.request().messages[-2].parts == [whole] and len(shown(conversation)) == 2
    outcome = say(conversation, text + "\n\\boxed{B}")
    assert outcome["response"] == rest + "\n\\boxed{B}"
    assert (outcome["turns"][0]["text"], outcome["turns"][0]["tool"]) == (text, "crop")


def test_four_calls_are_the_limit_failed_ones_included():
    conversation = loop()
    outcomes = [say(conversation, "Image 1. " + call("rotate")) for _ in range(5)]
    assert outcomes[:4] == [None] * 4 and (outcomes[4]["stopped"], outcomes[4]["response"]) == ("calls", "")


def test_sixteen_images_are_the_limit():
    for second, stopped in ((7, None), (8, "images")):
        conversation = loop(FRAMES, 16)
        say(conversation, call("select_frames", target_frames=[1] * 8))
        assert (say(conversation, call("select_frames", target_frames=[2] * second)) or {}).get("stopped") == stopped


def test_the_token_limit_spares_the_first_call():
    conversation = loop()
    assert say(conversation, call("rotate"), tokens=20_000) is None
    assert say(conversation, call("rotate"), tokens=12_088) is None
    assert say(conversation, call("rotate"), tokens=12_089)["stopped"] == "tokens"


def test_a_checkpoints_own_prompt_is_sent_as_it_is_and_its_tools_not_declared_twice():
    own = loop(system_prompt="Call tools in <tool_call> tags.").request()
    assert (own.messages[0].parts, own.tools) == (["Call tools in <tool_call> tags."], ())
    names = [tool["function"]["name"] for tool in loop(system_prompt="Be brief.").request().tools]
    assert names == ["crop_image_normalized", "select_frames"]


QWEN_3_5 = (
    "<tool_call>\n<function=zoom_in>\n<parameter=bbox_2d>\n[0.5, 0.5, 1, 1]\n</parameter>\n"
    "<parameter=label>\nthe dot\n</parameter>\n</function>"
)


@pytest.mark.parametrize(
    "text",
    [
        f"{QWEN_3_5}\n</tool_call>",
        f"{QWEN_3_5} Let me look.",
        '<|tool_call>call:zoom_in{bbox_2d:[0.5,0.5,1,1],label:<|"|>a "dot",b:c<|"|>,target_image:1}<tool_call|>',
        "<tool_call>zoom_in\n<arg_key>bbox_2d</arg_key>\n<arg_value>[0.5, 0.5, 1, 1]</arg_value>\n</tool_call>",
        call("image_zoom_in_tool", bbox_2d=[500, 500, 1000, 1000], label="dot", img_idx=0),
    ],
)
def test_each_familys_syntax_is_read(text):
    conversation = loop()
    assert say(conversation, text) is None
    outcome = say(conversation, f"{text}\nAnswer: B")
    assert outcome["turns"][0]["regions"] == [{"image": 0, "box": [80, 40, 200, 100]}]
    assert "0.5" not in outcome["response"] and outcome["response"].endswith("Answer: B")


@pytest.mark.parametrize(
    ("boxes", "bbox"),
    [("thousandths", [500, 500, 1000, 1000]), ("thousandths", [0.5, 0.5, 1, 1]), ("pixels", [100, 50, 200, 100])],
)
def test_a_box_is_read_in_the_models_units(boxes, bbox):
    assert Workspace([PICTURE], boxes=boxes).run("zoom_in", {"bbox_2d": bbox})[0].box == (80, 40, 200, 100)


@pytest.mark.parametrize(
    ("text", "cut_off"),
    [
        ("<think>I could {} but no.</think>It is red.", False),
        ("Well. <|channel>thought\nI could {}<channel|>It is red.", False),
        ("I could {} but no.</think>It is red.", False),
        ("<|channel|>analysis<|message|>I could {}<|channel|>final<|message|>It is red.", False),
        ("◁think▷I could {}◁/think▷It is red.", False),
        ("<think>I could {}", True),
        ("I could {} but then again", True),
    ],
)
def test_a_call_inside_a_thought_is_not_run(text, cut_off):
    outcome = loop().advance(Reply(text.format(call(bbox_2d=[0, 0, 1, 1])), 0, cut_off=cut_off))
    assert list(outcome["turns"][0]) == ["text"]
