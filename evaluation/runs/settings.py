"""How a model is to be asked, and which ways of asking go together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...errors import UsageError

DTYPES = ("float32", "bfloat16", "float16")

_LOCAL_ONLY = {
    "fast": "prunes patches inside the model",
    "prune_random": "prunes patches inside the model",
    "likelihood": "reads the probability of each option from the model",
}
_CONFLICTS = {
    "tools": ("transcribe", "transcribe_first", "prefill", "likelihood", "shots"),
    "transcribe": ("transcribe_first", "prefill", "likelihood", "shots"),
    "transcribe_first": ("shots",),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    model: str
    server: str | None = None
    limit: int | None = None
    seed: int = 0
    fast: bool = False
    prune_random: bool = False
    tools: bool = False
    transcribe: bool = False
    transcribe_first: bool = False
    prefill: str | None = None
    likelihood: bool = False
    shots: int = 0
    image_prompt: str | None = None
    max_tokens: int | None = None
    system_prompt: str | None = None
    processor: Sequence[str] = ()
    dtype: str | None = None
    request: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.model, str) or not self.model.strip():
            raise UsageError("--model is empty. Give the server's name for the model, a Hub id or a folder.")
        check_whole(1, limit=self.limit, max_tokens=self.max_tokens)
        check_whole(0, shots=self.shots)
        if type(self.seed) is not int:
            raise UsageError(f"--seed is {self.seed!r}. Give a whole number.")
        if self.dtype not in (None, *DTYPES):
            raise UsageError(f"--dtype is {self.dtype!r}. Choose one of {', '.join(DTYPES)}.")
        if self.prefill == "":
            raise UsageError("--prefill is empty. Give the words that begin the answer, or the bare flag.")
        for name, what in _LOCAL_ONLY.items():
            if self.server and getattr(self, name):
                raise UsageError(f"{flag(name)} {what}, which a server cannot do. Leave out --base-url.")
        for name, others in _CONFLICTS.items():
            for other in others:
                if getattr(self, name) and getattr(self, other):
                    raise UsageError(f"{flag(other)} is not allowed with {flag(name)}. Ask in one way at a time.")


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def check_whole(least: int, **values: object) -> None:
    for name, value in values.items():
        if value is not None and (type(value) is not int or value < least):
            raise UsageError(f"{flag(name)} is {value!r}. Give a whole number of {least} or more.")


def read_system_prompt(path: Path) -> str:
    try:
        if text := path.read_text("utf-8-sig").strip():
            return text
        cause = "it is empty"
    except (OSError, UnicodeDecodeError) as error:
        cause = str(error)
    raise UsageError(f"cannot use {path} as the system prompt: {cause}. Give --system-prompt a UTF-8 text file.")
