"""What a run needs from a model. Decoding is greedy, unless the fields of --request say otherwise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

from ...errors import PixelWorldError
from ...release.messages import Message
from ...scoring.thoughts import split_thoughts


class RequestError(PixelWorldError):
    """This request failed, and others may succeed. Its row stays unanswered, and the next run asks again."""


class TransientError(Exception):
    """The same request may succeed if it is sent again."""

    def __init__(self, message: str, wait: float = 0.0, unreachable: bool = False) -> None:
        super().__init__(message)
        self.wait, self.unreachable = wait, unreachable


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
        return [image for message in self.messages for image in message.images]

    @property
    def text(self) -> str:
        return "\n".join(message.text for message in self.messages)


@dataclass(frozen=True)
class Reply:
    text: str  # a native tool call is appended as <tool_call> text
    seconds: float  # in a batch, an equal share of its time
    prompt_tokens: int | None = None  # after pruning
    completion_tokens: int | None = None
    cut_off: bool = False
    out_of_room: bool = False  # the context left less room than the request's limit, so a larger one would not help
    image_tokens: int | None = None  # those of `prompt_tokens` that stand for pixels
    cached_tokens: int = 0  # of the prompt; some servers leave them out of `prompt_tokens`
    cpu_seconds: float | None = None  # of a local model, over all its threads
    log_likelihoods: Sequence[float] | None = None  # one for each of the request's options
    reasoning: str = ""  # what the model thought before `text`
    reasoning_tokens: int | None = None  # those of `completion_tokens` that were thinking
    cut_off_thinking: bool = False  # the limit was reached before the answer began
    thought_opened: bool = False  # the thought has no opening tag, so the chat template wrote that
    model: str | None = None  # as the server names it, or a hash of a local model's weights
    prompt_checked: bool = True  # whether the model is known to have got the whole prompt
    notes: Sequence[str] = ()  # each way in which the server made the request depart from the settings

    @property
    def thought(self) -> bool:
        return bool(self.reasoning or self.reasoning_tokens or self.cut_off_thinking or self.thought_opened)

    def with_thoughts_apart(self, opened: bool = False) -> "Reply":
        """Return the reply with its thoughts moved from `text` to `reasoning`. `opened`: the prompt began one."""
        split = split_thoughts(self.text, opened)
        if split.unfinished and not self.cut_off:
            return self  # the model ended its turn, so the scorer decides what it has said
        reasoning = split.thought or self.reasoning
        reply = replace(self, text=split.answer, reasoning=reasoning, thought_opened=split.opened_by_prompt)
        if self.cut_off and not split.answer.strip() and (reasoning or self.reasoning_tokens or opened):
            counted = self.reasoning_tokens or self.completion_tokens
            return replace(reply, cut_off_thinking=True, reasoning_tokens=counted)
        return reply


class Backend(Protocol):
    batch_size: int  # requests in one call of `generate`
    concurrency: int  # calls that may run at once

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        """Return one reply for each request, in order. A failure raises; it is never returned as a reply.

        Any `PixelWorldError` but `RequestError` says that no request can succeed, and stops the run.
        """
