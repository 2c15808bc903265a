"""A colour for each character, from a terminal's escape sequences or from syntax highlighting."""

import functools
import itertools
import re
from collections.abc import Sequence

from PIL import ImageColor

from ...errors import RenderError
from .lines import Color

# A control sequence, a string such as a title or a link's address, a choice of character set, or the saved cursor.
_SEQUENCE = re.compile(
    r"\x1b(?:\[([0-9:;]*)m|\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\r\n]*(?:\x07|\x1b\\)|[()][0-9A-Z]|[78=>M])"
)
_BASIC = [(0, 0, 0), (205, 0, 0), (0, 205, 0), (205, 205, 0), (0, 0, 238), (205, 0, 205), (0, 205, 205), (229,) * 3]
_BRIGHT = [(127,) * 3, (255, 0, 0), (0, 255, 0), (255, 255, 0), (92, 92, 255), (255, 0, 255), (0, 255, 255), (255,) * 3]
_STEPS = (0, 95, 135, 175, 215, 255)
# The 256 colours of xterm.
_PALETTE: list[Color] = [
    *_BASIC,
    *_BRIGHT,
    *((red, green, blue) for red in _STEPS for green in _STEPS for blue in _STEPS),
    *((grey,) * 3 for grey in range(8, 248, 10)),
]
_INK, _GROUND = 3, 4  # the tens of the codes that set each
_LEAST_CONTRAST = 150  # in grey levels


def without_ansi(text: str) -> str:
    return _SEQUENCE.sub("", text) if "\x1b" in text else text


def ansi_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each escape sequence."""
    return [found.span() for found in _SEQUENCE.finditer(text)] if "\x1b" in text else []


def ansi_colors(text: str, background: Color) -> list[Color | None]:
    """Return one entry for each character of the stripped text. None stands for the style's text colour."""
    colors: list[Color | None] = []
    state: dict[int, Color] = {}
    end = 0
    for found in _SEQUENCE.finditer(text):
        colors += [_shown(state.get(_INK), state.get(_GROUND), background)] * (found.start() - end)
        end = found.end()
        if found[1] is not None:
            _apply(found[1], state)
    return colors + [_shown(state.get(_INK), state.get(_GROUND), background)] * (len(text) - end)


def _apply(parameters: str, state: dict[int, Color]) -> None:
    # The form with colons may hold a colour space, and styles of underline: "38:2::255:0:0", "4:3".
    parameters = re.sub(r"\b([345]8:2):\d*(?=(?::\d+){3})|\b(4):\d", r"\1\2", parameters)
    codes = (int(code[:9] or 0) for code in re.split("[;:]", parameters))
    for code in codes:
        layer, digit = divmod(code, 10)
        if code == 0:
            state.clear()
        elif code in (38, 48, 58):
            if next(codes, 0) == 2:
                state[layer] = tuple(min(next(codes, 0), 255) for _ in "rgb")
            else:
                state[layer] = _PALETTE[min(next(codes, 0), 255)]
        elif code in (39, 49):
            state.pop(layer, None)
        elif layer in (_INK, _GROUND):
            state[layer] = _BASIC[digit]
        elif layer in (9, 10) and digit < 8:
            state[layer - 6] = _BRIGHT[digit]


@functools.lru_cache(256)
def _shown(ink: Color | None, ground: Color | None, background: Color) -> Color | None:
    """Return the ink's colour, kept clear of the page's. No background is painted, so white on red is drawn in red."""
    color = ground if ground and len(set(ground)) > 1 and (not ink or len(set(ink)) == 1) else ink
    if color is None:
        return None
    far = 0 if _grey(background) > 127 else 255
    shades = (tuple((part * (16 - step) + far * step) // 16 for part in color) for step in range(16))
    wanted = min(_LEAST_CONTRAST, abs(far - _grey(background)) * 2 // 3)
    return next((shade for shade in shades if abs(_grey(shade) - _grey(background)) >= wanted), None)


def _grey(color: Color) -> int:
    return (299 * color[0] + 587 * color[1] + 114 * color[2]) // 1000


def has_lexer(language: str) -> bool:
    from pygments.lexers import get_all_lexers

    return any(language.lower() in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))


def syntax_colors(paragraphs: Sequence[str], language: str, background: Color) -> list[list[Color | None]]:
    """Return a colour for each character of each paragraph. None stands for the style's text colour."""
    from pygments.lexers import get_lexer_by_name
    from pygments.styles import get_style_by_name
    from pygments.util import ClassNotFound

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
