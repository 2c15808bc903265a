"""Any OpenAI-compatible server: vLLM, OpenAI, Gemini, `transformers serve`."""

import os
import random
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from time import perf_counter, sleep
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from ...errors import PixelWorldError, UsageError, import_extra
from .base import Reply, Request, RequestError
from .completions import TransientError, read_completion, request_body
from .redaction import Redactor, url_credentials
from .refusals import KEY_VARIABLE, Refusal, gist
from .usage import UsageCheck

FIRST_WAIT, LONGEST_WAIT = 0.5, 60.0

# What the run does instead of sending a field. A server that does not know a repetition penalty needs no note.
_WITHOUT = {
    "max_tokens": "the server refuses max_tokens, so max_completion_tokens is sent instead",
    "temperature": "the server refuses temperature 0, so its replies are sampled, not greedy",
    "tools": "the server takes no native tool calls, so the tools are declared in the system prompt alone",
}
_LESS_ROOM = "the server's context does not hold some prompts plus --max-tokens, so their replies had the room left"
_BEGUN_ANEW = "some replies repeat the prefill, so the server may have begun them anew and not gone on from it"
_ONLY_REASONING = "some replies ended with reasoning and no answer. If most did, check the server's reasoning parser"


def server_address(url: str) -> str:
    """The host and port: all of a URL that is safe to print or to store."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return parts.hostname + (f":{parts.port}" if parts.port else "")
    except (ValueError, AttributeError):
        pass
    raise UsageError("--base-url is not an http or https URL. Give the API's root, such as http://localhost:8000/v1")


@dataclass
class _Form:
    """How one request is being sent. What it learns holds for later ones only once the server has answered it."""

    refused: set[str]
    limit: int  # of the reply's tokens; 0 leaves that to the server


class ServerBackend:
    """`fields` are added to each request, and one that is None is left out of it.

    `on_note` hears each way in which the server makes the run depart from its settings.
    """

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
        fields: Mapping[str, Any] | None = None,
    ) -> None:
        self.concurrency = concurrency
        self._model, self._retries, self._timeout, self._on_note = model, retries, timeout, on_note
        self._address, self._fields = server_address(base_url), dict(fields or {})
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise UsageError(f"{KEY_VARIABLE} holds a character that no key has. Set it to the key alone.")
        self._openai = import_extra("openai", "api", "Evaluating through a server")
        self._redactor = Redactor([key, *url_credentials(base_url)])
        parts = urlsplit(base_url)
        client = self._openai.OpenAI(
            api_key=key or "EMPTY",
            base_url=parts._replace(query="", fragment="").geturl(),
            default_query=dict(parse_qsl(parts.query)),
            timeout=timeout,
            max_retries=0,  # retried here, so that a reply's time holds no waiting
        )
        # Looked up now, as the client imports it on first use, which would count as the first reply's time.
        self._create = client.chat.completions.with_streaming_response.create
        self._redactor.guard_logs()
        self._refused: set[str] = set()
        self._usage, self._learning = UsageCheck(), threading.Lock()
        self._reached = False

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        return [self._ask_patiently(request) for request in requests]

    def _ask_patiently(self, request: Request) -> Reply:
        attempt, form = 0, _Form(self._refused.copy(), request.max_tokens)
        while True:
            try:
                if reply := self._ask(request, form):
                    return self._accepted(request, form, reply)
            except TransientError as error:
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

    def _ask(self, request: Request, form: _Form) -> Reply | None:
        """None if the server refused this form of the request, and `form` has been changed."""
        body = request_body(request) | {"max_tokens": form.limit or None}
        if "max_tokens" in form.refused:
            body["max_completion_tokens"] = body["max_tokens"]
        body = {name: value for name, value in body.items() if name not in form.refused} | self._fields
        body = {name: value for name, value in body.items() if value is not None}
        started = perf_counter()
        try:
            answer = self._post(body)
        except self._openai.APIStatusError as error:
            self._reached = True
            refusal = Refusal(error.response.status_code, error.response.text, request)
            if refusal.ran_out_thinking:
                return Reply("", perf_counter() - started, cut_off=True, cut_off_thinking=True)
            self._adapt_or_raise(refusal, error.response, body, form)
            return None
        self._reached = True
        return read_completion(answer, perf_counter() - started, self._quote)

    def _post(self, body: dict[str, Any]) -> str:
        """The client's own time-out starts anew with each byte, so a server that trickles would never meet it."""
        answer: Future[str] = Future()
        deadline = perf_counter() + self._timeout

        def receive() -> None:
            try:
                with self._create(model=self._model, messages=body["messages"], extra_body=body) as response:
                    pieces = []
                    for piece in response.iter_text():
                        if perf_counter() > deadline:
                            return  # hangs up, so that the server can stop
                        pieces.append(piece)
                answer.set_result("".join(pieces))
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=receive, daemon=True).start()
        try:
            return answer.result(self._timeout)
        except self._openai.APIStatusError:
            raise
        except TimeoutError:
            raise TransientError(f"Timeout: no whole answer within --timeout {self._timeout:g} seconds") from None
        except Exception as error:  # a body that breaks off raises the HTTP library's own
            cause = error.__cause__ or error
            reason = self._redactor.message(f"{type(cause).__name__}: {cause}")
            raise TransientError(reason, unreachable=type(cause).__name__.startswith("Connect")) from None

    def _adapt_or_raise(self, refusal: Refusal, response: Any, body: dict[str, Any], form: _Form) -> None:
        reason = f"the server answered {refusal.status}: {self._quote(response.text)}"
        if remedy := refusal.certain_remedy(body.keys() & self._fields):
            raise PixelWorldError(f"{reason}. {remedy}.")
        # Before the status is heeded, since proxies pass this refusal on as a 500.
        if form.limit and (limit := refusal.smaller_limit(form.limit)) is not None:
            form.limit = limit
        elif refusal.may_pass:
            wait = response.headers.get("retry-after", "")
            raise TransientError(reason, float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else 0.0)
        elif field := refusal.refused_field(body.keys() - self._fields):
            form.refused.add(field)
        elif remedy := refusal.remedy():
            raise PixelWorldError(f"{reason}. {remedy}.")
        else:
            raise RequestError(reason)

    def _accepted(self, request: Request, form: _Form, reply: Reply) -> Reply:
        with self._learning:
            notes = [note for name, note in _WITHOUT.items() if name in form.refused - self._refused]
            self._refused |= form.refused
            notes += self._usage.warnings(request, reply.prompt_tokens)
        repeats = bool(request.prefill) and reply.text.lstrip().startswith(request.prefill)
        departures = {
            _LESS_ROOM: form.limit != request.max_tokens,
            _BEGUN_ANEW: repeats,
            _ONLY_REASONING: reply.reasoning and not reply.text.strip() and not reply.cut_off,
        }
        for note in (*notes, *filter(departures.get, departures)):
            self._on_note(note)
        return replace(
            reply,
            text=self._redactor.reply(reply.text if repeats else request.prefill + reply.text),
            reasoning=self._redactor.reply(reply.reasoning),
            image_tokens=reply.image_tokens if request.images else 0,
        )

    def _quote(self, body: str) -> str:
        """The gist of a response's body, without keys."""
        return " ".join(self._redactor.message(gist(body)[0]).split())[:400].rstrip(".") or "(no message)"
