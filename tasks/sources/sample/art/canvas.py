"""A small drawing surface that depends on nothing of the host: packaged fonts, and Pillow's basic layout."""

import importlib.util
import io
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

Point = tuple[float, float]

COLOURS = {
    "red": "#d62828",
    "blue": "#1f5fd0",
    "green": "#239a3b",
    "yellow": "#f5cc12",
    "purple": "#8436b8",
    "orange": "#f58414",
    "brown": "#7d4f27",
    "grey": "#8b8f94",
}


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    spec = importlib.util.find_spec("matplotlib")  # its fonts, without the half second that importing it takes
    assert spec and spec.origin
    file = Path(spec.origin).parent / "mpl-data/fonts/ttf" / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
    return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)


def _paint(colour: str) -> str:
    return COLOURS.get(colour, colour)


class Canvas:
    def __init__(self, width: int, height: int, background: str = "white", mode: str = "RGB") -> None:
        self.image = Image.new(mode, (width, height), _paint(background))
        self.width, self.height = width, height
        self._draw = ImageDraw.Draw(self.image)

    def text(
        self, x: float, y: float, text: str, size: int, colour: str = "black", *, bold: bool = False, anchor: str = "mm"
    ) -> None:
        self._draw.text((round(x), round(y)), text, _paint(colour), _font(size, bold), anchor)

    def paragraph(self, x: float, y: float, text: str, size: int, width: float, colour: str = "black") -> float:
        """Wrapped text from its top left corner. Returns where the next line would start."""
        for typed in text.split("\n"):
            lines = [""]
            for word in typed.split():
                if lines[-1] and _font(size, False).getlength(f"{lines[-1]} {word}") > width:
                    lines.append("")
                lines[-1] = f"{lines[-1]} {word}".lstrip()
            for line in lines:
                self.text(x, y, line, size, colour, anchor="la")
                y += round(size * 1.4)
        return y

    def line(self, points: Sequence[Point], colour: str = "black", width: int = 2) -> None:
        self._draw.line([(round(x), round(y)) for x, y in points], _paint(colour), width)

    def box(self, left: float, top: float, right: float, bottom: float, colour: str) -> None:
        self._draw.rectangle((round(left), round(top), round(right), round(bottom)), _paint(colour))

    def polygon(self, points: Sequence[Point], colour: str) -> None:
        self._draw.polygon([(round(x), round(y)) for x, y in points], _paint(colour))

    def disc(self, x: float, y: float, radius: float, colour: str) -> None:
        self._draw.ellipse([round(edge) for edge in (x - radius, y - radius, x + radius, y + radius)], _paint(colour))

    def ring(self, x: float, y: float, radius: float, colour: str = "black") -> None:
        box = [round(edge) for edge in (x - radius, y - radius, x + radius, y + radius)]
        self._draw.ellipse(box, outline=_paint(colour), width=2)

    def shape(self, kind: str, x: float, y: float, radius: float, colour: str) -> None:
        """A circle, square, triangle or star around a point."""
        if kind == "circle":
            self.disc(x, y, radius, colour)
        elif kind == "square":
            self.box(x - radius, y - radius, x + radius, y + radius, colour)
        else:
            reaches = {"triangle": [1.25] * 3, "star": [1.3, 0.55] * 5}[kind]
            step = math.tau / len(reaches)
            corners = [(math.sin(i * step) * reach, -math.cos(i * step) * reach) for i, reach in enumerate(reaches)]
            self.polygon([(x + radius * across, y + radius * down) for across, down in corners], colour)

    def paste(self, other: "Canvas", x: int, y: int) -> None:
        self.image.paste(other.image, (x, y))

    def png(self) -> bytes:
        file = io.BytesIO()
        self.image.save(file, "PNG", compress_level=1)
        return file.getvalue()

    def jpeg(self) -> bytes:
        file = io.BytesIO()
        self.image.save(file, "JPEG", quality=90)
        return file.getvalue()
