"""What `pages` and `compress` are asked, and what they return."""

import copy
import dataclasses
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from ..build.settings import StyleChanges, StyleName
from ..commands import Converted, Settings, setting
from ..errors import UsageError
from ..renderers.style import Style, load_style
from ..tables import Table
from ..vision.profiles.cost import SMALLEST_LEGIBLE
from ..vision.profiles.profile import Model, ModelProfile, load_profile
from ..vision.profiles.text_tokens import TokenCounter, token_counter
from .exact_strings import Span, exact_spans
from .read_page import READ_PAGE, page_text


def _to_model(given: Model) -> Model:
    """Return a known model as it was named, since a Hub id may lead to its tokenizer."""
    load_profile(given)
    return given


class PageSettings(Settings):
    """How the pages are drawn and counted."""

    model: Annotated[Converted[Model, Model], _to_model] = setting(
        "a family such as qwen2.5-vl, a Hub id or a profile's TOML file", metavar="NAME"
    )
    style: StyleName = setting("a preset or a TOML file", default="dense", metavar="NAME|FILE")
    set: StyleChanges = setting("change the style, as in font_size=10", default=(), metavar="KEY=VALUE", repeated=True)
    draw_exact: bool = setting("draw exact strings too, in place of sending them as tokens", default=False)
    tokenizer: str | Path | None = setting(
        "count text tokens with this (default: the model's, if it is at hand)", default=None, metavar="ID|PATH"
    )

    def check(self) -> None:
        if load_style(self.style, self.set).profile not in (None, self.profile, load_style(self.style).profile):
            raise UsageError(f"--set names another model than --model {self.profile.name}. Leave out --set model.")

    def exact_spans(self, text: str) -> list[Span]:
        """Return where the strings lie that go as tokens."""
        return [] if self.draw_exact else exact_spans(text)

    @cached_property
    def profile(self) -> ModelProfile:
        return load_profile(self.model)

    @cached_property
    def page_style(self) -> Style:
        """The style, shaped for the model. Unless it says otherwise, a terminal's codes are left off the pages."""
        base = load_style(self.style)
        plain = ["ansi=strip"] if base.ansi == "escape" else []
        return dataclasses.replace(load_style(base, [*plain, *self.set]), model=self.profile)

    @cached_property
    def counter(self) -> TokenCounter:
        named = str(self.model) if isinstance(self.model, str | Path) else ""
        return token_counter(self.profile, named, None if self.tokenizer is None else str(self.tokenizer))


@dataclass(kw_only=True, repr=False)
class Pages:
    """Pages for a model, and what they cost beside the text. A conversation has `messages` too."""

    model: str  # the family
    tokenizer: str | None  # that counted the text's tokens; None if they are estimated
    messages: list[Any] = field(default_factory=list)
    legend: str = ""  # to send with the pages; `messages` hold it already
    exact_strings: list[str] = field(default_factory=list)  # that of «1» first
    texts: list[str] = field(default_factory=list)  # of each page
    addresses: list[str] = field(default_factory=list)  # of a conversation: each page as the data: address that is sent
    sizes: list[tuple[int, int]] = field(default_factory=list)  # each page's width and height
    font_size: int = 0  # the smallest, in pixels
    text_tokens: int = 0  # of the text that was drawn
    image_tokens: int = 0
    marker_tokens: int = 0  # that stand around each image
    legend_tokens: int = 0  # of the legend, and of all else that is said because of the pages
    kept_tokens: int = 0  # of what stays as it was
    notes: list[str] = field(default_factory=list)
    out: Path | None = None  # None unless files were written
    files: list[Path] = field(default_factory=list)  # the pages

    @property
    def tokens_before(self) -> int:
        return self.kept_tokens + self.text_tokens

    @property
    def tokens_after(self) -> int:
        return self.kept_tokens + self.image_tokens + self.marker_tokens + self.legend_tokens

    @property
    def ratio(self) -> float:
        """The tokens before, for each token after."""
        return self.tokens_before / self.tokens_after if self.tokens_after else 1.0

    @property
    def saved(self) -> int:
        """The tokens that the pages save. Negative if they cost more."""
        return self.tokens_before - self.tokens_after

    @property
    def characters(self) -> int:
        """Those on the pages."""
        return sum(map(len, self.texts))

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The schema of `read_page`, as a request's `tools` take it."""
        return [copy.deepcopy(READ_PAGE)]

    def read_page(self, page: int) -> str:
        """Return the exact text of a page, counted from 1. A wrong number gets a sentence that tells the model so."""
        return page_text(self.texts, page)

    def add_drawing_notes(self, profile: ModelProfile, escapes: int, terminal_codes: int, style: Style) -> None:
        if terminal_codes:
            fate = "are drawn as colours" if style.ansi == "color" else "are left off the pages"
            self.notes.append(f"The text's {terminal_codes:,} ANSI codes for a terminal {fate}.")
        if escapes:
            self.notes.append(f"Characters that cannot be drawn are shown by a code or a name: {escapes:,} in all.")
        if self.sizes and profile.scale(self.sizes[0]) is None and self.font_size < SMALLEST_LEGIBLE:
            self.notes.append(
                f"How {self.model} resizes an image is not published, so check with `pixelworld recall` that it can "
                "read type this small."
            )

    def __repr__(self) -> str:
        where = f"in {self.out}" if self.out else "not written"
        counted = f"by the tokenizer of {self.tokenizer}" if self.tokenizer else "estimated, on the low side"
        rows = [
            ["Pages", f"{len(self.sizes):,}", f"{where}; {self.font_size} px type" if self.sizes else ""],
            ["Tokens as text", f"{self.tokens_before:,}", counted],
            ["Tokens as pages", f"{self.tokens_after:,}", f"for {self.model}"],
            ["  images", f"{self.image_tokens + self.marker_tokens:,}", "with the tokens that mark each"],
            [
                "  legend",
                f"{self.legend_tokens:,}",
                f"the meaning of marks, and {len(self.exact_strings):,} exact strings",
            ],
            *([["  kept as it was", f"{self.kept_tokens:,}", ""]] if self.kept_tokens else []),
            ["Ratio", f"{self.ratio:.2f}", "tokens as text for each token as pages"],
        ]
        return "\n".join([str(Table((), rows if self.sizes else rows[:2], words=(0, 2))), *self.notes])
