"""Checks, by a server's own token counts, that the model got the whole prompt.

A server that reads all of a prompt counts more tokens when words are put before it, and fewer when an image is taken
away. That holds for every tokenizer and every family, so no table of names is needed. Such probes are sent only for
a prompt that is larger than all that have passed, or whose count is implausibly low.
"""

import io
import random
import re
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from PIL import Image, ImageDraw

from ...errors import PixelWorldError
from ...release.messages import Message
from .base import Reply, Request, TransientError

PROBE_TOKENS = 16  # of a probe's reply: the least that every API takes
READING_PROBE = "Which number is this? Give only its digits."

_CUT = (
    "the server cuts long prompts or drops their first pages: it counted {counted:,} tokens, and no more when words "
    "were added. Raise its context length (Ollama: OLLAMA_CONTEXT_LENGTH; llama.cpp: --ctx-size)"
)
_DROPPED = (
    "the server drops images: it counted {counted:,} tokens for a prompt, and no fewer when an image was left out. "
    "Serve a model that takes images (llama.cpp: --mmproj), with a context and an image limit that hold every page"
)
_SHORT = 480  # tokens; no server's context is smaller
_FEW_WORDS = 32
# What takes at least a token, in any tokenizer: three characters of kana or Han, six of Thai, or a word.
_PIECE = re.compile("[\u3040-\u30ff\u4e00-\u9fff]{1,3}|[\u0e00-\u0e7f]{1,6}|\\w\\S{0,23}")


class PromptLostError(PixelWorldError):
    """The server answered although the model did not get the whole prompt."""


class _Size(NamedTuple):
    images: int
    length: int  # words and patches, since a cut prompt's count does not show how long it was
    counted: int

    def within(self, other: "_Size") -> bool:
        return all(own <= most for own, most in zip(self, other, strict=True))

    def longer(self, words: int) -> "_Size":
        return _Size(self.images, max(self.length + words, _SHORT), max(self.counted + words, _SHORT))


class _NoCountError(Exception):
    """A probe failed, or the server's counts say nothing about the prompt."""


class PromptCheck:
    """`send` sends a probe and returns its reply, or None if it failed."""

    def __init__(self, send: Callable[[Request], Reply | None]) -> None:
        self._send = send
        self._lock = threading.Lock()
        self._whole = [_Size(0, _SHORT, _SHORT)]
        self._uncheckable: list[_Size] = []
        self._counts_run_low = False  # as when cached tokens are left out
        self._fault: str | None = None

    def passes(self, request: Request, counted: int | None, cached: int = 0) -> bool:
        """Return whether the prompt is known to have arrived whole. Raise if it is known that it did not."""
        if not counted:
            return False
        words, areas = len(_PIECE.findall(request.text)), [_area(image) for image in request.images]
        size = _Size(len(areas), words + sum(areas) // 28**2, counted)
        # No family charges less, by default, than a token for 32 x 32 pixels, up to 64 an image.
        least = 0.9 * words + sum(min(area // 32**2, 64) for area in areas)
        with self._lock:
            low = counted + cached < least and not self._counts_run_low
            if not low and any(map(size.within, self._whole)):
                return True
            if self._fault:
                raise PromptLostError(self._fault)
            if any(map(size.within, self._uncheckable)):
                return False
            try:
                self._whole.append(self._probe_low(request, size) if low else self._probe(request, size))
            except _NoCountError:
                self._uncheckable.append(size.longer(size.length // 2))
                return False
            return True

    def _probe(self, request: Request, size: _Size) -> _Size:
        """Return the size up to which prompts arrive whole. The padding is ample, so that later rows need no probe."""
        padding = size.counted // 2 + _FEW_WORDS if max(size) > _SHORT else 0
        try:
            if self._find_fault(request, size.counted, padding) is None:
                return size.longer(padding // 2)  # the probe passes even if the rest of its padding was cut
        except _NoCountError:
            pass
        # The padding may not have fitted, or the row's own count may have been lowered by a cache.
        self._confirm(request, self._count(_padded(request, 0)))
        return size.longer(0)

    def _probe_low(self, request: Request, size: _Size) -> _Size:
        """Probe a prompt whose count is too low, which is either a fault or a cache that the server does not report."""
        fresh = _padded(request, 0)
        counted = self._count(fresh)
        self._confirm(request, counted)
        if counted > size.counted + _FEW_WORDS and self._count(fresh) >= counted:
            raise TransientError(f"the server counted {size.counted:,} tokens of a prompt that has {counted:,}")
        self._counts_run_low = True
        return size.longer(0)

    def _confirm(self, request: Request, counted: int) -> None:
        """Raise if the server loses a part of the prompt, which it counts at `counted` when nothing is cached."""
        if fault := self._find_fault(request, counted, _FEW_WORDS):
            if self._makes_counts_up() or (fault == _DROPPED and self._reads_uncounted_images()):
                raise _NoCountError
            self._fault = f"{fault.format(counted=counted)}. Its replies to such prompts were not kept."
            raise PromptLostError(self._fault)

    def _find_fault(self, request: Request, counted: int, padding: int) -> str | None:
        if padding and self._count(_padded(request, padding)) < counted + 0.6 * padding:
            return _CUT
        images = request.images
        for index in sorted({0, len(images) - 1}) if images else ():
            fall = counted - self._count(_padded(_without_image(request, index), 0))
            # A dropped image may leave a few tokens as its placeholder. LLaVA-OneVision spends more on a lone image.
            if fall < min(_area(images[index]) // 64**2 + 1, 12) and not (len(images) == 2 and fall < -64):
                return _DROPPED
        return None

    def _makes_counts_up(self) -> bool:
        greeting = Request([Message.user("Hello.")], PROBE_TOKENS)
        return self._count(_padded(greeting, _FEW_WORDS)) <= self._count(_padded(greeting, 0)) + _FEW_WORDS // 4

    def _reads_uncounted_images(self) -> bool:
        """Return whether the model reads a number from an image that the server does not count, as some proxies do."""
        number, picture, file = _random_number(), Image.new("RGB", (448, 448), "white"), io.BytesIO()
        ImageDraw.Draw(picture).text((40, 170), number, fill="black", font_size=96)
        picture.save(file, "PNG")
        question = Request([Message.user(READING_PROBE, [file.getvalue()])], 2048)  # with room to think
        reply = self._send(question)
        if reply is None or number not in reply.text.replace(",", ""):
            return False
        return (reply.prompt_tokens or 0) <= self._count(_padded(_without_image(question, 0), 0)) + _FEW_WORDS // 4

    def _count(self, probe: Request) -> int:
        reply = self._send(replace(probe, max_tokens=PROBE_TOKENS))
        if reply and reply.prompt_tokens:
            return reply.prompt_tokens
        raise _NoCountError


def _padded(request: Request, words: int) -> Request:
    """Put words where a server starts to cut. A random number comes first, so that no cache holds the prompt."""
    messages = list(request.messages)
    first = next(index for index, message in enumerate(messages) if message.role != "system")
    padding = f"{_random_number()}{' word' * words}"
    messages[first] = replace(messages[first], parts=[padding, *messages[first].parts])
    return replace(request, messages=messages)


def _random_number() -> str:
    return str(random.SystemRandom().randrange(10**5, 10**6))


def _without_image(request: Request, index: int) -> Request:
    kept = iter([number != index for number in range(len(request.images))])
    messages = [
        replace(message, parts=[part for part in message.parts if isinstance(part, str) or next(kept)])
        for message in request.messages
    ]
    return replace(request, messages=messages)


def _area(image: bytes) -> int:
    try:
        with Image.open(io.BytesIO(image)) as opened:
            return opened.width * opened.height
    except (OSError, Image.DecompressionBombError):
        return 0
