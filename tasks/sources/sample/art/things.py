"""Everyday things. Each stands on the point (x, y), and is about `size` pixels tall."""

from collections.abc import Sequence

from .canvas import Canvas, Point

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


def flag(canvas: Canvas, x: float, y: float, size: float, colour: str) -> None:
    canvas.box(x, y - size, x + size * 0.65, y - size * 0.58, colour)
    canvas.line([(x, y), (x, y - size)], "black", max(2, round(size / 25)))


def balloon(canvas: Canvas, x: float, y: float, size: float, colour: str) -> None:
    canvas.line([(x, y), (x, y - size * 0.6)], "black", 1)
    canvas.disc(x, y - size * 0.76, size * 0.24, colour)


def umbrella(canvas: Canvas, x: float, y: float, size: float, colour: str) -> None:
    canvas.line([(x - size * 0.12, y - size * 0.08), (x - size * 0.06, y), (x, y - size * 0.08), (x, y - size)])
    dome = [(-0.55, 0.62), (-0.42, 0.86), (-0.2, 0.98), (0.2, 0.98), (0.42, 0.86), (0.55, 0.62)]
    canvas.polygon([(x + right * size, y - up * size) for right, up in dome], colour)


def outdoors(width: int, height: int, horizon: float, ground: str = "#9ccb76", sky: str = "#cfe8fa") -> Canvas:
    canvas = Canvas(width, height, sky)
    canvas.box(0, height * horizon, width, height, ground)
    return canvas
