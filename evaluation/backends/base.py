"""What a run needs from a model. Decoding is always greedy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from ...errors import PixelWorldError


class RequestError(PixelWorldError):
    """This request failed, and others may succeed. Its row stays unanswered, and the next run asks again."""


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    parts: Sequence[str | bytes]  # text, and encoded images, in order


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    max_tokens: int
    tools: Sequence[Mapping[str, Any]] = ()  # OpenAI function schemas, for servers with native tool calls


@dataclass(frozen=True)
class Reply:
    text: str  # a native tool call is appended as <tool_call> text
    seconds: float  # in a batch, an equal share of its time
    prompt_tokens: int | None = None  # after pruning
    completion_tokens: int | None = None
    cut_off: bool = False


class Backend(Protocol):
    batch_size: int  # requests in one call of `generate`
    concurrency: int  # calls that may run at once

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        """One reply for each request, in order. A failure raises; it is never returned as a reply.

        Any `PixelWorldError` but `RequestError` says that no request can succeed, and stops the run.
        """
