"""A colour for each character of code. The characters themselves are never touched."""

import itertools
from collections.abc import Sequence

from PIL import ImageColor
from pygments.lexers import get_all_lexers, get_lexer_by_name
from pygments.styles import get_style_by_name
from pygments.util import ClassNotFound

from ...errors import RenderError
from .lines import Color


def has_lexer(language: str) -> bool:
    return any(language.lower() in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))


def paragraph_colors(paragraphs: Sequence[str], language: str, background: Color) -> list[list[Color | None]]:
    """None stands for the style's text colour."""
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound as error:
        raise RenderError(f"There is no highlighting for {language!r}. Give a Pygments name, or 'text'.") from error
    theme = get_style_by_name("default" if sum(background) > 3 * 127 else "monokai")
    code = "\n".join(paragraphs) + "\n"
    colors: list[Color | None] = [None] * len(code)
    for start, token, text in lexer.get_tokens_unprocessed(code):
        while not theme.styles_token(token):
            token = token.parent
        if color := theme.style_for_token(token)["color"]:
            colors[start : start + len(text)] = [ImageColor.getrgb(f"#{color}")] * len(text)
    starts = itertools.accumulate((len(paragraph) + 1 for paragraph in paragraphs), initial=0)
    return [colors[start : start + len(paragraph)] for start, paragraph in zip(starts, paragraphs, strict=False)]
