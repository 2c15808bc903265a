"""Any OpenAI-compatible server: vLLM, OpenAI, Gemini, `transformers serve`."""

import json
import os
import random
import re
from collections.abc import Callable, Sequence
from time import perf_counter, sleep
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from ...errors import PixelWorldError, UsageError, import_extra
from ...vision.data_uri import stored_image_uri
from .base import Message, Reply, Request, RequestError
from .redaction import Redactor

KEY_VARIABLE = "OPENAI_API_KEY"
FIRST_WAIT, LONGEST_WAIT = 0.5, 60.0

_KEY = f"Set {KEY_VARIABLE} to a key that may use this model"
_MODEL = "Check --model against the names that the server lists, and that --base-url is the API's root (often /v1)"
# What no retry mends, by the server's words.
_REMEDIES = {
    r"at most \d+ image|too many images|limit.mm.per.prompt|(number|maximum) of (\d+ )?images|one image|single image": (
        "Pages are never dropped: let the server take more images a request (vLLM: --limit-mm-per-prompt)"
    ),
    r"not a multimodal model|(not|n't) support (image|vision)|image_url is only supported": (
        "Use a model that takes images, or evaluate only text configs"
    ),
    r"api.?key": _KEY,
    r"model_not_found|(unknown|invalid) model|model.{0,120}(not exist|not found)|is pinned to": _MODEL,
}
# Parameters that some servers refuse: the words of the refusal, and what the run does instead.
_REFUSED = r"unsupported|not support|n't support|not allowed|not permitted|unknown|unrecogni[sz]ed|unexpected"
_OPTIONAL = {
    "max_tokens": (
        rf"(?=.*max_tokens)(?=.*({_REFUSED}|use .?max_completion_tokens))",
        "the server refuses max_tokens, so max_completion_tokens is sent instead",
    ),
    "temperature": ("temperature", "the server refuses temperature 0, so its replies are sampled, not greedy"),
    "tools": (
        rf"tool.choice|tool.call.parser|(?=.*(tools|function.call))(?=.*({_REFUSED}))",
        "the server takes no native tool calls, so the tools are declared in the system prompt alone",
    ),
}


class _TransientError(Exception):
    def __init__(self, message: str, wait: float = 0.0, unreachable: bool = False) -> None:
        super().__init__(message)
        self.wait, self.unreachable = wait, unreachable


def server_address(url: str) -> str:
    """The host and port: all of a URL that is safe to print or to store."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return parts.hostname + (f":{parts.port}" if parts.port else "")
    except ValueError:
        pass
    raise UsageError("--base-url is not an http or https URL. Give the API's root, such as http://localhost:8000/v1")


class ServerBackend:
    """`on_note` hears each way in which the server makes the run depart from its settings."""

    batch_size = 1

    def __init__(
        self,
        model: str,
        base_url: str,
        *,
        concurrency: int = 8,
        retries: int = 5,
        timeout: float = 600,
        on_note: Callable[[str], None] = lambda note: None,
    ) -> None:
        self.concurrency = concurrency
        self._model, self._retries, self._on_note = model, retries, on_note
        self._address = server_address(base_url)
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise UsageError(f"{KEY_VARIABLE} holds a character that no key has. Set it to the key alone.")
        self._openai = import_extra("openai", "api", "Evaluating through a server")
        self._redactor = Redactor(base_url, key)
        parts = urlsplit(base_url)
        client = self._openai.OpenAI(
            api_key=key or "EMPTY",
            base_url=parts._replace(query="", fragment="").geturl(),
            default_query=dict(parse_qsl(parts.query)),
            timeout=timeout,
            max_retries=0,  # retried here, so that a reply's time holds no waiting
        )
        # Looked up now, as the client imports it on first use, which would count as the first reply's time.
        self._create = client.chat.completions.with_raw_response.create
        self._redactor.guard_logs()
        self._refused: frozenset[str] = frozenset()
        self._reached = False

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        return [self._ask_patiently(request) for request in requests]

    def _ask_patiently(self, request: Request) -> Reply:
        attempt = 0
        while True:
            try:
                return self._ask(request)
            except _TransientError as error:
                # A server that has never answered is more likely misspelt than busy.
                retries = min(self._retries, 2) if error.unreachable and not self._reached else self._retries
                if attempt < retries:
                    back_off = FIRST_WAIT * 2 ** min(attempt, 10) * random.uniform(0.75, 1.25)
                    sleep(min(max(error.wait, back_off), LONGEST_WAIT))
                    attempt += 1
                elif error.unreachable:
                    raise PixelWorldError(
                        f"cannot reach the server at {self._address} ({error}). Check that it runs, and --base-url."
                    ) from None
                else:
                    raise RequestError(f"{error} (tried {attempt + 1} times)" if attempt else str(error)) from None

    def _ask(self, request: Request) -> Reply:
        if request.prefill:
            raise UsageError("--prefill needs a local model. Leave out --base-url.")
        refused = self._refused
        body: dict[str, Any] = {"model": self._model, "messages": [_message(turn) for turn in request.messages]}
        body["max_completion_tokens" if "max_tokens" in refused else "max_tokens"] = request.max_tokens
        if "temperature" not in refused:
            body["temperature"] = 0
        if request.tools and "tools" not in refused:
            body["tools"] = list(request.tools)
        started = perf_counter()
        try:
            response = self._create(**body)
        except self._openai.APIStatusError as error:
            self._reached = True
            self._adapt_or_raise(error.response, body)
            return self._ask(request)
        except self._openai.APIConnectionError as error:
            cause = error.__cause__ or error
            reason = self._redactor.message(f"{type(cause).__name__}: {cause}")
            raise _TransientError(reason, unreachable=type(cause).__name__.startswith("Connect")) from None
        self._reached = True
        return self._reply(response.text, perf_counter() - started)

    def _adapt_or_raise(self, response: Any, body: dict[str, Any]) -> None:
        status, said = response.status_code, self._quote(response.text)
        reason = f"the server answered {status}: {said}"
        if status == 402 or "insufficient_quota" in response.text:
            raise PixelWorldError(f"{reason}. Add credit to the account, or use another key.")
        if status in (408, 409, 429) or status >= 500:
            wait = response.headers.get("retry-after", "")
            raise _TransientError(reason, float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else 0.0)
        if status in (401, 403):
            raise PixelWorldError(f"{reason}. {_KEY}.")
        for name, (words, note) in _OPTIONAL.items():
            if name in body and re.search(words, said, re.IGNORECASE):
                self._refused |= {name}
                self._on_note(note)
                return
        for words, remedy in _REMEDIES.items():
            if re.search(words, said, re.IGNORECASE):
                raise PixelWorldError(f"{reason}. {remedy}.")
        if status in (404, 405):
            raise PixelWorldError(f"{reason}. {_MODEL}.")
        raise RequestError(reason)

    def _quote(self, body: str) -> str:
        """The gist of a response's body, without keys."""
        try:
            found = json.loads(body)
            found = found[0] if isinstance(found, list) else found
            found = found.get("error") or found.get("detail") or found
            body = str(found.get("message", found) if isinstance(found, dict) else found)
        except (ValueError, LookupError, AttributeError):
            pass
        return " ".join(self._redactor.message(body).split())[:400].rstrip(".") or "(no message)"

    def _reply(self, body: str, seconds: float) -> Reply:
        try:
            found = json.loads(body)
            choice = found["choices"][0]
            message, finish, usage = choice["message"], choice.get("finish_reason"), found.get("usage") or {}
            text = message.get("content") or message.get("refusal") or ""
            if not isinstance(text, str):
                text = "".join(part["text"] for part in text if part["type"] == "text")
            text += "".join(_call_as_text(call["function"]) for call in message.get("tool_calls") or ())
            counts = [usage.get(name) for name in ("prompt_tokens", "completion_tokens")]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise _TransientError(f"the server's answer is not a chat completion: {self._quote(body)}") from None
        if finish in ("error", "abort"):
            raise _TransientError(f"the server gave up on the reply (finish_reason {finish})")
        if finish == "content_filter":
            raise RequestError("the server's content filter withheld the reply")
        read, written = (count if isinstance(count, int) else None for count in counts)
        return Reply(self._redactor.reply(text), seconds, read, written, cut_off=finish == "length")


def _message(message: Message) -> dict[str, Any]:
    words = [part for part in message.parts if isinstance(part, str)]
    if len(words) == len(message.parts):
        return {"role": message.role, "content": "\n".join(words)}
    return {"role": message.role, "content": [_part(part) for part in message.parts]}


def _part(part: str | bytes) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": {"url": stored_image_uri(part)}}


def _call_as_text(function: dict[str, Any]) -> str:
    arguments = function.get("arguments") or "{}"
    # Broken arguments stay broken, so that the model hears of them.
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return f'\n<tool_call>\n{{"name": {json.dumps(function["name"])}, "arguments": {written}}}\n</tool_call>'
