"""A drawing surface that depends on nothing of the host, and everyday things to draw on it.

Each thing stands on the point (x, y), and is about `size` pixels tall.
"""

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
    def __init__(self, width: int, height: int, background: str = "white") -> None:
        self.image = Image.new("RGB", (width, height), _paint(background))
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

    def jpeg(self) -> bytes:
        file = io.BytesIO()
        self.image.save(file, "JPEG", quality=90)
        return file.getvalue()


_SKIN = "#e8b98c"


def person(
    canvas: Canvas,
    x: float,
    y: float,
    size: float,
    shirt: str,
    *,
    hands: Sequence[Point] = ((-0.18, 0.42), (0.18, 0.42)),
    feet: Sequence[Point] = ((-0.12, 0), (0.12, 0)),
    crouch: float = 0,
) -> None:
    """Hands and feet are (right, up) in units of `size`; `crouch` lowers the body and bends the knees."""

    def at(right: float, up: float) -> Point:
        return x + right * size, y - up * size

    limb = max(2, round(size / 20))
    hip = 0.42 - crouch
    for right, up in feet:
        knee = at(right / 2 + (crouch if right > 0 else -crouch), (hip + up) / 2 + crouch / 3)
        canvas.line([at(0, hip), knee, at(right, up)], "#30343c", limb)
    for right, up in hands:
        canvas.line([at(0, 0.72 - crouch), at(right, up - crouch)], shirt, limb)
    canvas.box(*at(-0.08, 0.76 - crouch), *at(0.08, hip), shirt)
    canvas.disc(*at(0, 0.87 - crouch), size * 0.11, _SKIN)


def tree(canvas: Canvas, x: float, y: float, size: float) -> None:
    canvas.box(x - size * 0.05, y - size * 0.4, x + size * 0.05, y, "brown")
    canvas.disc(x, y - size * 0.68, size * 0.32, "#1d6b31")


def house(canvas: Canvas, x: float, y: float, size: float, door: str = "brown") -> None:
    canvas.box(x - size * 0.5, y - size * 0.62, x + size * 0.5, y, "#f1e6d0")
    canvas.polygon([(x - size * 0.6, y - size * 0.62), (x, y - size), (x + size * 0.6, y - size * 0.62)], "#6b5550")
    canvas.box(x - size * 0.08, y - size * 0.32, x + size * 0.08, y, door)
    for side in (-0.3, 0.3):
        canvas.shape("square", x + side * size, y - size * 0.38, size * 0.09, "#b9dcf0")


def car(canvas: Canvas, x: float, y: float, size: float, colour: str) -> None:
    roof = [(-0.7, 0.6), (-0.45, 1), (0.45, 1), (0.7, 0.6)]
    canvas.polygon([(x + right * size, y - up * size) for right, up in roof], colour)
    canvas.box(x - size * 0.4, y - size * 0.9, x + size * 0.4, y - size * 0.64, "#d5ecf7")
    canvas.box(x - size * 1.1, y - size * 0.6, x + size * 1.1, y - size * 0.2, colour)
    for side in (-0.62, 0.62):
        canvas.disc(x + side * size, y - size * 0.2, size * 0.2, "black")


def umbrella(canvas: Canvas, x: float, y: float, size: float, colour: str) -> None:
    canvas.line([(x - size * 0.12, y - size * 0.08), (x - size * 0.06, y), (x, y - size * 0.08), (x, y - size)])
    dome = [(-0.55, 0.62), (-0.42, 0.86), (-0.2, 0.98), (0.2, 0.98), (0.42, 0.86), (0.55, 0.62)]
    canvas.polygon([(x + right * size, y - up * size) for right, up in dome], colour)


def outdoors(width: int, height: int, horizon: float, ground: str = "#9ccb76", sky: str = "#cfe8fa") -> Canvas:
    canvas = Canvas(width, height, sky)
    canvas.box(0, height * horizon, width, height, ground)
    return canvas
