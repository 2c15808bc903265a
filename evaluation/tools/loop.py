"""One row's conversation with tools. It asks no model itself, so that a runner can batch many of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...compression.read_page import READ_PAGE, page_text
from ...release.messages import Message
from ...scoring.extraction.statements import statements
from ...scoring.thoughts import split_thoughts, visible
from ..backends.base import Reply, Request
from .calls import last_call, mentions_calls, split_after_call, without_calls
from .operations import SELECT_NAME, CallError, Region, Workspace
from .prompts import READ_NAME, SCHEMAS, default_system_prompt, guideline

MAX_CALLS, MAX_IMAGES, MAX_TOKENS = 4, 16, 12_088


class PageText(NamedTuple):
    text: str
    tokens: int  # of the text


class ToolLoop:
    """`pages` are the drawn ones among `images`. With any, the model is offered `read_page` too."""

    def __init__(
        self,
        prompt: str,
        images: Sequence[bytes],
        *,
        frames: int,
        max_tokens: int,
        system_prompt: str | None,
        boxes: str | None = None,
        pages: Sequence[PageText] = (),
    ) -> None:
        self._workspace = Workspace(images, frames, boxes)
        self._max_tokens, self._pages = max_tokens, pages
        schemas = (*SCHEMAS, READ_PAGE) if pages else SCHEMAS
        # A checkpoint's own prompt already declares the tools, and a server would add them a second time.
        self._schemas = () if system_prompt and mentions_calls(system_prompt) else schemas
        question = prompt + guideline(frames, len(pages))
        self._messages = [
            Message("system", [system_prompt or default_system_prompt(schemas)]),
            Message("user", [*(region.data for region in self._workspace.inputs), question]),
        ]
        self._turns: list[dict[str, Any]] = []

    def request(self) -> Request:
        return Request(tuple(self._messages), self._max_tokens, self._schemas)

    def advance(self, reply: Reply) -> dict[str, Any] | None:
        """Take the model's next reply, and return the outcome once there is nothing more to ask."""
        turn: dict[str, Any] = {"text": reply.text}
        self._turns.append(turn)
        # A model that weighs a call in its thinking has not made it.
        asked, rest = split_after_call(split_thoughts(reply.text).answer)
        if not asked:
            return {"response": reply.text, "turns": self._turns}
        # Running on to the limit after a call is what a thought does, and a template may have hidden its tag.
        mused = reply.cut_off and rest.strip() and not reply.thought
        # Prose such as "the answer is in the corner" goes with a call, and does not replace it.
        if mused or any(not said.in_prose for said in statements(visible(rest))):
            # The numbers in a call that was not run must not be taken for the answer.
            return {"response": without_calls(asked) + rest, "turns": self._turns}
        limit = self._limit_reached(reply) or self._call(turn, asked)
        return {"response": "", "turns": self._turns, "stopped": limit} if limit else None

    def _limit_reached(self, reply: Reply) -> str | None:
        if len(self._turns) > MAX_CALLS:
            return "calls"
        # Some models spend more than the limit on the question's pictures alone, so the first call always runs.
        tokens = (reply.prompt_tokens or 0) + (reply.completion_tokens or 0)
        return "tokens" if tokens > MAX_TOKENS and len(self._turns) > 1 else None

    def _call(self, turn: dict[str, Any], asked: str) -> str | None:
        """Run the call and record it in `turn`. Return the limit that it would pass, if any."""
        regions: list[Region] = []
        try:
            name, arguments = last_call(asked)
            if name == READ_NAME and self._pages:
                turn |= self._read(arguments.get("page"))
            else:
                regions = self._workspace.run(name, arguments)
                if self._workspace.count + len(regions) > MAX_IMAGES:
                    return "images"
                turn |= self._show(regions, is_selection=name == SELECT_NAME)
        except CallError as error:
            turn.update(error=str(error), result=f"Execution error: {error}")
        self._messages += [
            Message("assistant", [asked]),
            Message("user", [turn["result"], *(region.data for region in regions)]),
        ]
        return None

    def _read(self, page: object) -> dict[str, Any]:
        text = page_text([one.text for one in self._pages], page)
        if (tokens := dict(self._pages).get(text)) is None:
            raise CallError(text)
        return {"tool": READ_NAME, "result": text, "tokens": tokens}

    def _show(self, regions: Sequence[Region], is_selection: bool) -> dict[str, Any]:
        first, last = self._workspace.count + 1, self._workspace.count + len(regions)
        self._workspace.added += regions
        what = "The frames you selected" if is_selection else "The enlarged region"
        numbers = f"image {first}" if first == last else f"images {first} to {last}"
        return {
            "tool": "select" if is_selection else "crop",
            "regions": [{"image": region.source, "box": list(region.box)} for region in regions],
            "result": f"{what} ({regions[0].size[0]}x{regions[0].size[1]} pixels), as {numbers}:",
        }
