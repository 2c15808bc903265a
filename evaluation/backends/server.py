"""Any OpenAI-compatible server: vLLM, OpenAI, Gemini, `transformers serve`."""

import os
import random
import re
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from time import perf_counter, sleep
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from ...errors import PixelWorldError, UsageError, import_extra
from .base import Reply, Request, RequestError, TransientError
from .completions import read_completion, request_body
from .prompt_check import PromptCheck
from .redaction import Redactor, environment_credentials, split_credentials, url_credentials
from .refusals import Refusal, gist

KEY_VARIABLE = "OPENAI_API_KEY"
FIRST_WAIT, LONGEST_WAIT = 0.5, 60.0

# What the run does instead of sending a field. A server that does not know a repetition penalty needs no note.
_WITHOUT = {
    "max_tokens": "the server refuses max_tokens, so max_completion_tokens is sent instead",
    "temperature": "the server refuses temperature 0, so its replies are sampled, not greedy",
    "tools": "the server takes no native tool calls, so the tools are declared in the system prompt alone",
}
_LESS_ROOM = "the server's context does not hold some prompts plus --max-tokens, so their replies had the room left"


def server_address(url: str) -> str:
    """Return the host and port, which is all of a URL that is safe to print or to store."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return parts.hostname + (f":{parts.port}" if parts.port else "")
    except (ValueError, AttributeError):
        pass
    raise UsageError("--base-url is not an http or https URL. Give the API's root, such as http://localhost:8000/v1")


def read_key(variable: str) -> str:
    """Return the key in an environment variable. Only the usual one may be unset, for servers that need none."""
    key = os.environ.get(variable, "").strip()
    if not key and variable != KEY_VARIABLE:
        raise UsageError(f"the environment variable {variable} is not set. Set it to the server's key.")
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{variable} holds a character that no key has. Set it to the key alone.")
    return key


def _take_strings(fields: dict[str, Any], name: str) -> dict[str, str]:
    """Remove and return a field that is no part of the body: the headers, or the query."""
    given = fields.pop(name, None) or {}
    texts = [*given, *given.values()] if isinstance(given, dict) else [None]
    if not all(isinstance(text, str) and text.isascii() and text.isprintable() for text in texts):
        raise UsageError(f"--request {name} is not valid. Give a JSON object of names and values in plain ASCII.")
    return {key: value.strip() for key, value in given.items()}


@dataclass
class _Form:
    """How one request is being sent. What it learns holds for later ones only once the server has answered it."""

    refused: set[str]
    limit: int  # of the reply's tokens; 0 leaves that to the server


class ServerBackend:
    """`fields` are added to each request, and one that is None is left out of it."""

    batch_size = 1

    def __init__(
        self,
        model: str,
        base_url: str,
        *,
        api_key_env: str = KEY_VARIABLE,
        concurrency: int = 1,
        retries: int = 5,
        timeout: float = 600,
        fields: Mapping[str, Any] | None = None,
    ) -> None:
        self.concurrency = concurrency
        self._model, self._retries, self._timeout, self._key_variable = model, retries, timeout, api_key_env
        self._address, self._fields = server_address(base_url), dict(fields or {})
        key = read_key(api_key_env)
        secrets = [key, *url_credentials(base_url), *split_credentials(self._fields)[1], *environment_credentials()]
        self._redactor = Redactor(secrets)
        self._openai = import_extra("openai", "api", "Evaluating through a server")
        parts = urlsplit(base_url)
        client = self._openai.OpenAI(
            api_key=key or "EMPTY",
            base_url=parts._replace(query="", fragment="").geturl(),
            default_headers=_take_strings(self._fields, "extra_headers"),
            default_query=dict(parse_qsl(parts.query)) | _take_strings(self._fields, "extra_query"),
            timeout=timeout,
            max_retries=0,  # retried here, so that a reply's time holds no waiting
        )
        # Looked up now, as the client imports it on first use, which would count as the first reply's time.
        self._create = client.chat.completions.with_streaming_response.create
        self._redactor.guard_logs()
        self._refused: set[str] = set()
        self._prompts = PromptCheck(self._send_probe)
        self._reached = False

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        return [self._ask_patiently(request, self._retries, check=True) for request in requests]

    def _send_probe(self, probe: Request) -> Reply | None:
        try:
            return self._ask_patiently(probe, min(self._retries, 2), check=False)
        except PixelWorldError:
            return None

    def _ask_patiently(self, request: Request, retries: int, check: bool) -> Reply:
        attempt, form = 0, _Form(self._refused.copy(), request.max_tokens)
        while True:
            try:
                if reply := self._ask(request, form):
                    return self._accepted(request, form, reply) if check else reply
            except TransientError as error:
                # A server that has never answered is more likely misspelt than busy.
                if attempt < (min(retries, 2) if error.unreachable and not self._reached else retries):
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
        """Return the reply; or None if the server refused this form of the request, and change `form`."""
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
        return read_completion(answer, form.limit, perf_counter() - started, self._quote)

    def _post(self, body: dict[str, Any]) -> str:
        """Return the answer's body in time. The client's own time-out starts anew with each byte that trickles in."""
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
            raise PixelWorldError(f"{reason}. {remedy.replace('{key_variable}', self._key_variable)}.")
        # Before the status is heeded, since proxies pass this refusal on as a 500.
        if form.limit and (limit := refusal.smaller_limit(form.limit)) is not None:
            form.limit = limit
        elif refusal.may_pass:
            wait = response.headers.get("retry-after", "")
            raise TransientError(reason, float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else 0.0)
        elif field := refusal.refused_field(body.keys() - self._fields):
            form.refused.add(field)
        elif remedy := refusal.remedy():
            raise PixelWorldError(f"{reason}. {remedy.replace('{key_variable}', self._key_variable)}.")
        else:
            raise RequestError(reason)

    def _accepted(self, request: Request, form: _Form, reply: Reply) -> Reply:
        checked = self._prompts.passes(request, reply.prompt_tokens, reply.cached_tokens)
        self._refused |= form.refused
        # llama.cpp sends the prefill back, and vLLM does not.
        repeats = reply.text.lstrip().startswith(request.prefill.lstrip())
        out_of_room = form.limit != request.max_tokens
        departures = {note: name in form.refused for name, note in _WITHOUT.items()}
        departures[_LESS_ROOM] = out_of_room
        return replace(
            reply,
            text=self._redactor.reply(reply.text if repeats else request.prefill + reply.text),
            reasoning=self._redactor.reply(reply.reasoning),
            model=reply.model and self._redactor.reply(reply.model),
            image_tokens=reply.image_tokens if request.images else 0,
            out_of_room=out_of_room,
            prompt_checked=checked,
            notes=[note for note, departs in departures.items() if departs],
        )

    def _quote(self, body: str) -> str:
        """Return the gist of a response's body, without credentials."""
        return " ".join(self._redactor.message(gist(body)[0]).split())[:400].rstrip(".") or "(no message)"
