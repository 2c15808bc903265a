"""How large rows will be, and so how a part is cut into shards. Only the plan decides it, never the machine."""

import math
from itertools import pairwise

from ..renderers.style import Style
from ..tasks.base import Task

SHARD_BYTES = 300_000_000  # by estimate, which leaves room under the Hub's habit of 500 MB
TEXT_SHARD_ROWS = 20_000
SMALL_SHARD_ROWS = 500  # about a second of drawing
FILES_PER_FOLDER = 5_000  # the Hub allows 10,000

_TEXT_ROW_BYTES = 400
_PAGE_PIXELS = 170_000  # the mean over the text benchmarks, at scale 1
_BYTES_PER_PIXEL = {("jpeg", True): 0.45, ("jpeg", False): 0.15, ("png", True): 2.7, ("png", False): 0.07}


def row_bytes(task: Task, modality: str, style: Style) -> int:
    if modality == "text":
        return _TEXT_ROW_BYTES
    pixels = max(_PAGE_PIXELS, style.width[0] * style.height) * style.scale**2
    page = pixels * _BYTES_PER_PIXEL[style.format, bool(style.noises)]
    return _TEXT_ROW_BYTES + task.row_bytes + round(page)


def shard_ranges(task: Task, modality: str, style: Style, records: int) -> list[tuple[int, int]]:
    """Equal shares of `records`. A small part is still cut, into an even number, so that no worker waits long."""
    if modality == "text":
        most = task.shard_rows if task.row_bytes else TEXT_SHARD_ROWS
        count = math.ceil(records / most)
    else:
        most = min(
            task.shard_rows, SHARD_BYTES // row_bytes(task, modality, style), max(SMALL_SHARD_ROWS, -(-records // 8))
        )
        count = math.ceil(records / max(most, 1))
        count = min(records, count + count % 2 if count > 1 else count)
    return list(pairwise(records * index // count for index in range(count + 1))) if records else []


def shard_path(folder: str, index: int) -> str:
    overflow = index // FILES_PER_FOLDER
    return f"{folder}{f'.{overflow}' if overflow else ''}/{index:05d}.parquet"
