"""`pixelworld.pages`."""

import dataclasses
import io
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from ...errors import UsageError
from ...renderers.blocks import Code, Text
from ...renderers.dense.layout import Unfinished
from ...renderers.dense.marks import legend
from ...renderers.document import Rendering
from ...renderers.framing.sizing import BudgetError
from ...renderers.style import Style, load_style
from ...vision.profiles.cost import SMALLEST_LEGIBLE
from ...vision.profiles.lookup import Model, load_profile
from ..convert.readers.decoding import open_text
from ..flags import StyleChanges, assignments
from .counting import token_counter
from .folder import LEGEND, page_name, staged
from .pieces import Extent, Piece, measure, pieces

_PROSE_SUFFIXES = ("", ".txt", ".md", ".markdown", ".rst", ".tex")


@dataclass(kw_only=True)
class Pages:
    """A document's pages, and what they cost beside its text."""

    model: str  # the family
    tokenizer: str | None  # that counted the text's tokens; None if they are estimated
    out: Path | None = None  # None in a dry run
    files: list[Path] = field(default_factory=list)
    sizes: list[tuple[int, int]] = field(default_factory=list)  # each page's width and height
    font_size: int = 0  # the smallest, in pixels
    characters: int = 0
    image_tokens: int = 0
    text_tokens: int = 0
    legend: str = ""  # to send with the pages
    legend_tokens: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def ratio(self) -> float:
        """Text tokens for each image token."""
        return self.text_tokens / self.image_tokens

    @property
    def saved(self) -> int:
        """The tokens that the pages and their legend save. Negative if pixels cost more."""
        return self.text_tokens - self.image_tokens - self.legend_tokens


def pages(
    file: str | Path | None = None,
    *,
    model: Model,
    text: str | None = None,
    out: str | Path | None = None,
    style: str | Path | Style = "dense",
    set: StyleChanges = (),
    code: str | None = None,
    tokenizer: str | Path | None = None,
    encoding: str | None = None,
    dry_run: bool = False,
) -> Pages:
    """Draw a text file, or `text`, as pages for `model`, into the folder `out` (by default `<file's name>.pages`)."""
    if not isinstance(text, str | None) or (file is None) == (text is None):
        raise UsageError("Give the path of a file, or a string as text=, and not both.")
    path, profile = None if file is None else _path("file", file), load_profile(model)
    folder = _path("out", out) if out is not None else Path(f"{path.name if path else 'text'}.pages")
    look = load_style(style, assignments(set))
    if look.profile not in (None, profile, load_style(style).profile):
        raise UsageError(f"--set names another model than --model {profile.name}. Leave out --set model.")
    look = dataclasses.replace(look, model=profile)
    counter = token_counter(tokenizer, [str(model) if isinstance(model, str | Path) else "", profile.tokenizer])
    result = Pages(model=profile.name, tokenizer=counter.tokenizer, out=None if dry_run else folder)
    marks, escapes, font_sizes = Counter[str](), 0, []
    with ExitStack() as stack:
        stream, extent, result.notes = _opened(path, text, encoding, stack)
        stage = None if dry_run else stack.enter_context(staged(folder))
        for piece, rendering in _renderings(stream, extent, look, code or _language(path)):
            result.text_tokens += counter.count(piece.text)
            result.sizes += rendering.sizes
            marks.update(rendering.marks)
            font_sizes.append(rendering.font_size)
            escapes += rendering.substitutions.total()
            if stage:
                for data in rendering.files():
                    result.files.append(folder / page_name(len(result.files) + 1, look.format))
                    (stage / result.files[-1].name).write_bytes(data)
        result.legend = legend(marks)
        if stage:
            (stage / LEGEND).write_text(result.legend and f"{result.legend}\n", "utf-8")
    result.characters, result.font_size = extent.characters, min(font_sizes)
    result.image_tokens, result.legend_tokens = profile.tokens(result.sizes), counter.count(result.legend)
    result.notes += _notes(result, escapes, profile.scale(result.sizes[0]) is None)
    return result


def _path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise UsageError(f"{name} must be a path, not {value!r}.")
    return Path(value).expanduser()


def _opened(
    path: Path | None, text: str | None, encoding: str | None, stack: ExitStack
) -> tuple[TextIO, Extent, list[str]]:
    stream: TextIO = io.StringIO(text, newline="")
    notes: list[str] = []
    not_text = f"{path} is not a plain text file. Extract its text first, as pdftotext or pandoc does, and name that."
    if path:
        if not os.path.isfile(path):  # noqa: PTH113 (`Path.is_file` raises on a long text that is given as the file)
            raise UsageError(
                f"There is no file {str(path)[:200]!r}. Name one text file; in Python, a string goes in text=."
            )
        with path.open("rb") as opening:
            if opening.read(5).startswith(
                (b"%PDF-", b"PK\3\4", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"\xd0\xcf\x11")
            ):
                raise UsageError(not_text)
        stream, notes = stack.enter_context(open_text(path, encoding))
    extent = measure(stream)
    if path and extent.binary:
        raise UsageError(not_text)
    if extent.blank:
        raise UsageError(f"{path or 'The text'} is empty, so there is nothing to draw. Give one that holds some text.")
    return stream, extent, notes


def _language(path: Path | None) -> str | None:
    """That of a source file, by its name."""
    from pygments.lexers import find_lexer_class_for_filename

    lexer = path and path.suffix.lower() not in _PROSE_SUFFIXES and find_lexer_class_for_filename(path.name)
    return lexer.aliases[0] if lexer and lexer.aliases else None


def _renderings(
    stream: TextIO, extent: Extent, style: Style, language: str | None
) -> Iterator[tuple[Piece, Rendering]]:
    for piece in pieces(stream, extent, style.dense):
        block = Code(piece.text, language) if language else Text(piece.text)
        share = style.token_budget and max(1, style.token_budget * len(piece.text) // extent.characters)
        blocks = [Unfinished(piece.text) if piece.unfinished and style.dense else block]
        try:
            yield piece, Rendering(blocks, dataclasses.replace(style, token_budget=share), 0, "", piece.alone)
        except BudgetError as error:
            if piece.alone or not share:
                raise
            needed = -(-error.needed * extent.characters // len(piece.text))
            raise BudgetError(
                f"The text does not fit into {style.token_budget} vision tokens: in the smallest type it needs about "
                f"{needed}. Raise token_budget, or lower min_font_size.",
                needed,
            ) from error


def _notes(result: Pages, escapes: int, unpublished: bool) -> Iterator[str]:
    if result.saved <= 0:
        yield (
            f"Pixels cost more here: {result.image_tokens + result.legend_tokens:,} tokens"
            f"{' with the legend' * bool(result.legend)}, against {result.text_tokens:,} as text. Send the text."
        )
    if escapes:
        yield f"Characters that cannot be drawn are shown by a code or a name, such as ⟨U+001B⟩: {escapes:,} in all."
    if unpublished and result.font_size < SMALLEST_LEGIBLE:
        yield f"How {result.model} resizes an image is not published, so check that it can read type this small."
