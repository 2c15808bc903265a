"""What a server's error says: whether to wait, to stop the run, or to send the request in another form."""

import json
import re
from collections.abc import Collection
from contextlib import suppress

from .base import Request
from .completions import CONTINUE

_KEY = "Set {key_variable} to a key that may use this model"
_MODEL = "Check --model against the names that the server lists, and that --base-url is the API's root (often /v1)"
_CREDIT = "Add credit to the account, or use another key"
_BY_STATUS = {401: _KEY, 402: _CREDIT, 403: _KEY}
# What no retry mends, by the server's words. Some come with a status that usually passes, such as 429 or 500.
_AT_ANY_STATUS = {
    r"insufficient_quota|credit balance|insufficient (credit|balance)": _CREDIT,
    r"not a multimodal model|(not|n't) support (image|vision|multimodal)|image_url is only supported"
    r"|(image|vision|multimodal) inputs? (is|are) not supported|only supports text": (
        "Use a model that takes images (llama.cpp: give the server --mmproj), or evaluate only text configs"
    ),
}
_REMEDIES = {
    r"at most \d+ image|too many images|limit.mm.per.prompt|(number|maximum) of (\d+ )?images|one image|single image": (
        "Pages are never dropped: let the server take more images a request (vLLM: --limit-mm-per-prompt)"
    ),
    r"api.?key": _KEY,
    r"model_not_found|(unknown|invalid) model|model.{0,120}(not exist|not found)|is pinned to": _MODEL,
}
_REFUSED = r"unsupported|not support|n't support|not allowed|not permitted|unknown|unrecogni[sz]ed|unexpected"
_NO_PREFILL = rf"{'|'.join(CONTINUE)}|prefill|(last|final) (message|role|turn)|end with a user"
# Fields that some servers refuse, and the words of the refusal. The last is no part of OpenAI's API, so it is also
# taken for the field that an error refuses without naming it.
_OPTIONAL = {
    "max_tokens": rf"(?=.*max_tokens)(?=.*({_REFUSED}|use .?max_completion_tokens))",
    "temperature": "temperature",
    "tools": rf"tool.choice|tool.call.parser|(?=.*(tools|function.call))(?=.*({_REFUSED}))",
    "repetition_penalty": rf"repetition_penalty|(?=.*({_REFUSED}))(?=.*(param|field|argument|propert|extra))",
}
_CONTEXT = r"(?:context (?:length|window|size|limit)|max(?:_model_len|imum model length)|supports at most)"
_PROMPT = r"(\d+) (?:tokens? )?(?:input tokens|in the messages|in your prompt|from the input|of text input)"
_ECHO_WORDS = 3
_WORD = re.compile(r"\\(?:[nrt]|u[0-9a-f]{4})|(\w+)", re.ASCII)


def gist(body: str) -> tuple[str, str]:
    """Return the message of an error's body, and the code and parameter that it names apart from that."""
    with suppress(ValueError, LookupError, AttributeError):
        found = json.loads(body)
        found = found[0] if isinstance(found, list) else found
        found = found.get("error") or found.get("detail") or found
        if not isinstance(found, dict):
            return str(found), ""
        named = (found.get(key) for key in ("code", "type", "param"))
        return str(found.get("message", found)), " ".join(name for name in named if isinstance(name, str))
    return body, ""


class Refusal:
    """Only the server's own words are read. A prompt that it quotes may well speak of temperatures or API keys."""

    def __init__(self, status: int, body: str, request: Request) -> None:
        self.status, self._request = status, request
        message, names = gist(body)
        self._words = " ".join(f"{_without_echo(message, request.text)[:2000]} {names}".split())

    @property
    def may_pass(self) -> bool:
        return self.status in (408, 409, 429) or self.status >= 500

    @property
    def ran_out_thinking(self) -> bool:
        """OpenAI's way to say that the token limit came before the first word of the answer."""
        return self._says("could not finish the message")

    def certain_remedy(self, own_fields: Collection[str]) -> str | None:
        """Return what the user must do, if no other form of the request can help. `own_fields` are --request's."""
        for words, remedy in _AT_ANY_STATUS.items():
            if self._says(words):
                return remedy
        if self.status in _BY_STATUS or self.may_pass:
            return _BY_STATUS.get(self.status)
        if self._request.prefill and self._says(_NO_PREFILL):
            return "This server cannot go on from a begun answer, as vLLM and SGLang can. Leave out --prefill"
        for name in own_fields:
            if self._names(name):
                return f"Change or leave out --request {name}"
        return None

    def remedy(self) -> str | None:
        found = (remedy for words, remedy in _REMEDIES.items() if self._says(words))
        return next(found, _MODEL if self.status in (404, 405) else None)

    def refused_field(self, sent: Collection[str]) -> str | None:
        for name, words in _OPTIONAL.items():
            if name in sent and self._says(words) and (name != "temperature" or self._names(name)):
                return name
        return None

    def smaller_limit(self, limit: int) -> int | None:
        """Return how many tokens of a reply would fit the context; 0 if some would, but the server does not say."""
        context = re.search(rf"{_CONTEXT}\D{{0,24}}(\d+)", self._words, re.IGNORECASE)
        prompt = re.search(_PROMPT, self._words, re.IGNORECASE)
        if context is None or prompt is None:
            quotes_limit = self._says(_CONTEXT) and self._says(rf"\b{limit}\b")
            return 0 if quotes_limit or (context and int(context[1]) <= limit) else None
        room = int(context[1]) - int(prompt[1])
        # vLLM stops counting at the first token too many.
        return None if room <= 0 else 0 if room >= limit - 1 else room

    def _says(self, words: str) -> bool:
        return bool(re.search(words, self._words, re.IGNORECASE))

    def _names(self, field: str) -> bool:
        """Return whether it names the field. A word of the prompt may be a quotation, unless it is called refused."""
        name = rf"\b{re.escape(field)}\b"
        return self._says(name) and (self._says(_REFUSED) or not re.search(name, self._request.text, re.IGNORECASE))


def _without_echo(message: str, prompt: str) -> str:
    """Return the message without the runs of words that also stand in the prompt, however escaped or cut."""
    asked = [word[1].lower() for word in _WORD.finditer(prompt) if word[1]]
    said = [word for word in _WORD.finditer(message) if word[1]]
    length = max(min(_ECHO_WORDS, len(asked)), 1)
    runs = {tuple(asked[at : at + length]) for at in range(len(asked))}
    kept, end = [], 0
    for at in range(len(said) - length + 1):
        if tuple(word[1].lower() for word in said[at : at + length]) in runs:
            kept.append(message[end : max(said[at].start(), end)])
            end = said[at + length - 1].end()
    return " ".join([*kept, message[end:]])
