"""How a model is to be asked, and which ways of asking go together."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ...errors import UsageError
from ...release.manifest import SPLITS
from ...vision.profiles.lookup import find_profile
from ..backends.server import server_address
from .condition import ANSWER

DTYPES = ("float32", "bfloat16", "float16")
BOX_SYSTEMS = ("pixels", "thousandths")

Pairs = str | Sequence[str] | Mapping[str, Any] | None  # KEY=VALUE, several of them, or a dict

_SERVER_OPTIONS = ("concurrency", "retries", "timeout")
_LOCAL_OPTIONS = ("batch_size", "device", "processor", "dtype")
_LOCAL_WAYS = {
    "fast": "prunes patches inside the model",
    "prune_random": "prunes patches inside the model",
    "fast_encoder": "prunes patches inside the model",
    "likelihood": "reads the probability of each option from the model",
}
_CONFLICTS = {
    "tools": ("transcribe", "transcribe_first", "prefill", "likelihood", "shots"),
    "transcribe": ("transcribe_first", "prefill", "likelihood", "shots"),
    "transcribe_first": ("shots", "image_prompt"),
    "fast_encoder": ("fast", "prune_random"),
}
_LEAST = {"limit": 1, "max_tokens": 1, "concurrency": 1, "batch_size": 1, "retries": 0, "shots": 0}
_CHOICES = {"split": SPLITS, "dtype": (None, *DTYPES), "boxes": (None, *BOX_SYSTEMS)}
# Fields of a request that --request must not set, and why.
_OURS = {
    "model": "Use --model",
    "messages": "The release decides the messages",
    "max_tokens": "Use --max-tokens",
    "max_completion_tokens": "Use --max-tokens",
    "max_new_tokens": "Use --max-tokens",
    "stream": "Replies are read whole",
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The keywords of `evaluate` that say whom to ask and how. Making one checks them, and loads nothing."""

    model: str | Path
    split: str = "test"
    limit: int | None = None
    seed: int = 0
    max_tokens: int | None = None
    system_prompt: str | Path | None = None
    request: Pairs = None
    prefill: bool | str | None = False
    likelihood: bool = False
    shots: int = 0
    image_prompt: str | None = None
    tools: bool = False
    boxes: str | None = None
    transcribe: bool = False
    transcribe_first: bool = False
    base_url: str | None = field(default=None, repr=False)  # it may hold a key
    concurrency: int | None = None
    retries: int | None = None
    timeout: float | None = None
    fast: bool = False
    prune_random: bool = False
    fast_encoder: bool = False
    batch_size: int | None = None
    processor: Pairs = None
    device: str | None = None
    dtype: str | None = None

    def __post_init__(self) -> None:
        self._check_values()
        self._check_backend()
        for name, others in _CONFLICTS.items():
            for other in others:
                if getattr(self, name) and getattr(self, other):
                    raise UsageError(f"{flag(other)} is not allowed with {flag(name)}. Ask in one way at a time.")

    @property
    def server(self) -> str | None:
        return None if self.base_url is None else server_address(self.base_url)

    @property
    def prefill_text(self) -> str | None:
        if isinstance(self.prefill, str):
            # A space at the end would be a token that no model has seen there, and many templates trim it.
            return self.prefill.rstrip()
        return ANSWER if self.prefill else None

    @cached_property
    def system_text(self) -> str | None:
        if self.system_prompt is None:
            return None
        try:
            if text := Path(self.system_prompt).expanduser().read_text("utf-8-sig").strip():
                return text
            cause = "it is empty"
        except (OSError, ValueError) as error:
            cause = str(error)
        raise UsageError(
            f"cannot use {self.system_prompt} as the system prompt: {cause}. Give --system-prompt a UTF-8 text file."
        )

    @property
    def processor_options(self) -> list[str]:
        if isinstance(self.processor, Mapping):
            return [f"{key}={one if isinstance(one, str) else json.dumps(one)}" for key, one in self.processor.items()]
        return _listed("processor", self.processor)

    @cached_property
    def request_fields(self) -> dict[str, Any]:
        given = self.request
        fields = given if isinstance(given, Mapping) else dict(map(_request_field, _listed("request", given)))
        try:
            return dict(json.loads(json.dumps(dict(fields), allow_nan=False)))  # as the run will give it back
        except (TypeError, ValueError) as error:
            raise UsageError(f"--request holds a value that is not JSON: {error}.") from error

    @property
    def box_system(self) -> str | None:
        """As given, else the habit of the model's family; None if that is unknown."""
        profile = find_profile(str(self.model))
        return self.boxes or (profile.boxes.removesuffix("_yx") if profile else None) or None

    @property
    def server_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _SERVER_OPTIONS if getattr(self, name) is not None}

    def _check_values(self) -> None:
        if not isinstance(self.model, str | Path) or not str(self.model).strip():
            raise UsageError(f"--model is {self.model!r}. Give the server's name for the model, a Hub id or a folder.")
        for name, least in _LEAST.items():
            value = getattr(self, name)
            if value is not None and (type(value) is not int or value < least):
                raise UsageError(f"{flag(name)} is {value!r}. Give a whole number of {least} or more.")
        if type(self.seed) is not int:
            raise UsageError(f"--seed is {self.seed!r}. Give a whole number.")
        if self.timeout is not None and not (isinstance(self.timeout, int | float) and 0 < self.timeout < 1e9):
            raise UsageError(f"--timeout is {self.timeout!r}. Give a number of seconds above 0.")
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise UsageError(f"{flag(name)} is {value!r}. Choose one of {', '.join(filter(None, choices))}.")
        if self.boxes and not self.tools:
            raise UsageError("--boxes says how the boxes of tool calls are read, and needs --tools.")
        if not isinstance(self.image_prompt, str | None):
            raise UsageError(f"--image-prompt is {self.image_prompt!r}. Give the text to send beside the pages.")
        if self.likelihood and self.request_fields.keys() - {"chat_template_kwargs", "reasoning_effort"}:
            raise UsageError("--likelihood generates nothing, so --request can set only the chat template's variables.")
        for key in self.request_fields.keys() & _OURS:
            raise UsageError(f"--request cannot set {key}. {_OURS[key]}.")
        if self.prefill_text == "":
            raise UsageError("--prefill is empty. Give the words that begin the answer, or the bare flag.")
        _ = self.system_text  # read now, so that a wrong path is refused before any work

    def _check_backend(self) -> None:
        for name, what in _LOCAL_WAYS.items():
            if self.server and getattr(self, name):
                raise UsageError(f"{flag(name)} {what}, which a server cannot do. Leave out --base-url.")
        for name in _LOCAL_OPTIONS if self.server else _SERVER_OPTIONS:
            if getattr(self, name) not in (None, [], (), {}):
                remedy = "does not apply to a server" if self.server else "needs --base-url"
                raise UsageError(f"{flag(name)} {remedy}. Leave it out.")


def _listed(name: str, given: object) -> list[str]:
    items = [] if given is None else list(given) if isinstance(given, list | tuple) else [given]
    if not all(isinstance(item, str) for item in items):
        raise UsageError(f"{flag(name)} is {given!r}. Give KEY=VALUE, a list of those, or a dict.")
    return list(map(str, items))


def _request_field(pair: str) -> tuple[str, Any]:
    key, _, text = (part.strip() for part in pair.partition("="))
    if key and text:
        with suppress(ValueError, RecursionError):
            return key, json.loads(text)
        # A shell takes the quotes off "low". But False and None are Python's, and as strings they would count as true.
        if text[0] not in "{[\"'" and text.lower() not in ("true", "false", "none", "null"):
            return key, text
    raise UsageError(
        f"--request {pair!r} is not KEY=JSON. Write true, false and null in lower case, and quote an object for "
        """the shell, as in --request 'chat_template_kwargs={"enable_thinking": false}'."""
    )


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
