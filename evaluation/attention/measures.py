"""From attention on tokens to attention on words and on blank paper."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...vision.masks import Mask, marked_cells

Weights = NDArray[np.float64]


@dataclass(frozen=True)
class Grid:
    """The attention on the image tokens that cover one page, as (row, column). A pruned token has none."""

    page: int
    weights: Weights
    kept: Mask


def word_spans(words: Sequence[str], text: str, start: int = 0) -> NDArray[np.intp]:
    """Return where each word starts and ends in `text`. One that is not there gets an empty span."""
    spans = np.zeros((len(words), 2), np.intp)
    for index, word in enumerate(words):
        found = text.find(word, start)
        # Only spaces and a table's punctuation lie between neighbours: a match beyond a letter is another word.
        if found >= 0 and not any(map(str.isalnum, text[start:found].replace("<br>", ""))):
            start = found + len(word)
            spans[index] = found, start
        elif (escaped := text.find(word.replace("|", "\\|"), start)) >= 0 and "|" in word:
            start = escaped + len(word) + word.count("|")
            spans[index] = escaped, start
    return spans


def on_spans(weights: Weights, tokens: ArrayLike, words: ArrayLike) -> Weights:
    """Divide each text token's attention among the words that it spells, in proportion to their characters in it."""
    return _share(weights, _overlap(np.asarray(tokens), np.asarray(words)))


def on_boxes(grids: Sequence[Grid], sizes: Sequence[tuple[int, int]], pages: ArrayLike, boxes: ArrayLike) -> Weights:
    """Divide each image token's attention among the words whose boxes it covers, in proportion to the area covered."""
    corners = np.asarray(boxes, float).reshape(-1, 4)
    total = np.zeros(len(corners))
    for grid in grids:
        here = np.asarray(pages) == grid.page
        (width, height), (rows, columns) = sizes[grid.page], grid.weights.shape
        down = _overlap(_even_spans(height, rows), corners[here][:, [1, 3]])
        across = _overlap(_even_spans(width, columns), corners[here][:, [0, 2]])
        area = (down[:, None] * across[None]).reshape(rows * columns, int(here.sum()))
        total[here] += _share(grid.weights.ravel(), area)
    return total


def blank_shares(grids: Sequence[Grid], ink: Sequence[Mask]) -> tuple[float, float]:
    """Return the share of the image tokens that cover no ink, and their share of the attention on images."""
    blank = np.concatenate([~marked_cells(ink[grid.page], *grid.kept.shape)[grid.kept] for grid in grids])
    weights = np.concatenate([grid.weights[grid.kept] for grid in grids])
    return float(blank.mean()), float(weights[blank].sum() / weights.sum()) if weights.any() else 0.0


def rank_correlation(first: ArrayLike, second: ArrayLike, holding: ArrayLike | None = None) -> float | None:
    """Return Spearman's correlation, or the partial one with `holding` fixed; None where it is undefined."""
    x, y = _centred_ranks(first), _centred_ranks(second)
    if holding is not None and (z := _centred_ranks(holding)).any():
        x, y = (ranks - z * (ranks @ z) / (z @ z) for ranks in (x, y))
    scale = np.sqrt((x @ x) * (y @ y))
    return float(x @ y / scale) if scale > 1e-9 else None


def _centred_ranks(values: ArrayLike) -> Weights:
    _, group, counts = np.unique(np.asarray(values), return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts / 2)[group] - len(group) / 2)


def _even_spans(length: int, count: int) -> Weights:
    edges = np.linspace(0, length, count + 1)
    return np.column_stack([edges[:-1], edges[1:]])


def _overlap(first: NDArray[np.number], second: NDArray[np.number]) -> Weights:
    starts, stops = np.maximum.outer(first[:, 0], second[:, 0]), np.minimum.outer(first[:, 1], second[:, 1])
    return np.asarray((stops - starts).clip(min=0), float)


def _share(weights: Weights, overlap: Weights) -> Weights:
    return np.asarray(weights / overlap.sum(axis=1).clip(min=1e-12) @ overlap)
