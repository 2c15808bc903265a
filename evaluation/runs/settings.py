"""The settings that say whom to ask and how. Making them checks them, and loads nothing."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from annotated_types import Ge, Interval

from ...commands import (
    Converted,
    Count,
    GivenPairs,
    GivenPath,
    OptionalPath,
    Positive,
    Settings,
    UserPath,
    Whole,
    flag,
    optional,
    setting,
    to_list,
    to_pairs,
)
from ...errors import UsageError
from ...progress import Watched
from ...vision.profiles.profile import Model, ModelProfile, find_profile, load_profile
from ...vision.profiles.text_tokens import TokenCounter, token_counter
from ..backends.local import ModelCache
from ..backends.server import KEY_VARIABLE, server_address
from .condition import ANSWER, MAX_TOKENS, MAX_TOKENS_WITH_TOOLS

_CONFLICTS = {
    "tools": ("transcribe", "transcribe_first", "prefill", "likelihood", "shots"),
    "transcribe": ("transcribe_first", "prefill", "likelihood", "shots"),
    "transcribe_first": ("shots", "image_prompt"),
    "fast_encoder": ("fast", "prune_random"),
}
# Fields of a request that --request must not set, and why.
_RESERVED_FIELDS = {
    "model": "Use --model",
    "messages": "The release decides the messages",
    "max_tokens": "Use --max-tokens",
    "max_completion_tokens": "Use --max-tokens",
    "max_new_tokens": "Use --max-tokens",
    "stream": "Replies are read whole",
    "truncate_prompt_tokens": "A prompt is never cut",
}


def _to_model_name(given: object) -> str:
    if not isinstance(given, str | Path) or not str(given).strip():
        raise ValueError("Give the server's name for the model, a Hub id or a folder.")
    return str(given)


def _to_config_names(given: object) -> list[str]:
    names = to_list(given)
    if not names or not all(isinstance(name, str) for name in names):
        raise ValueError("Name at least one, such as gsm8k_peap.")
    return names


def _to_processor_options(given: object) -> list[str]:
    return [f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in to_pairs(given).items()]


def _to_request_fields(given: object) -> dict[str, Any]:
    pairs = to_pairs(given, _json_or_word)
    for name in pairs.keys() & _RESERVED_FIELDS:
        raise ValueError(f"It cannot set {name}. {_RESERVED_FIELDS[name]}.")
    try:
        return dict(json.loads(json.dumps(pairs, allow_nan=False)))  # as the run will give it back
    except (TypeError, ValueError):
        raise ValueError("Give only values that JSON can hold.") from None


def _json_or_word(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    # A shell takes the quotes off "low". But False and None are Python's, and as strings they would count as true.
    if text and text[0] not in "{[\"'" and text.lower() not in ("true", "false", "none", "null"):
        return text
    raise ValueError(
        "Give KEY=JSON. Write true, false and null in lower case, and quote an object for the shell, as in "
        """--request 'chat_template_kwargs={"enable_thinking": false}'."""
    )


ModelName = Annotated[Converted[GivenPath, str], _to_model_name]
ConfigNames = Annotated[Converted[str | Iterable[str], list[str]], _to_config_names]
ProcessorOptions = Annotated[Converted[GivenPairs, list[str]], _to_processor_options]
RequestFields = Annotated[Converted[GivenPairs, dict[str, Any]], _to_request_fields]
Profile = Annotated[Converted[Model | None, ModelProfile | None], optional(load_profile)]
Seconds = Annotated[float, Interval(gt=0, lt=1e9), "a number of seconds above 0"]
Price = Annotated[float, Ge(0), "a number of 0 or more"]


class Ways(Settings):
    """Ways to ask, which one run can hold side by side."""

    prefill: bool | str | None = setting(
        f"begin the answer for the model, with TEXT or else with {ANSWER!r}", default=False, metavar="TEXT"
    )
    shots: Whole = setting("show N solved examples from the train split first", default=0, metavar="N")
    image_prompt: str | None = setting(
        "send this beside the pages of a peap config, in place of the usual line", default=None, metavar="TEXT"
    )
    tools: bool = setting("let the model zoom in, select video frames and get a page's text", default=False)
    boxes: Literal["pixels", "thousandths"] | None = setting(
        "with --tools, the units of a box that is not in fractions (default: those of the model's family)", default=None
    )
    transcribe_first: bool = setting("have the pages read out, then ask about that transcript", default=False)
    transcribe: bool = setting("the control: ask the model only to read each page", default=False)

    def check(self) -> None:
        if self.boxes and not self.tools:
            raise UsageError("--boxes says how the boxes of tool calls are read, and needs --tools.")
        if self.prefill_text == "":
            raise UsageError("--prefill is empty. Give the words that begin the answer, or the bare flag.")

    @property
    def prefill_text(self) -> str | None:
        if isinstance(self.prefill, str):
            # A space at the end would be a token that no model has seen there, and many templates trim it.
            return self.prefill.rstrip()
        return ANSWER if self.prefill else None


class ServerOptions(Settings):
    """Through a server."""

    base_url: str | None = setting("the root of an OpenAI-compatible API", default=None, metavar="URL", secret=True)
    api_key_env: str = setting(
        "the environment variable that holds the server's key", default=KEY_VARIABLE, metavar="NAME", secret=True
    )
    concurrency: Count = setting("requests at once", default=8, metavar="N")
    retries: Whole = setting("further tries of a request, with back-off", default=5, metavar="N")
    timeout: Seconds = setting("the time allowed for one try", default=600, metavar="SECONDS")

    def check(self) -> None:
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.api_key_env):
            raise UsageError("--api-key-env is not valid. Give a variable's name in capitals, and never the key.")

    @property
    def server(self) -> str | None:
        return None if self.base_url is None else server_address(self.base_url)


class LocalOptions(Settings):
    """With transformers, on this machine."""

    likelihood: bool = setting("take the most probable option, and generate nothing", default=False)
    fast: bool = setting("PEAP-Fast: prune blank patches", default=False)
    fast_encoder: bool = setting("thin them out in the vision encoder alone (SmolVLM)", default=False)
    prune_random: bool = setting("the control of --fast: prune as many patches, at random", default=False)
    dtype: Literal["float32", "bfloat16", "float16"] | None = setting(
        "of the weights (default: float32 on a CPU, else the checkpoint's)", default=None
    )
    batch_size: Count | None = setting("requests in a batch (default: 8 on a GPU, else 1)", default=None, metavar="N")
    processor: ProcessorOptions = setting(
        "an option of the image processor, such as size.longest_edge=1024",
        default=None,
        metavar="KEY=VALUE",
        repeated=True,
    )
    device: str | None = setting("such as cpu or cuda:1 (default: a GPU if there is one)", default=None, metavar="NAME")


class Asking(Ways, ServerOptions, LocalOptions):
    """The model."""

    model: ModelName = setting("the server's name for it, or a Hub id or folder to run here", metavar="NAME")
    name: str | None = setting("what reports call it (default: --model)", default=None, metavar="TEXT")
    parameters: Positive | None = setting("its size, such as 7e9, for the report's figures", default=None, metavar="N")
    profile: Profile = setting(
        "its family, if its name does not show that, such as qwen2.5-vl", default=None, metavar="FAMILY"
    )
    max_tokens: Count | None = setting(
        f"the longest reply (default: {MAX_TOKENS}, or {MAX_TOKENS_WITH_TOOLS} with --tools; more if it is cut off)",
        default=None,
        metavar="N",
    )
    system_prompt: OptionalPath = setting("send this file's text as the system turn", default=None, metavar="FILE")
    request: RequestFields = setting(
        "add a field to each request, such as reasoning_effort=low",
        default=None,
        metavar="KEY=JSON",
        repeated=True,
        secret=True,
    )
    cache: ModelCache | None = setting("calls that share one load a local model only once", default=None, cli=False)

    def check(self) -> None:
        for declared in fields(LocalOptions if self.server else ServerOptions):
            if getattr(self, declared.name) not in (declared.default, []):
                if self.server:
                    raise UsageError(
                        f"{flag(declared.name)} works inside the model, which a server cannot do for us. "
                        "Leave it out, or leave out --base-url."
                    )
                raise UsageError(f"{flag(declared.name)} needs --base-url. Leave it out.")
        for name, others in _CONFLICTS.items():
            for other in others:
                if getattr(self, name) and getattr(self, other):
                    raise UsageError(f"{flag(other)} is not allowed with {flag(name)}. Ask in one way at a time.")
        if self.likelihood and self.request.keys() - {"chat_template_kwargs", "reasoning_effort"}:
            raise UsageError("--likelihood generates nothing, so --request can set only the chat template's variables.")
        _ = self.system_text  # read now, so that a wrong path is refused before any work

    @property
    def family(self) -> ModelProfile | None:
        return self.profile or find_profile(self.model)

    @property
    def box_system(self) -> str | None:
        """The units of a box: as given, else the habit of the model's family; None if that is unknown."""
        return self.boxes or (self.family.boxes.removesuffix("_yx") if self.family else None) or None

    def count_tokens(self, text: str) -> int:
        """Return a text's tokens by the model's tokenizer if that is at hand, and else an estimate that errs high."""
        return self._token_counter.most(text)

    @cached_property
    def _token_counter(self) -> TokenCounter:
        return token_counter(self.family or ModelProfile(name="unknown"), self.model)

    @cached_property
    def system_text(self) -> str | None:
        if self.system_prompt is None:
            return None
        try:
            if text := self.system_prompt.read_text("utf-8-sig").strip():
                return text
            cause = "it is empty"
        except (OSError, ValueError) as error:
            cause = str(error)
        raise UsageError(
            f"cannot use {self.system_prompt} as the system prompt: {cause}. Give --system-prompt a UTF-8 text file."
        )


class Prices(Settings):
    """What the model charges, for --dry-run."""

    input_price: Price | None = setting("of a million prompt tokens", default=None, metavar="PRICE")
    output_price: Price | None = setting("of a million reply tokens", default=None, metavar="PRICE")


class RunSettings(Asking, Watched):
    """The rows to ask, and the run that keeps the replies."""

    release: UserPath = setting("a release", metavar="DIR", kw_only=False)
    configs: ConfigNames = setting(
        "such as gsm8k_peap, a task, a group, or a pattern such as 'arc_*'",
        metavar="CONFIG",
        kw_only=False,
        repeated=True,
    )
    out: UserPath = setting("the run's folder; an unfinished run is resumed", metavar="RUN")
    split: Literal["test", "train"] = setting("the rows to ask", default="test")
    limit: Count | None = setting("ask a seeded sample of N rows a subset", default=None, metavar="N")
    seed: int = setting("of the sample and of --shots", default=0, metavar="N")
