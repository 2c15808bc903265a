"""A scripted OpenAI-compatible server on loopback.

    with ModelServer(lambda call: "Answer: 18") as server:
        ...  # server.url, and afterwards server.calls

The script gets a `Call`, and returns the reply's text or what `completion`, `failure` or `Response` make.
The probes of the prompt check never reach it: they get the count that `count` gives, and are kept in `server.probes`.
"""

import base64
import io
import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

from pixelworld.evaluation.backends.prompt_check import READING_PROBE

TOKENS_PER_IMAGE = 100


@dataclass
class Call:
    number: int  # from 0, in order of arrival
    path: str
    headers: object
    body: dict

    def parts(self, turn=None):
        messages = self.body["messages"] if turn is None else [self.body["messages"][turn]]
        for message in messages:
            content = message["content"] or []
            yield from [{"type": "text", "text": content}] if isinstance(content, str) else content

    def text(self, turn=None):
        return "\n".join(part["text"] for part in self.parts(turn) if part["type"] == "text")

    def images(self, turn=None):
        urls = [part["image_url"]["url"] for part in self.parts(turn) if part["type"] == "image_url"]
        return [base64.b64decode(url.partition(",")[2]) for url in urls]

    def pictures(self, turn=None):
        return [Image.open(io.BytesIO(data)).convert("RGB") for data in self.images(turn)]

    @property
    def is_probe(self):
        first = next(turn for turn, message in enumerate(self.body["messages"]) if message["role"] != "system")
        return bool(re.match(r"\d{6}( word)*(\n|$)", self.text(first))) or self.text() == READING_PROBE

    @property
    def replies(self):
        """How often the model has spoken in this conversation."""
        return sum(message["role"] == "assistant" for message in self.body["messages"])


@dataclass
class Response:
    body: dict | bytes
    status: int = 200
    headers: dict = field(default_factory=dict)
    pause: float = 0  # seconds before each byte of the body


HANG_UP = Response(b"", status=0)


def completion(
    text, *, finish="stop", tool=None, arguments=None, prompt_tokens=None, usage=None, model="scripted", **more
):
    """A reply. `tool` and `arguments` make a native tool call; arguments that are a string go as they are.

    `more` are further keys of the message, such as `reasoning`.
    """
    message = {"role": "assistant", "content": text, **more}
    if tool:
        function = {"name": tool, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
        message["tool_calls"] = [{"id": "call_1", "type": "function", "function": function}]
    written = len((text or "").split())
    body = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if tool else finish}],
    }
    if prompt_tokens is not None:
        body["usage"] = {
            "prompt_tokens": prompt_tokens,
            "completion_tokens": written,
            "total_tokens": prompt_tokens + written,
        }
    return Response(body | ({"usage": usage} if usage else {}))


def failure(status, message="failed", *, code=None, retry_after=None):
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Response({"error": {"message": message, "type": "error", "code": code}}, status, headers)


def count_words(call):
    return len(call.text().split()) + TOKENS_PER_IMAGE * len(call.images())


class ModelServer:
    """`count` gives a call's prompt tokens, its whole `usage`, None for no counts, or a `Response` that refuses it."""

    def __init__(self, script, count=count_words):
        self.script, self.count = script, count
        self.calls, self.probes = [], []
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.answer = self._answer
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, path, headers, body):
        if not path.partition("?")[0].endswith("/v1/chat/completions"):
            return Response({"detail": "Not Found"}, 404)
        with self._lock:
            call = Call(len(self.calls), path, headers, body)
            (self.probes if call.is_probe else self.calls).append(call)
        answer = "Yes" if call.is_probe else self.script(call)
        if not isinstance(answer, str):
            return answer
        counted = self.count(call)
        if isinstance(counted, Response):
            return counted
        return completion(answer, **{"usage" if isinstance(counted, dict) else "prompt_tokens": counted})


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        response = self.server.answer(self.path, self.headers, body)
        if response is HANG_UP:
            return
        data = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": str(len(data)), **response.headers}
        try:
            self.send_response(response.status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [data[at : at + 1] for at in range(len(data))] if response.pause else [data]:
                time.sleep(response.pause)
                self.wfile.write(piece)
        except ConnectionError:
            pass  # the client was killed or timed out, as some tests intend

    def log_message(self, *_):
        pass
