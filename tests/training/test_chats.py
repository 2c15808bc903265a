import json

import pytest

from pixelworld import PixelWorldError, RenderTransform
from pixelworld.tasks.base import PEAP_PROMPT
from pixelworld.training.export import export
from support.exports import rows_of, train_release
from support.transforms import look

TURNS = [
    ("system", "Be brief."),
    ("user", "Count these:" + "\nline" * 60),
    ("assistant", "60"),
    ("user", "And one more?"),
    ("assistant", "61"),
]
CHAT = [{"role": role, "content": text} for role, text in TURNS]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return train_release(tmp_path_factory.mktemp("chats"), [{"messages": CHAT}], "--metric", "number")


def tagged(messages):
    def text(content):
        return content if isinstance(content, str) else "".join(part["text"] or "<image>" for part in content)

    return [(message["role"], text(message["content"])) for message in messages]


def drawn(pages):
    return [
        TURNS[0],
        ("user", "<image>" * (pages - 1) + PEAP_PROMPT),
        TURNS[2],
        ("user", "<image>" + PEAP_PROMPT),
        TURNS[4],
    ]


@pytest.mark.parametrize("trainer", ["llama-factory", "ms-swift", "trl-grpo", "verl"])
def test_every_turn_is_kept(release, tmp_path, trainer):
    [text], [pages] = (
        rows_of(export(release, name, format=trainer, out=tmp_path)) for name in ("own_text", "own_clean_peap")
    )
    column, kept = ("messages", 5) if "messages" in text else ("prompt", 4)
    assert tagged(text[column]) == TURNS[:kept]
    assert len(pages["images"]) > 2 and tagged(pages[column]) == drawn(len(pages["images"]))[:kept]
    if trainer == "llama-factory":
        assert (
            json.loads((tmp_path / "dataset_info.json").read_text())["own_clean_peap"]["tags"]["system_tag"] == "system"
        )


def test_trl_gets_a_row_for_each_reply_with_the_pages_before_it(release, tmp_path):
    first, last = rows_of(export(release, "own_clean_peap", format="trl", out=tmp_path))
    turns = drawn(len(last["images"]))
    assert (first["id"], last["id"]) == ("own/main/train/0#2", "own/main/train/0")
    assert [tagged(row["prompt"] + row["completion"]) for row in (first, last)] == [turns[:3], turns]
    assert first["images"] == last["images"][:-1]


def test_easyr1_gets_the_turns_written_out_and_is_said_to(release, tmp_path):
    made = export(release, "own_clean_peap", format="easyr1", out=tmp_path)
    [row] = rows_of(made)
    assert row["problem"].split("\n\n") == [f"{role.title()}: {text}" for role, text in drawn(len(row["images"]))[:4]]
    assert "1 chat(s) are written out" in made.notes[0]


def test_tools_their_calls_and_their_results_are_written_into_the_turns(tmp_path):
    call = {"id": "1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}
    messages = [
        {"role": "user", "content": "Is it cold in Oslo?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "-3"},
        {"role": "assistant", "content": "Yes."},
    ]
    chat = {"messages": messages, "tools": [{"type": "function", "function": {"name": "weather"}}]}
    [row] = rows_of(
        export(train_release(tmp_path, [chat]), "own_clean_peap", format="llama-factory", out=tmp_path / "out")
    )
    (role, offer), *turns = tagged(row["messages"])
    assert role == "system" and json.dumps(chat["tools"][0]) in offer
    assert turns == [
        ("user", f"<image>{PEAP_PROMPT}"),
        ("assistant", '<tool_call>\n{"name": "weather", "arguments": {"city": "Oslo"}}\n</tool_call>'),
        ("user", "<tool_response>\n-3\n</tool_response>"),
        ("assistant", "Yes."),
    ]
    assert tagged(RenderTransform("messages")(chat)["messages"]) == tagged(row["messages"])


def test_reserved_text_in_any_turn_and_a_chat_without_a_gold(tmp_path):
    release = train_release(tmp_path, [{"messages": [{"role": "system", "content": "End with <|im_end|>"}, *CHAT[3:]]}])
    for trainer, message in ("trl", r"holds the text '<\|im_end\|>'"), ("verl", "no answer to reward"):
        with pytest.raises(PixelWorldError, match=message):
            export(release, "own_clean_peap", format=trainer, out=tmp_path / "out")


def test_the_transform_draws_the_user_turns_of_a_row_or_a_batch():
    draw = RenderTransform("chat", style="clean")
    row = draw({"chat": CHAT})
    assert tagged(row["messages"]) == drawn(len(row["images"]))
    names = {"user": "human", "assistant": "gpt"}
    sharegpt = [{"from": names[role], "value": text} for role, text in TURNS[1:]]
    batch = draw({"chat": [sharegpt, CHAT[3:]], "system": ["Be brief.", None]})
    assert (batch["messages"][0], look(batch["images"][0])) == (row["messages"], look(row["images"]))
    assert tagged(batch["messages"][1]) == drawn(1)[3:] and len(batch["images"][1]) == 1
    for turn in {"role": "narrator", "content": "Once"}, {"role": "user", "content": [{"type": "image"}]}:
        with pytest.raises(PixelWorldError, match="column 'chat'"):
            draw({"chat": [turn]})
    with pytest.raises(PixelWorldError, match=r"holds '<\|im_end\|>' in a turn that stays text"):
        draw({"chat": [CHAT[3], {"role": "assistant", "content": "61<|im_end|>"}]})
    assert draw({"chat": [{"role": "user", "content": "What is <|im_end|>?"}, CHAT[4]]})["images"]
    dense = RenderTransform("chat", style="dense")({"chat": CHAT})
    assert dense["legend"] and tagged(dense["messages"])[1][1].endswith(f"{dense['legend']}\n{PEAP_PROMPT}")
