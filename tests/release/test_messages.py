import json

import pytest

from pixelworld.errors import UsageError
from pixelworld.release.messages import Message, ToolCall, row_messages, tools_as_text, with_legend

PNG = b"\x89PNG page"
CHAT = [
    Message("system", ["Be brief."]),
    Message("user", ["Is", PNG, "open?"]),
    Message("assistant", [""], (ToolCall("hours", '{"place": "mill"}', "c1"), ToolCall("clock", "{}", "c2"))),
    Message("tool", ["until five"], tool_call_id="c1"),
    Message("tool", ["noon"], tool_call_id="c2"),
]


@pytest.mark.parametrize("message", CHAT)
def test_a_message_comes_back_from_openais_form(message):
    assert Message.from_openai(json.loads(json.dumps(message.to_openai()))) == message


@pytest.mark.parametrize(
    "message",
    [
        "Hello",
        {"content": "Hello"},
        {"role": "narrator", "content": "Hello"},
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "page.png"}}]},
        {"role": "assistant", "tool_calls": [{"id": "c1"}]},
    ],
)
def test_another_form_is_refused(message):
    with pytest.raises(UsageError, match="not a message in OpenAI's form"):
        Message.from_openai(message)


def test_tools_as_text_keeps_the_turns_alternating():
    system, user, calls, results = tools_as_text(CHAT)
    assert [system, user] == CHAT[:2]
    assert calls.text.startswith('<tool_call>\n{"name": "hours", "arguments": {"place": "mill"}}\n</tool_call>\n<')
    assert (results.role, results.text.count("<tool_response>")) == ("user", 2)


def test_each_user_turn_of_a_row_gets_its_own_pages():
    chat = [Message.user("Open?"), *CHAT[2:], Message("assistant", ["Yes."]), Message.user("Sure?")]
    row = {
        "prompt": "Read.",
        "images": [{"bytes": page} for page in (b"1", b"2", b"3")],
        "meta": json.dumps({"chat": [message.to_openai() for message in chat]}),
        "render": json.dumps({"drawn": [True] * 3, "follow_ups": [2]}),
    }
    assert row_messages(row) == [Message.user("Read.", [b"1", b"2"]), *chat[1:-1], Message.user("Read.", [b"3"])]


def test_the_legend_goes_on_a_line_before_the_prompt():
    assert [with_legend(*pair) for pair in [("L", "P"), (None, "P"), ("L", "")]] == ["L\nP", "P", "L"]
