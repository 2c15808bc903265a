"""How large rows will be, and so how a part is cut into shards. Only the plan decides it, never the machine."""

import math
from itertools import pairwise

from ...renderers.style import Style
from ...tasks.base import Task

SHARD_BYTES = 300_000_000  # by estimate, which leaves room under the Hub's habit of 500 MB
TEXT_SHARD_ROWS = 20_000
SMALL_SHARD_ROWS = 500  # about a second of drawing
FILES_PER_FOLDER = 5_000  # the Hub allows 10,000

_TEXT_ROW_BYTES = 400
# Measured on the text benchmarks.
_PIXELS_PER_CHARACTER = 500
_BYTES_PER_PIXEL = {("jpeg", True): 0.45, ("jpeg", False): 0.15, ("png", True): 2.7, ("png", False): 0.07}
_DENSE_PIXELS_PER_CHARACTER = 45  # at 8 px
_DENSE_BYTES_PER_PIXEL = 0.5


def row_bytes(task: Task, modality: str, style: Style, characters: int | None = None) -> int:
    """`characters` is the length of a typical prompt, once the records can be read."""
    if modality == "text":
        return characters or _TEXT_ROW_BYTES
    if style.dense:  # its pages are full, and no larger than their text
        pixels = (characters or task.prompt_length) * _DENSE_PIXELS_PER_CHARACTER * (style.font_size[1] / 8) ** 2
        rate = max(_BYTES_PER_PIXEL[style.format, bool(style.noises)], _DENSE_BYTES_PER_PIXEL)
        return 2 * _TEXT_ROW_BYTES + task.row_bytes + round(pixels * style.scale**2 * rate)
    pixels = max((characters or task.prompt_length) * _PIXELS_PER_CHARACTER, style.width[0] * style.height)
    page = pixels * style.scale**2 * _BYTES_PER_PIXEL[style.format, bool(style.noises)]
    return _TEXT_ROW_BYTES + task.row_bytes + round(page)


def shard_ranges(task: Task, modality: str, records: int, bytes_per_row: int) -> list[tuple[int, int]]:
    """Equal shares of `records`. A small part is still cut, into an even number, so that no worker waits long."""
    fitting = max(SHARD_BYTES // bytes_per_row, 1)
    if modality == "text":
        count = math.ceil(records / min(fitting, task.shard_rows if task.row_bytes else TEXT_SHARD_ROWS))
    else:
        count = math.ceil(records / min(fitting, task.shard_rows, max(SMALL_SHARD_ROWS, math.ceil(records / 8))))
        count = min(records, count + count % 2 if count > 1 else count)
    return list(pairwise(records * index // count for index in range(count + 1))) if records else []


def shard_path(folder: str, index: int) -> str:
    overflow = index // FILES_PER_FOLDER
    return f"{folder}{f'.{overflow}' if overflow else ''}/{index:05d}.parquet"
