"""Skia and Pango, each set up to be as quick as it can: one font, reused objects, and a grey page with no copy."""

import ctypes
import ctypes.util
from ctypes import c_char_p, c_double, c_int, c_void_p
from typing import Any

import numpy as np

from pixelworld.renderers.fonts.loading import packaged_path
from pixelworld.renderers.painting import Pixels

FONT, FAMILY = "dejavu-sans", "DejaVu Sans"


class Skia:
    """skia-python's Paragraph."""

    missing = "pip install skia-python, which needs the system's libEGL and fontconfig"

    def __init__(self, size: int, line_height: int, padding: int) -> None:
        import skia

        self._skia, self._padding, self._unicode = skia, padding, skia.Unicodes.ICU.Make()
        provider, self._fonts = skia.textlayout.TypefaceFontProvider(), skia.textlayout.FontCollection()
        provider.registerTypeface(skia.Typeface.MakeFromFile(str(packaged_path(FONT))))
        self._fonts.setDefaultFontManager(provider)
        self._style, self._text_style = skia.textlayout.ParagraphStyle(), skia.textlayout.TextStyle()
        self._text_style.setFontFamilies([FAMILY])
        self._text_style.setFontSize(size)
        self._text_style.setColor(skia.ColorBLACK)
        self._text_style.setHeight(line_height / size)
        self._text_style.setHeightOverride(True)

    def draw(self, text: str, width: int, height: int) -> Pixels:
        builder = self._skia.textlayout.ParagraphBuilder.make(self._style, self._fonts, self._unicode)
        builder.pushStyle(self._text_style)
        builder.addText(text)
        paragraph = builder.Build()
        paragraph.layout(width - 2 * self._padding)
        coverage = np.zeros((height, width), np.uint8)
        canvas = self._skia.Canvas(coverage, colorType=self._skia.kAlpha_8_ColorType)
        paragraph.paint(canvas, self._padding, self._padding)
        return np.invert(coverage, out=coverage)


class Pango:
    """The system's Pango and Cairo, through ctypes."""

    missing = "install the system's libpangocairo"
    _UNIT, _A8, _WRAP_WORD_CHAR, _METRICS_OFF = 1024, 2, 2, 1

    def __init__(self, size: int, line_height: int, padding: int) -> None:
        if not (path := ctypes.util.find_library("pangocairo-1.0")):
            raise ImportError("libpangocairo was not found")
        self._library, self._padding = ctypes.CDLL(path), padding
        call = self._call
        call("FcConfigAppFontAddFile", None, bytes(packaged_path(FONT)))
        context, options = (
            call("pango_font_map_create_context", call("pango_cairo_font_map_new")),
            call("cairo_font_options_create"),
        )
        # Letters keep their true widths, as in the other two, or the lines would break elsewhere.
        call("cairo_font_options_set_hint_metrics", options, self._METRICS_OFF)
        call("pango_cairo_context_set_font_options", context, options)
        call("pango_context_set_round_glyph_positions", context, 0)
        self._layout = call("pango_layout_new", context)
        font = call("pango_font_description_from_string", f"{FAMILY} {size}px".encode())
        call("pango_layout_set_font_description", self._layout, font)
        call("pango_layout_set_wrap", self._layout, self._WRAP_WORD_CHAR)
        # Pango spaces lines by the font's own height, and adds this.
        call("pango_layout_set_text", self._layout, b"x", -1)
        natural = c_int()
        call("pango_layout_get_size", self._layout, None, ctypes.byref(natural))
        call("pango_layout_set_spacing", self._layout, line_height * self._UNIT - natural.value)

    def _call(self, name: str, *arguments: Any) -> c_void_p:
        function = getattr(self._library, name)
        function.restype = c_void_p
        return c_void_p(function(*arguments))

    def draw(self, text: str, width: int, height: int) -> Pixels:
        call, coverage = self._call, np.zeros((height, width), np.uint8)
        surface = call(
            "cairo_image_surface_create_for_data", c_void_p(coverage.ctypes.data), self._A8, width, height, width
        )
        cairo = call("cairo_create", surface)
        call("pango_layout_set_width", self._layout, (width - 2 * self._padding) * self._UNIT)
        call("pango_layout_set_text", self._layout, c_char_p(text.encode()), -1)
        call("cairo_move_to", cairo, c_double(self._padding), c_double(self._padding))
        call("pango_cairo_show_layout", cairo, self._layout)
        call("cairo_destroy", cairo)
        call("cairo_surface_destroy", surface)
        return np.invert(coverage, out=coverage)
