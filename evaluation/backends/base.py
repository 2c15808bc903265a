"""What a run needs from a model. Decoding is greedy, unless the fields of --request say otherwise."""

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
    prefill: str = ""  # the model goes on from these words, and the reply's text begins with them
    options: Sequence[str] = ()  # if given, nothing is generated: each is scored as what follows the prefill

    @property
    def turns(self) -> list[Message]:
        """The messages, and then the prefill as a turn that the model has begun."""
        return [*self.messages, *([Message("assistant", [self.prefill])] if self.prefill else [])]

    @property
    def images(self) -> list[bytes]:
        return [part for message in self.messages for part in message.parts if isinstance(part, bytes)]

    @property
    def text(self) -> str:
        return "\n".join(part for message in self.messages for part in message.parts if isinstance(part, str))


@dataclass(frozen=True)
class Reply:
    text: str  # a native tool call is appended as <tool_call> text
    seconds: float  # in a batch, an equal share of its time
    prompt_tokens: int | None = None  # after pruning
    completion_tokens: int | None = None
    cut_off: bool = False
    image_tokens: int | None = None  # those of `prompt_tokens` that stand for pixels
    cpu_seconds: float | None = None  # of a local model, over all its threads
    log_likelihoods: Sequence[float] | None = None  # one for each of the request's options
    reasoning: str = ""  # what the model thought before `text`
    reasoning_tokens: int | None = None  # those of `completion_tokens` that were thinking
    cut_off_thinking: bool = False  # the limit was reached before the answer began
    thought_opened: bool = False  # the thought has no opening tag, so the chat template wrote that

    @property
    def thought(self) -> bool:
        return bool(self.reasoning or self.reasoning_tokens or self.cut_off_thinking or self.thought_opened)


class Backend(Protocol):
    batch_size: int  # requests in one call of `generate`
    concurrency: int  # calls that may run at once

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        """One reply for each request, in order. A failure raises; it is never returned as a reply.

        Any `PixelWorldError` but `RequestError` says that no request can succeed, and stops the run.
        """
