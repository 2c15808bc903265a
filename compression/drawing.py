"""Draws a long text as pages, with a label such as «7» in the place of each exact string."""

import bisect
import dataclasses
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from ..renderers.blocks import Code, Text
from ..renderers.dense.layout import Unfinished
from ..renderers.dense.marks import legend
from ..renderers.model_pages import BudgetError
from ..renderers.rendering import Rendering
from ..renderers.style import Style
from ..renderers.text.colors import without_ansi
from ..vision.profiles.text_tokens import TokenCounter

LABELS = "A label such as «1» on a page stands for the exact string that follows it here:"

# A long text is laid out in pieces. Each ends on a page that is partly filled, so it is as long as memory allows.
_DENSE_CHARACTERS = 200_000
_CHARACTERS, _LINES = 100_000, 2_000
_LOOK_BACK = 2_000


class Page(NamedTuple):
    file: bytes
    size: tuple[int, int]
    text: str  # with the exact strings, and not their labels


@dataclass
class LabelledText:
    """A text on its way to pages. The counts and the legend are whole once `pages` has been read through.

    `spans` are the exact strings. The legend does not repeat the labels and marks that earlier pages have explained.
    """

    text: str
    spans: Iterable[tuple[int, int]]
    earlier: Mapping[str, int] = field(default_factory=dict)  # the number of each exact string
    earlier_marks: Set[str] = frozenset()

    def __post_init__(self) -> None:
        self.labels: dict[str, int] = {}
        self.font_sizes: list[int] = []
        self.escapes = self.terminal_codes = 0
        self.marks: set[str] = set()
        parts, end = [], 0
        for start, stop in self.spans:
            string = without_ansi(self.text[start:stop])
            number = self.earlier.get(string) or self.labels.setdefault(
                string, len(self.earlier) + len(self.labels) + 1
            )
            parts += [(end, self.text[end:start]), (start, f"«{number}»")]
            end = stop
        parts.append((end, self.text[end:]))
        self.labelled = "".join(part for _, part in parts)
        self._sources = [source for source, _ in parts]
        self._starts = list(itertools.accumulate((len(part) for _, part in parts[:-1]), initial=0))

    @property
    def legend(self) -> str:
        """What a model must be told beside the pages: the meaning of their marks, and the exact strings."""
        listed = [f"«{number}» {string}" for string, number in self.labels.items()]
        marks = "" if self.marks <= self.earlier_marks else legend(self.marks)
        return "\n".join(filter(None, [marks, LABELS if listed and not self.earlier else "", *listed]))

    def legend_tokens(self, counter: TokenCounter) -> int:
        """Return the legend's cost. Its exact strings are counted as in the text, and what it adds on the high side."""
        strings = " ".join(self.labels)
        return counter.most(self.legend) - counter.most(strings) + counter.least(strings)

    def pages(self, style: Style, language: str | None = None, alone: bool = True) -> Iterator[Page]:
        """Yield the pages one at a time. `alone` is whether the model will get no other images."""
        start = 0
        for rendering in _renderings(self.labelled, style, language, alone):
            self.marks |= rendering.marks
            self.font_sizes.append(rendering.font_size)
            self.escapes += rendering.substitutions.total()
            self.terminal_codes += rendering.ansi_sequences
            for file, size, text in zip(rendering.files(), rendering.sizes, rendering.page_texts, strict=True):
                yield Page(file, size, self.text[self._source(start) : self._source(start + len(text))])
                start += len(text)

    def _source(self, place: int) -> int:
        """Return where a place in the labelled text lies in the text. Inside a label, that is its string's start."""
        part = bisect.bisect_right(self._starts, place) - 1
        return self._sources[part] + (0 if part % 2 else place - self._starts[part])


def _renderings(text: str, style: Style, language: str | None, alone: bool) -> Iterator[Rendering]:
    for piece, unfinished in _pieces(text, style.dense):
        block = Unfinished(piece) if unfinished and style.dense else Code(piece, language) if language else Text(piece)
        share = style.token_budget and max(1, style.token_budget * len(piece) // len(text))
        try:
            yield Rendering([block], dataclasses.replace(style, token_budget=share), 0, "", alone and piece == text)
        except BudgetError as error:
            if piece == text or not share:
                raise
            needed = -(-error.needed * len(text) // len(piece))
            raise BudgetError(
                f"The text does not fit into {style.token_budget} vision tokens: in the smallest type it needs about "
                f"{needed}. Raise token_budget, or lower min_font_size.",
                needed,
            ) from error


def _pieces(text: str, dense: bool) -> Iterator[tuple[str, bool]]:
    """Yield pieces of about equal length, and whether each stops inside a word. One ends with a line if it can."""
    shares = len(text) / _DENSE_CHARACTERS if dense else max(len(text) / _CHARACTERS, text.count("\n") / _LINES)
    count, start = math.ceil(shares), 0
    for number in range(1, count):
        stop = len(text) * number // count
        ends = (text.rfind(blank, max(stop - _LOOK_BACK, start), stop) + 1 for blank in "\n \t")
        end = next(filter(None, ends), stop)
        yield text[start:end], text[end - 1] not in "\n \t"
        start = end
    yield text[start:], False
