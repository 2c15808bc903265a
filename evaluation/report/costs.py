"""What replies cost, in time and in tokens of each kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...vision.profiles.profile import ModelProfile
from ..runs.arm import Arm
from ..runs.journal import Record


@dataclass(frozen=True)
class Cost:
    """Totals. Each is None unless every reply came with its count."""

    seconds: float
    prompt_tokens: int | None
    completion_tokens: int | None
    image_tokens: int | None  # this and the text tokens make up the prompt tokens
    text_tokens: int | None
    reasoning_tokens: int | None  # of the replies that had any
    cpu_seconds: float | None
    image_tokens_estimated: bool  # by the model's profile, as a server does not count them apart

    @classmethod
    def of(cls, replies: Sequence[Record]) -> "Cost":
        def total(name: str) -> Any:
            counts: list[Any] = [reply.get(name) for reply in replies]
            return None if None in counts else sum(counts)

        return cls(
            seconds=sum(reply["seconds"] for reply in replies),
            prompt_tokens=total("prompt_tokens"),
            completion_tokens=total("completion_tokens"),
            image_tokens=total("image_tokens"),
            text_tokens=total("text_tokens"),
            reasoning_tokens=sum(reply.get("reasoning_tokens") or 0 for reply in replies) or None,
            cpu_seconds=total("cpu_seconds") if replies else None,
            image_tokens_estimated=any(reply.get("estimated") for reply in replies),
        )


def with_image_tokens(reply: Record, row: Record, arm: Arm, profile: ModelProfile | None) -> Record:
    """The reply, with its prompt tokens told apart where the back end did not do so and the row's pages tell."""
    if reply.get("image_tokens") is not None:
        return reply
    prompt = reply.get("prompt_tokens")
    if not row["pixel_hash"]:
        return reply | {"image_tokens": 0, "text_tokens": prompt}
    # These send other images than the row's own, or show them otherwise than the profile assumes.
    if not (profile and row.get("page_sizes")) or arm.tools or arm.shots or arm.fast or arm.processor:
        return reply
    images = profile.tokens([(width, height) for width, height in row["page_sizes"]])
    if prompt is not None and prompt < images:  # this server resizes in another way
        return reply
    return reply | {"image_tokens": images, "text_tokens": prompt and prompt - images, "estimated": True}
