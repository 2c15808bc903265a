"""`pixelworld.compress`: the old, long messages of a conversation become pages.

The conversation is cut into stretches from its start, and each is drawn by itself. Where a stretch ends, and how it
looks, depends only on the messages up to there. So new turns never change it, and a prompt cache keeps hitting.
"""

import base64
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import starmap
from typing import Annotated, Any, NamedTuple

from cachetools import LRUCache

from ..commands import Converted, Count, command, setting
from ..errors import UsageError
from ..vision.pictures import stored_image_uri
from ..vision.profiles.cost import image_tokens, marker_tokens
from .drawing import LabelledText
from .exact_strings import is_mostly_exact
from .result import Pages, PageSettings

Chat = dict[str, Any]  # a message in OpenAI's form. It is passed on with every key that it has.

ROLES = ("system", "developer", "user", "assistant", "tool", "function")
LONG = 1_000  # characters; a shorter text stays as it is
INTRODUCTION = "A record of the messages above, not a new request."

# A stretch ends before the assistant's next turn, once it has this many messages or long texts of this many characters.
_MOST_MESSAGES = 12
_ENOUGH_CHARACTERS = 8_000
_CHARACTERS_A_TOKEN = 16  # and enough of them to fill the cheapest page of a model with large tiles
_MESSAGE_TOKENS = 5  # what a chat template puts around a turn
_WORTH_DRAWING = 0.9  # of the text's tokens. A model reads pages less well, and estimates may be a little off.
_CACHE_BYTES = 256 * 2**20
_ALTERNATING = "gemma-3"  # its chat template refuses two user turns in a row


class _Passage(NamedTuple):
    """A long text that may be drawn."""

    message: int  # its place in the stretch
    part: int | None  # None where the content is one string
    text: str


@dataclass
class _Stretch:
    """What becomes of some messages. It holds only numbers and strings, so callers cannot change the cache."""

    cost: Pages
    stand_ins: list[_Passage] = field(default_factory=list)
    parts: list[tuple[str, str]] = field(default_factory=list)  # text or image_url, and its value
    labels: dict[str, int] = field(default_factory=dict)
    marks: set[str] = field(default_factory=set)
    escapes: int = 0
    terminal_codes: int = 0
    exact_messages: list[int] = field(default_factory=list)  # those that stay text, as mostly exact strings

    @property
    def size(self) -> int:
        return 2_000 + 2 * self.cost.characters + sum(len(value) for _, value in self.parts)


_cache: LRUCache[int, _Stretch] = LRUCache(_CACHE_BYTES, lambda stretch: min(stretch.size, _CACHE_BYTES))
_cache_lock = threading.Lock()


def to_chats(given: object) -> list[Chat]:
    """Return the messages as dicts. An agent's loop often appends the client's own objects."""
    if not isinstance(given, list | tuple):
        raise ValueError("Give a list of messages, each with a role and a content.")
    return [one.model_dump(exclude_unset=True) if hasattr(one, "model_dump") else one for one in given]


class Keeping(PageSettings):
    """What stays text in a conversation."""

    keep: Count = setting("the latest messages, which stay as they are", default=4, metavar="N")


class CompressSettings(Keeping):
    messages: Annotated[Converted[Sequence[Any], list[Chat]], to_chats] = setting(
        "the conversation, as the chat completions API takes it", kw_only=False, secret=True
    )


@command(CompressSettings)
def compress(settings: CompressSettings) -> Pages:
    """Return the conversation in `messages`, with its old, long content as pages wherever that costs fewer tokens."""
    messages, counter = settings.messages, settings.counter
    contents = [_contents(number, message) for number, message in enumerate(messages, 1)]
    whole = _Stretch(Pages(model=settings.profile.name, tokenizer=counter.tokenizer))
    result, legends, start = whole.cost, [], 0
    alternating = _ALTERNATING in f"{settings.profile.name} {settings.profile.tokenizer}"
    key = hash(repr((settings.page_style, settings.draw_exact, counter.tokenizer)))
    for stop in _ends(messages, contents, settings):
        # A string remembers its hash, so an old message is not read again.
        key = hash((key, *(message["role"] for message in messages[start:stop]), *map(tuple, contents[start:stop])))
        with _cache_lock:
            stretch = _cache.get(key)
        if stretch is None:
            stretch = _drawn(messages[start:stop], contents[start:stop], start, whole, settings)
            with _cache_lock:
                _cache[key] = stretch
        result.messages += _rewritten(messages[start:stop], stretch, alternating)
        _add(whole, stretch)
        legends.append(stretch.cost.legend)
        start = stop
    result.messages += [dict(message) for message in messages[start:]]
    result.kept_tokens += sum(_tokens(held, settings) for held in contents[start:])
    result.legend, result.exact_strings = "\n".join(filter(None, legends)), list(whole.labels)
    result.add_drawing_notes(settings.profile, whole.escapes, whole.terminal_codes, settings.page_style)
    if whole.exact_messages:
        numbers = ", ".join(map(str, whole.exact_messages))
        result.notes.append(f"These messages stay text, because they are mostly exact strings: {numbers}.")
    if not result.sizes:
        result.notes.append(
            f"Nothing was drawn: before the latest {settings.keep} messages, there is not enough long text that would "
            "cost less as pages."
        )
    return result


# A message's content, as pairs: a text with the index of its part, or "call", "image" or "other" with its value.
_Contents = list[tuple[int | str | None, str]]


def _contents(number: int, message: Chat) -> _Contents:
    try:
        if message["role"] not in ROLES:
            raise ValueError(f"its role is not one of {', '.join(ROLES)}")
        content = message.get("content") or ""
        held: _Contents = [(None, content)] if isinstance(content, str) else list(starmap(_part, enumerate(content)))
        held += [("call", str(call.get("function", call))) for call in message.get("tool_calls") or ()]
        if not all(isinstance(text, str) for _, text in held):
            raise ValueError("a part's text is not a string")
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise UsageError(
            f"message {number} is not in OpenAI's form ({cause}). Give a dict with a role, and a string or a list of "
            "parts as its content."
        ) from error
    if any(isinstance(part, int) and text.startswith(INTRODUCTION) for part, text in held):
        raise UsageError(
            f"message {number} holds the pages of an earlier result, whose labels and numbers new pages would use "
            "again. Keep your own list of messages as it is, and compress that each time."
        )
    return held


def _part(index: int, part: Mapping[str, Any]) -> tuple[int | str, str]:
    if part["type"] == "text":
        return index, part["text"]
    if "text" in part or "content" in part:
        raise ValueError(f"a part of the type {part['type']!r} belongs to another API")
    return ("image", part["image_url"]["url"]) if part["type"] == "image_url" else ("other", "")


def _passages(place: int, message: Chat, contents: _Contents) -> list[_Passage]:
    if message["role"] in ("system", "developer"):
        return []
    return [_Passage(place, part, text) for part, text in contents if not isinstance(part, str) and len(text) >= LONG]


def _ends(messages: Sequence[Chat], contents: Sequence[_Contents], settings: Keeping) -> Iterator[int]:
    """Yield where each finished stretch ends. None ends between a tool call and its results."""
    enough = max(_ENOUGH_CHARACTERS, _CHARACTERS_A_TOKEN * settings.profile.tokens([(512, 512)]))
    start = characters = 0
    for stop in range(1, len(messages) - settings.keep + 1):
        last, role = messages[stop - 1], messages[stop]["role"]
        characters += sum(len(passage.text) for passage in _passages(0, last, contents[stop - 1]))
        is_boundary = role == "assistant" or role == last["role"] == "user"
        if is_boundary and (characters >= enough or stop - start >= _MOST_MESSAGES):
            yield stop
            start, characters = stop, 0


def _drawn(
    messages: Sequence[Chat], contents: Sequence[_Contents], start: int, before: _Stretch, settings: Keeping
) -> _Stretch:
    """Return a stretch with its long texts as pages, or as it is if those do not pay."""
    counter, profile = settings.counter, settings.profile
    tokens = sum(_tokens(held, settings) for held in contents)
    long = [one for place, message in enumerate(messages) for one in _passages(place, message, contents[place])]
    found = {one: settings.exact_spans(one.text) for one in long}
    passages = [one for one in long if not is_mostly_exact(one.text, found[one])]
    exact = sorted({start + one.message + 1 for one in long if one not in passages})
    as_text = _Stretch(Pages(model=profile.name, tokenizer=counter.tokenizer, kept_tokens=tokens), exact_messages=exact)
    if not passages:
        return as_text

    text, spans, names = "", [], []
    for one in passages:
        names.append(f"Message {start + one.message + 1}" + (f".{one.part + 1}" if one.part else ""))
        text += "\n" * bool(text) + f"«{names[-1]}, {messages[one.message]['role']}»\n"
        spans += [(len(text) + first, len(text) + last) for first, last in found[one]]
        text += one.text
    drawing = LabelledText(text, spans, before.labels, before.marks)
    pages = list(drawing.pages(settings.page_style, alone=False))
    first, last = len(before.cost.sizes) + 1, len(before.cost.sizes) + len(pages)
    where = f"page {first}" if first == last else f"pages {first} to {last}"
    stand_ins = [one._replace(text=f"[{name}: see {where}]") for one, name in zip(passages, names, strict=True)]
    parts = [("text", "\n".join(filter(None, [INTRODUCTION, drawing.legend])))]
    addresses = [stored_image_uri(page.file) for page in pages]
    for number, address in enumerate(addresses, first):
        parts += [("text", f"Page {number}:"), ("image_url", address)]

    sizes = [page.size for page in pages]
    said = "\n".join(
        [*(one.text for one in stand_ins), INTRODUCTION, *(value for kind, value in parts[1:] if kind == "text")]
    )
    cost = Pages(
        model=profile.name,
        tokenizer=counter.tokenizer,
        legend=drawing.legend,
        texts=[page.text for page in pages],
        addresses=addresses,
        sizes=sizes,
        font_size=min(drawing.font_sizes),
        text_tokens=sum(counter.least(one.text) for one in passages),
        image_tokens=sum(profile.view(size, alone=False).tokens for size in sizes),
        marker_tokens=marker_tokens(sizes, profile),
        legend_tokens=counter.most(said) + drawing.legend_tokens(counter) + _MESSAGE_TOKENS,
    )
    # The estimate decides, so that every machine sends the same bytes. A tokenizer can only forbid a loss.
    estimated = cost.image_tokens + cost.marker_tokens + counter.estimate.most(said + drawing.legend)
    if estimated > _WORTH_DRAWING * sum(counter.estimate.least(one.text) for one in passages) or cost.saved <= 0:
        return as_text
    cost.kept_tokens = tokens - cost.text_tokens
    return _Stretch(
        cost, stand_ins, parts, drawing.labels, drawing.marks, drawing.escapes, drawing.terminal_codes, exact
    )


def _rewritten(messages: Sequence[Chat], stretch: _Stretch, alternating: bool) -> list[Chat]:
    """Return the messages with their stand-ins, and then the pages in a user's turn, which alone may hold images."""
    rewritten = [dict(message) for message in messages]
    for place, index, text in stretch.stand_ins:
        message = rewritten[place]
        if index is None:
            message["content"] = text
        else:
            message["content"] = list(message["content"])
            message["content"][index] = {**message["content"][index], "text": text}
    parts = [{"type": kind, kind: value if kind == "text" else {"url": value}} for kind, value in stretch.parts]
    ends_drawn = any(one.message == len(messages) - 1 for one in stretch.stand_ins)
    if parts and rewritten[-1]["role"] == "user" and (ends_drawn or alternating):
        own = rewritten[-1].get("content") or []
        rewritten[-1]["content"] = [*([{"type": "text", "text": own}] if isinstance(own, str) else own), *parts]
    elif parts:
        rewritten.append({"role": "user", "content": parts})
    return rewritten


def _add(whole: _Stretch, stretch: _Stretch) -> None:
    total, cost = whole.cost, stretch.cost
    total.texts += cost.texts
    total.addresses += cost.addresses
    total.sizes += cost.sizes
    total.text_tokens += cost.text_tokens
    total.image_tokens += cost.image_tokens
    total.marker_tokens += cost.marker_tokens
    total.legend_tokens += cost.legend_tokens
    total.kept_tokens += cost.kept_tokens
    total.font_size = min(filter(None, (total.font_size, cost.font_size)), default=0)
    whole.labels |= stretch.labels
    whole.marks |= stretch.marks
    whole.escapes += stretch.escapes
    whole.terminal_codes += stretch.terminal_codes
    whole.exact_messages += stretch.exact_messages


def _tokens(contents: _Contents, settings: Keeping) -> int:
    """Return what a message costs as it is. Audio, files and images at an address of their own cannot be counted."""
    tokens = _MESSAGE_TOKENS + sum(settings.counter.least(text) for part, text in contents if part != "image")
    for part, address in contents:
        if part == "image" and address.startswith("data:"):
            with suppress(UsageError, ValueError):
                tokens += image_tokens(base64.b64decode(address.partition(",")[2]), settings.profile)
    return tokens
