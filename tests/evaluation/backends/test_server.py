import json
import logging
import threading

import pytest

from pixelworld.errors import PixelWorldError, UsageError
from pixelworld.evaluation.backends import server as module
from pixelworld.evaluation.backends.base import Request, RequestError
from pixelworld.evaluation.backends.server import ServerBackend
from pixelworld.release.messages import Message
from support.model_server import HANG_UP, ModelServer, Response, completion, failure

KEY = "sk-test-5b1c9e7a20d4"
QUESTION = Request([Message("user", ["Two and two?"])], 7)
TOOL = {"type": "function", "function": {"name": "look", "parameters": {"type": "object"}}}


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The back-off's waits, recorded and not slept."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    waited = []
    monkeypatch.setattr(module, "sleep", waited.append)
    return waited


def ask(server, request=QUESTION, **options):
    return ServerBackend("model", server.url, **options).generate([request])[0]


def in_turn(*answers):
    return lambda call: answers[call.number]


def test_a_request_is_greedy_and_carries_every_image_in_order():
    images = [b"\x89PNG one", b"\xff\xd8 two", b"\x89PNG three"]
    with ModelServer(lambda call: "four") as server:
        reply = ask(server, Request([Message("system", ["Be brief."]), Message("user", [*images, "Count."])], 7))
    [call] = server.calls
    assert (call.body["temperature"], call.body["max_tokens"], call.images()) == (0, 7, images)
    assert [part["image_url"]["url"][:15] for part in list(call.parts(1))[:2]] == ["data:image/png;", "data:image/jpeg"]
    assert call.body["messages"][0] == {"role": "system", "content": "Be brief."}
    assert call.headers["Authorization"] == f"Bearer {KEY}"
    assert (reply.text, reply.prompt_tokens, reply.completion_tokens, reply.cut_off) == ("four", 303, 1, False)


def test_a_cut_off_reply_is_flagged_and_missing_counts_stay_missing():
    with ModelServer(lambda call: completion(None, finish="length")) as server:
        reply = ask(server)
    assert (reply.text, reply.cut_off, reply.prompt_tokens) == ("", True, None)


def test_passing_faults_are_retried_with_growing_waits(waits):
    faults = [failure(500), HANG_UP, Response(b"<html>"), Response({"choices": []}), failure(429, retry_after=31)]
    with ModelServer(in_turn(*faults, completion("four", finish="abort"), "four")) as server:
        assert ask(server, retries=6).text == "four"
    assert len(waits) == 6 and waits[:4] == sorted(waits[:4]) and waits[4] == 31


def test_a_request_that_keeps_failing_is_an_error_and_not_a_reply():
    with (
        ModelServer(lambda call: failure(503, "overloaded")) as server,
        pytest.raises(RequestError, match="overloaded"),
    ):
        ask(server, retries=2)
    assert len(server.calls) == 3


def test_a_silent_server_times_out():
    done = threading.Event()
    with ModelServer(lambda call: done.wait() and "late") as server, pytest.raises(RequestError, match="Timeout"):
        try:
            ask(server, retries=0, timeout=0.2)
        finally:
            done.set()


@pytest.mark.parametrize(
    "answer",
    [
        failure(400, "This model's maximum context length is 4096 tokens; lower max_tokens"),
        completion("", finish="content_filter"),
    ],
)
def test_a_refused_row_fails_alone_and_at_once(answer):
    with ModelServer(lambda call: answer) as server, pytest.raises(RequestError):
        ask(server)
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("answer", "remedy"),
    [
        (failure(401, "Unauthorized"), "OPENAI_API_KEY"),
        (Response(b'[{"error": {"message": "API key not valid."}}]', 400), "OPENAI_API_KEY"),
        (failure(404, "The model `model` does not exist."), "--model"),
        (Response({"detail": "Not Found"}, 404), "--base-url"),
        (failure(400, "At most 1 image(s) may be provided in one prompt."), "--limit-mm-per-prompt"),
        (failure(400, "model is not a multimodal model"), "takes images"),
        (failure(429, "You exceeded your quota", code="insufficient_quota"), "credit"),
    ],
)
def test_what_no_retry_mends_stops_the_run_with_its_remedy(answer, remedy):
    with ModelServer(lambda call: answer) as server, pytest.raises(PixelWorldError, match=remedy) as raised:
        ask(server)
    assert not isinstance(raised.value, RequestError) and len(server.calls) == 1


def test_a_server_that_is_down_is_named_by_its_address():
    with ModelServer(lambda call: "four") as server:
        backend = ServerBackend("model", server.url)
    with pytest.raises(PixelWorldError, match=r"cannot reach the server at 127\.0\.0\.1:\d+"):
        backend.generate([QUESTION])


def test_refused_parameters_are_replaced_once_and_said():
    refusals = {
        "max_tokens": "Unsupported parameter: 'max_tokens' is not supported with this model.",
        "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
        "tools": '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
    }

    def script(call):
        return next((failure(400, words) for name, words in refusals.items() if name in call.body), "four")

    request = Request(QUESTION.messages, 7, [TOOL])
    with ModelServer(script) as server:
        replies = ServerBackend("model", server.url).generate([request, request])
    assert [reply.text for reply in replies] == ["four", "four"]
    assert len(server.calls) == 5 and server.calls[-1].body["max_completion_tokens"] == 7
    assert [len(reply.notes) for reply in replies] == [3, 3] and "not greedy" in replies[0].notes[1]


def test_a_native_call_becomes_text():
    with ModelServer(lambda call: completion("Closer.", tool="look", arguments={"at": 1})) as server:
        reply = ask(server, Request(QUESTION.messages, 7, [TOOL]))
    assert server.calls[0].body["tools"] == [TOOL]
    said, _, call = reply.text.partition("<tool_call>")
    assert said.strip() == "Closer."
    assert json.loads(call.removesuffix("</tool_call>")) == {"name": "look", "arguments": {"at": 1}}


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_no_key_comes_back_from_a_server_that_echoes_it(status, caplog):
    def echo(call):
        said = f"{call.path} {call.headers['Authorization']} {KEY} pass/word9 sk-te*******20d4"
        return said.rpartition(" ")[0] if status == 200 else failure(status, said)

    caplog.set_level(logging.DEBUG)
    with ModelServer(echo) as server:
        url = server.url.replace("//", "//me:pass%2Fword9@").replace("/v1", "/t0ken-in-path/v1?key=query-key-1")
        try:
            said = ServerBackend("model", url, retries=0).generate([QUESTION])[0].text
        except PixelWorldError as error:
            said = str(error)
    [call] = server.calls
    assert call.path == "/t0ken-in-path/v1/chat/completions?key=query-key-1"
    assert "[hidden]" in said
    for secret in (KEY, "word9", "t0ken-in-path", "query-key-1", "20d4", call.headers["Authorization"].split()[1]):
        assert secret not in said + caplog.text


def test_a_placeholder_key_is_left_in_replies(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    with ModelServer(lambda call: "Answer: none") as server:
        assert ask(server).text == "Answer: none"


def test_a_key_that_cannot_be_sent_is_refused_without_being_shown(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-first\nsecond")
    with ModelServer(lambda call: "four") as server, pytest.raises(UsageError) as raised:
        ask(server)
    assert "sk-first" not in str(raised.value)
