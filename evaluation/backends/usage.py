"""Signs, in a server's count of the prompt's tokens, that the model did not get the whole prompt."""

import io
import re
from collections.abc import Iterator

from PIL import Image

from .base import Request

TEXT_CUT = (
    "the server counted fewer tokens than some prompts hold, so it seems to cut them short, and the scores are too "
    "low. Raise its context length (Ollama: OLLAMA_CONTEXT_LENGTH), and evaluate into a new folder"
)
IMAGES_DROPPED = (
    "the server counted too few tokens for the images of some prompts, so it seems to drop them, and the model may "
    "have answered blind. Serve a model that takes images, and evaluate into a new folder"
)

# What takes at least a token, in any tokenizer: three characters of kana or Han, six of Thai, or a word.
_PIECE = re.compile("[\u3040-\u30ff\u4e00-\u9fff]{1,3}|[\u0e00-\u0e7f]{1,6}|\\w\\S{0,23}")
_LEAST_CONTEXT, _NEAR = 2048, 8


class UsageCheck:
    def __init__(self) -> None:
        self._most = 0
        self._lengths: set[int] = set()  # of the prompts that were counted at the most

    def warnings(self, request: Request, counted: int | None) -> Iterator[str]:
        if not counted:
            return
        least = len(_PIECE.findall(request.text))
        if (least > 200 and counted < 0.9 * least) or self._at_a_ceiling(len(request.text), counted):
            yield TEXT_CUT
        elif request.images and counted < least + sum(map(_least_tokens, request.images)):
            yield IMAGES_DROPPED

    def _at_a_ceiling(self, length: int, counted: int) -> bool:
        """A slight cut shows only in this: prompts of unlike lengths all come to the same round count."""
        if counted > self._most:
            self._most, self._lengths = counted, set()
        if counted < self._most or counted < _LEAST_CONTEXT - _NEAR or (counted + _NEAR) % 1024 > 2 * _NEAR:
            return False
        self._lengths.add(length)
        return max(self._lengths) > 1.05 * min(self._lengths)


def _least_tokens(image: bytes) -> int:
    """No family in the profiles charges less, by default, than a token for 32 x 32 pixels, up to 64 an image."""
    try:
        with Image.open(io.BytesIO(image)) as opened:
            return min(opened.width * opened.height // 32**2, 64)
    except (OSError, Image.DecompressionBombError):
        return 0
