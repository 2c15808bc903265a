import base64
import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from pixelworld.convert.api import convert
from pixelworld.errors import UsageError
from pixelworld.release.messages import Message, ToolCall, row_messages
from pixelworld.release.reader import Release
from support.own_data import staged, write, write_jsonl

TURNS = [
    ("system", "Be kind."),
    ("user", "Hi,\n  it's me"),
    ("assistant", "Hello."),
    ("user", "2+2?"),
    ("assistant", "4"),
]
SHAREGPT = {"system": "system", "user": "human", "assistant": "gpt"}


def messages(*turns):
    return [{"role": role, "content": text} for role, text in turns]


def turns_of(path, **settings):
    [question], _ = staged(path, **settings)
    chat = [(message["role"], message["content"]) for message in question.get("chat", ())]
    return [*(chat or [("user", question["text"])]), ("assistant", question["target"])]


@pytest.mark.parametrize(
    "record",
    [
        {"messages": messages(*TURNS)},
        {"prompt": "Hi", "prompt_id": 7, "messages": messages(*TURNS), "images": []},
        {"conversations": [{"from": SHAREGPT[role], "value": text} for role, text in TURNS]},
        {"system": "Be kind.", "conversation": messages(*TURNS[1:])},
        {"messages": messages(*((role.title(), [{"type": "text", "text": text}]) for role, text in TURNS))},
        {"conversations": {"from": [role for role, _ in TURNS], "value": [text for _, text in TURNS]}},
        {"body": {"messages": messages(*TURNS)}},
        {"data": [{"messages": messages(*TURNS)}]},
        {"prompt": messages(*TURNS)},
        {"prompt": messages(*TURNS[:-1]), "completion": messages(TURNS[-1])},
        {"id": 7, "dialog": messages(*TURNS)},
        messages(*TURNS),
        [messages(*TURNS)],
        {"messages": messages(*((role, [{"type": "text", "value": text}]) for role, text in TURNS))},
        {
            "body": {
                "instructions": "Be kind.",
                "input": messages(*((r, [{"type": "input_text", "text": t}]) for r, t in TURNS[1:])),
            }
        },
        {"params": {"system": [{"type": "text", "text": "Be kind."}], "messages": messages(*TURNS[1:])}},
        {
            "systemInstruction": {"role": "system", "parts": [{"text": "Be kind."}]},
            "contents": [
                {"role": role.replace("assistant", "model"), "parts": [{"text": text}]} for role, text in TURNS[1:]
            ],
        },
    ],
)
def test_shapes_of_chats(tmp_path, record):
    assert turns_of(write_jsonl(tmp_path, record)) == TURNS


@pytest.mark.parametrize("spell", [json.dumps, repr])
def test_chats_in_tables(tmp_path, spell):
    csv.writer(table := io.StringIO()).writerows([("id", "messages"), (1, spell(messages(*TURNS)))])
    pq.write_table(pa.table({"messages": [messages(*TURNS)]}), tmp_path / "a.parquet")
    assert turns_of(write(tmp_path, "a.csv", table.getvalue())) == turns_of(tmp_path / "a.parquet") == TURNS


def test_a_quiz_that_comes_with_chats_stays_a_quiz(tmp_path):
    path = write_jsonl(tmp_path, {"question": "2+2?", "answer": 4, "messages": messages(*TURNS)})
    assert turns_of(path) == [("user", "2+2?"), ("assistant", "Answer: 4")]
    assert turns_of(path, text_column="messages") == TURNS


def test_golds_of_chats(tmp_path):
    [question], _ = staged(write_jsonl(tmp_path, {"messages": messages(*TURNS)}), metric="number")
    assert (question["answers"], question["target"], "instruction" in question) == (["4"], "4", False)
    path = write_jsonl(tmp_path, {"prompt": messages(*TURNS[:-1]), "reward": {"truth": 4}})
    [question], _ = staged(path, answer_column="reward.truth")
    assert question["target"] == "Answer: 4" and question["instruction"].endswith("Answer: <your answer>")


@pytest.mark.parametrize(
    ("chat", "message"),
    [
        (messages(*TURNS[:-1]), "ends on a turn of the user's"),
        (messages(*TURNS[2:]), "has the assistant speak in turn 1, where the user is due"),
        (messages(*TURNS[1:3], *TURNS), "has the system speak in turn 3"),
        (messages(TURNS[0]), "no turn of the user's"),
        (messages(TURNS[1], ("assistant", " ")), "no text in turn 2"),
        (messages(*TURNS[1:3], ("narrator", "Then")), "has the speaker 'narrator'"),
        ([*messages(TURNS[1]), {"role": "assistant", "content": "So", "tool_calls": [{}]}], "a tool call"),
        (messages(("user", [{"type": "input_audio", "input_audio": {}}]), TURNS[2]), "part 'input_audio'"),
        (messages(("user", "<image>\nWhat?"), TURNS[2]), "--image-column"),
        ([], "is empty"),
    ],
)
def test_a_chat_that_cannot_be_kept_whole_is_refused_or_left_out(tmp_path, chat, message):
    path = write_jsonl(tmp_path, {"messages": messages(*TURNS)}, {"messages": chat})
    with pytest.raises(UsageError, match=f"line 2: .*{message}.*--skip-incomplete"):
        staged(path)
    assert turns_of(path, skip_incomplete=True) == TURNS


def test_what_is_not_kept_of_a_turn_is_said(tmp_path):
    chat = [*messages(TURNS[1]), {"role": "assistant", "content": "Hi", "reasoning": "Greet.", "name": None}]
    assert staged(write_jsonl(tmp_path, {"messages": chat}))[1] == [
        "A turn's 'reasoning' is not kept: 1 row(s), first at line 1."
    ]


def test_a_chat_is_one_row_with_pages_for_each_user_turn(cli, tmp_path):
    long = [TURNS[0], ("user", "line\n" * 60), *TURNS[2:]]
    file = write_jsonl(tmp_path, {"messages": messages(*long)}, {"messages": messages(*TURNS[3:])})
    release = Release.open(convert(file, name="talk", out=tmp_path / "out", workers=1).out)
    (chat, single), (text, _) = release.rows("talk_peap"), release.rows("talk_text")
    assert [(turn.role, turn.text) for turn in row_messages(text)] == long[:-1] and chat["target"] == "4"
    system, first, reply, second = row_messages(chat)
    assert (system.text, reply.text, first.text) == ("Be kind.", "Hello.", chat["prompt"])
    assert len(first.images) > 1 and second.images == [chat["images"][-1]["bytes"]]
    assert "chat" not in json.loads(single["meta"]) and single["text"] == "2+2?"
    assert cli("verify", release.root, "--rerender", 2).returncode == 0


def test_a_picture_goes_with_the_first_turn(tmp_path):
    Image.new("RGB", (40, 30), "red").save(tmp_path / "a.png")
    file = write_jsonl(tmp_path, {"image": "a.png", "messages": messages(("user", "<image>\nWhat?"), *TURNS[2:])})
    release = Release.open(convert(file, name="talk", out=tmp_path / "out", workers=1).out)
    [semi], [peap] = release.rows("talk_semi"), release.rows("talk_peap")
    assert [(turn.text, len(turn.images)) for turn in row_messages(semi)] == [("What?", 1), ("Hello.", 0), ("2+2?", 0)]
    assert [len(turn.images) for turn in row_messages(peap)] == [2, 0, 1]


def test_a_picture_stays_in_its_turn(tmp_path):
    Image.new("RGB", (40, 30), "red").save(file := io.BytesIO(), "PNG")
    spelt = base64.b64encode(file.getvalue()).decode()
    parts = [
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{spelt}"}},
        {"type": "image", "source": {"type": "base64", "data": spelt}},
        {"inlineData": {"mimeType": "image/png", "data": spelt}},
        {"type": "image", "image": write(tmp_path, "a.png", file.getvalue()).name},
    ]
    chats = ({"messages": messages(*TURNS[1:3], ("user", [part, {"text": "This?"}]), TURNS[4])} for part in parts)
    report = convert(write_jsonl(tmp_path, *chats), name="talk", out=tmp_path / "out", workers=1)
    assert report.config_names == ["talk_peap"]
    rows = list(Release.open(report.out).rows("talk_peap"))
    assert [[len(turn.images) for turn in row_messages(row)] for row in rows] == [[1, 0, 2]] * 4


HOURS = {"name": "hours", "arguments": {"day": 3, "at": 1.5}}
OFFER = {"name": "hours", "parameters": {"type": "object", "maxProperties": 2}}
ASK, RESULT, REPLY = ("user", "Open?"), {"until": 5}, ("assistant", "Yes.")
CALLING = {
    "openai": {
        "tools": [{"type": "function", "function": OFFER}],
        "messages": [
            *messages(ASK),
            {"role": "assistant", "tool_calls": [{"id": "c1", "type": "function", "function": HOURS}]},
            {"role": "tool", "tool_call_id": "c1", "content": json.dumps(RESULT)},
            *messages(REPLY),
        ],
    },
    "older openai": {
        "functions": [OFFER],
        "messages": [
            *messages(ASK),
            {"role": "assistant", "function_call": HOURS},
            *messages(("function", RESULT), REPLY),
        ],
    },
    "responses": {
        "tools": [{"type": "function", **OFFER}],
        "input": [
            *messages(ASK),
            {"type": "reasoning", "summary": []},
            {"type": "function_call", "call_id": "c1", **HOURS},
            {"type": "function_call_output", "call_id": "c1", "output": json.dumps(RESULT)},
            *messages(REPLY),
        ],
    },
    "anthropic": {
        "tools": [{"name": "hours", "input_schema": OFFER["parameters"]}],
        "messages": messages(
            ASK,
            ("assistant", [{"type": "tool_use", "id": "c1", "name": "hours", "input": HOURS["arguments"]}]),
            (
                "user",
                [
                    {
                        "type": "tool_result",
                        "tool_use_id": "c1",
                        "content": [{"type": "text", "text": json.dumps(RESULT)}],
                    }
                ],
            ),
            REPLY,
        ),
    },
    "gemini": {
        "tools": [{"functionDeclarations": [OFFER]}],
        "contents": [
            {"parts": [{"text": "Open?"}]},
            {"role": "model", "parts": [{"functionCall": {"name": "hours", "args": HOURS["arguments"]}}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "hours", "response": RESULT}}]},
            {"role": "model", "parts": [{"text": "Hm.", "thought": True}, {"text": "Yes."}]},
        ],
    },
    "sharegpt": {
        "tools": json.dumps([OFFER]),
        "conversations": messages(
            ASK, ("function_call", json.dumps(HOURS)), ("observation", json.dumps(RESULT)), REPLY
        ),
    },
    "llama-factory": {
        "tools": json.dumps([OFFER]),
        "messages": messages(
            ASK,
            ("assistant", [{"type": "tool_call", "value": json.dumps(HOURS)}]),
            ("tool", [{"type": "text", "value": json.dumps(RESULT)}]),
            REPLY,
        ),
    },
}


@pytest.mark.parametrize("form", CALLING)
def test_tool_calls_are_kept_with_their_results(tmp_path, form):
    [problem], _ = staged(write_jsonl(tmp_path, CALLING[form]))
    _, call, result = map(Message.from_openai, problem["chat"])
    assert call.tool_calls == (ToolCall("hours", '{"day": 3, "at": 1.5}', result.tool_call_id),) and result.tool_call_id
    assert (result.role, result.text, problem["target"]) == ("tool", '{"until": 5}', "Yes.")
    assert problem["tools"] == [{"type": "function", "function": OFFER}]


def test_a_chat_that_ends_on_a_call_teaches_that_call(tmp_path):
    [problem], _ = staged(write_jsonl(tmp_path, {"messages": CALLING["openai"]["messages"][:2]}))
    assert problem["target"] == f"<tool_call>\n{json.dumps(HOURS)}\n</tool_call>"


def test_requests_that_await_their_reply_are_rows_without_an_answer(tmp_path):
    bodies = [{"messages": messages(*TURNS[:-1])}, {"messages": messages(TURNS[3])}]
    problems, _ = staged(write_jsonl(tmp_path, *({"custom_id": "r", "body": body} for body in bodies)))
    assert [(problem["text"], problem.keys() & {"answers", "target"}) for problem in problems] == [("2+2?", set())] * 2


def test_a_list_of_texts_with_roles_is_no_chat_and_two_chats_are_not_chosen_between(tmp_path):
    rows = [{"role": "user", "text": "a"}, {"role": "assistant", "text": "b"}]
    assert [question["text"] for question in staged(write_jsonl(tmp_path, rows))[0]] == ["a", "b"]
    path = write_jsonl(tmp_path, *[{"chosen": messages(*TURNS), "rejected": messages(*TURNS[:3])}] * 2)
    with pytest.raises(UsageError, match=r"'chosen', 'rejected'.*--text-column"):
        staged(path)
