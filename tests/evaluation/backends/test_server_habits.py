"""What real servers do, each in the words that it uses."""

import json
from dataclasses import replace

import pytest

from pixelworld.errors import PixelWorldError
from pixelworld.evaluation.backends import server as module
from pixelworld.evaluation.backends.base import Request, RequestError
from pixelworld.evaluation.backends.server import ServerBackend
from pixelworld.release.messages import Message
from support.model_server import ModelServer, Response, completion, failure


def question(*parts, max_tokens=2048, **more):
    return Request([Message("user", parts or ["Two and two?"])], max_tokens, **more)


@pytest.fixture(scope="module")
def running():
    with ModelServer(None) as server:
        yield server


@pytest.fixture
def ask(running, monkeypatch):
    """Each request's reply or error. The requests' bodies are in `ask.bodies`, and the notes in `ask.notes`."""
    monkeypatch.setattr(module, "sleep", lambda seconds: None)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)

    def run(script, *requests, **options):
        running.calls.clear()
        running.script = script if callable(script) else lambda call: script
        backend = ServerBackend("model", running.url, **{"retries": 1, **options})
        outcomes = []
        for request in requests or [question()]:
            try:
                outcomes += backend.generate([request])
            except PixelWorldError as error:
                outcomes.append(error)
        run.notes = [note for outcome in outcomes for note in getattr(outcome, "notes", ())]
        run.bodies = [call.body for call in running.calls]
        return outcomes if len(outcomes) > 1 else outcomes[0]

    return run


@pytest.mark.parametrize(
    ("answer", "tries"),
    [
        (completion(None, finish="content_filter: RECITATION"), 1),
        (completion("Half a transcr", finish="RECITATION"), 1),
        (Response({"choices": [{"finish_reason": "content_filter: SAFETY"}]}), 1),
        (completion("", finish=None), 2),
        (completion("\n", finish="", reasoning="Let me"), 2),
        (completion(None, finish="OTHER"), 2),
        (Response({"choices": [{"message": {}}]}), 2),
    ],
)
def test_a_model_that_was_not_heard_has_failed(ask, answer, tries):
    assert isinstance(ask(answer), RequestError) and len(ask.bodies) == tries


def test_an_empty_reply_that_ended_and_a_reply_without_a_reason_both_count(ask):
    assert [ask(completion("")).text, ask(completion("4", finish=None)).text] == ["", "4"]


@pytest.mark.parametrize("answer", [completion("four"), failure(400)])
def test_a_server_that_trickles_bytes_times_out(ask, answer):
    outcome = ask(replace(answer, pause=0.02), timeout=0.2, retries=0)
    assert isinstance(outcome, RequestError) and "--timeout 0.2" in str(outcome)


@pytest.mark.parametrize(
    ("answer", "remedy"),
    [
        (failure(500, "image input is not supported - hint: you may need to provide the mmproj"), "takes images"),
        (
            failure(400, "Model only supports text input; received unsupported content type 'image_url'."),
            "takes images",
        ),
        (failure(400, "Your credit balance is too low to access the Anthropic API."), "Add credit"),
    ],
)
def test_these_errors_stop_the_run(ask, answer, remedy):
    outcome = ask(answer)
    assert type(outcome) is PixelWorldError and remedy in str(outcome) and len(ask.bodies) == 1


@pytest.mark.parametrize("echo", [str, repr, json.dumps, lambda prompt: prompt[:-8] + "...", str.upper])
def test_an_echoed_prompt_changes_nothing(ask, echo):
    prompt = (
        "Café\ntemperature rose.\nIs max_tokens unsupported? My API key is lost, my credit balance is too low, "
        "and the model only supports text input."
    )
    refused, later = ask(
        lambda call: failure(400, f"Invalid input: {echo(prompt)}") if call.number == 0 else "4",
        question(prompt),
        question(),
    )
    assert isinstance(refused, RequestError) and later.text == "4" and ask.notes == []
    assert len(ask.bodies) == 2 and ask.bodies[0].keys() == ask.bodies[1].keys()


def test_a_field_is_given_up_only_if_that_helps(ask):
    ask(lambda call: failure(400, "bad temperature") if "Hot" in call.text() else "4", question("Hot?"), question())
    assert ["temperature" in body for body in ask.bodies] == [True, False, True] and ask.notes == []


@pytest.mark.parametrize(
    "words",
    [
        "Unrecognized request argument supplied: repetition_penalty",
        'Invalid JSON payload received. Unknown name "repetition_penalty": Cannot find field.',
        "Extra inputs are not permitted",
    ],
)
def test_the_checkpoints_penalty_is_turned_off_wherever_the_server_has_one(ask, words):
    ask(lambda call: failure(400, words) if "repetition_penalty" in call.body else "4", question(), question())
    assert [body.get("repetition_penalty") for body in ask.bodies] == [1.0, None, None] and ask.notes == []
    assert all(body["temperature"] == 0 for body in ask.bodies)


def test_the_users_fields_are_sent_and_never_dropped(ask):
    fields = {"temperature": 0.6, "chat_template_kwargs": {"enable_thinking": False}, "repetition_penalty": None}
    ask("4", fields=fields)
    assert {name: ask.bodies[0].get(name, None) for name in fields} == fields
    assert "repetition_penalty" not in ask.bodies[0]
    outcome = ask(failure(400, "Unsupported value: 'temperature' does not support 0.6"), fields=fields)
    assert type(outcome) is PixelWorldError and "--request temperature" in str(outcome) and len(ask.bodies) == 1


@pytest.mark.parametrize(
    ("words", "limit"),
    [
        ("maximum context length is 4096 tokens. You requested 5048 tokens (3000 in the messages, 2048 in", 1096),
        ("too large: 2048. maximum context length is 4096 tokens and your request has 3000 input tokens", 1096),
        ("maximum context length of 4096 tokens. A total of 5048 tokens: 3000 tokens from the input", 1096),
        ("maximum context length is 4096 tokens. However, your prompt contains at least 2049 input tokens", None),
        ("max_tokens is too large: 2048. This model supports at most 1096 completion tokens", None),
        ("input length and `max_tokens` exceed context limit: 3000 + 2048 > 4096", None),
        ("The prompt (length 3000) plus 2048 output tokens is longer than the maximum model length of 4096", None),
    ],
)
@pytest.mark.parametrize("status", [400, 500])
def test_a_reply_gets_the_room_that_the_context_leaves(ask, words, limit, status):
    def script(call):
        return failure(status, words) if "Long" in call.text() and call.body.get("max_tokens", 0) > 1096 else "4"

    assert [reply.text for reply in ask(script, question("Long"), question())] == ["4", "4"]
    assert [body.get("max_tokens") for body in ask.bodies] == [2048, limit, 2048] and "room left" in ask.notes[0]


@pytest.mark.parametrize(("prompt", "tries"), [("5000", 1), ("at least 2049", 2), ("3000", 3)])
def test_a_prompt_that_never_fits_fails(ask, prompt, tries):
    outcome = ask(failure(400, f"maximum context length is 4096 tokens, your prompt has {prompt} input tokens"))
    assert isinstance(outcome, RequestError) and len(ask.bodies) == tries


OPENAI = {"prompt_tokens": 9, "completion_tokens": 50, "completion_tokens_details": {"reasoning_tokens": 48}}
GEMINI = {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 59}


@pytest.mark.parametrize(
    ("answer", "reasoning", "tokens"),
    [
        (completion("4", reasoning="Hm."), "Hm.", (None, None)),
        (completion("4", reasoning_content="Hm.", usage=OPENAI), "Hm.", (48, 50)),
        (completion("4", usage=GEMINI), "", (48, 50)),
        (completion("<think>\nHm.\n</think>\n\n4"), "Hm.", (None, None)),
        (completion("Hm.</think>4"), "Hm.", (None, None)),
        (completion("<|channel>thought\nHm.<channel|>4"), "Hm.", (None, None)),
    ],
)
def test_thinking_is_kept_apart_and_counted(ask, answer, reasoning, tokens):
    reply = ask(answer)
    assert (reply.text, reply.reasoning, reply.cut_off_thinking) == ("4", reasoning, False)
    assert (reply.reasoning_tokens, reply.completion_tokens) == tokens


@pytest.mark.parametrize(
    "answer",
    [
        completion(None, finish="length", reasoning="So the answer is 5"),
        completion("<think>So the answer is 5", finish="length"),
        completion("", finish="length", usage=OPENAI),
        failure(400, "Could not finish the message because max_tokens or model output limit was reached."),
    ],
)
def test_thinking_that_used_up_the_limit_is_no_answer_and_says_so(ask, answer):
    reply = ask(answer)
    assert (reply.text, reply.cut_off, reply.cut_off_thinking, len(ask.bodies)) == ("", True, True, 1)


def test_a_prefill_is_continued_where_the_server_can(ask):
    begun = question(prefill="Answer:")
    assert ask(" 4", begun).text == "Answer: 4" and ask.notes == []
    [body] = ask.bodies
    assert body["messages"][-1] == {"role": "assistant", "content": "Answer:"}
    assert (body["continue_final_message"], body["add_generation_prompt"]) == (True, False)
    assert ask("Answer: 4", begun).text == "Answer: 4" and ask.notes == []
    for sent_back in (" 4", "Answer: 4", " Answer: 4"):
        assert ask(sent_back, question(prefill=" Answer:")).text.lstrip() == "Answer: 4"
        assert ask.bodies[-1]["messages"][-1]["content"] == " Answer:"
    outcome = ask(failure(400, "Unknown parameter: 'add_generation_prompt'."), begun)
    assert type(outcome) is PixelWorldError and "Leave out --prefill" in str(outcome)
