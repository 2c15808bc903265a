"""Diagrams and charts, each on a canvas of its own."""

import math
from collections.abc import Callable, Mapping, Sequence

from .canvas import Canvas, Point

Label = tuple[float, float, str]


def geometry(outlines: Sequence[Sequence[Point]], labels: Sequence[Label], circle: Sequence[float] = ()) -> Canvas:
    canvas = Canvas(320, 220)
    for outline in outlines:
        canvas.line(outline)
    if circle:
        canvas.ring(circle[0], circle[1], circle[2])
    for x, y, text in labels:
        canvas.text(x, y, text, 16)
    return canvas


def graph(function: Callable[[float], float], side: int = 220) -> Canvas:
    """A curve on a grid from -5 to 5."""
    canvas, unit, middle = Canvas(side, side), side / 11, side / 2
    for tick in range(-5, 6):
        colour, at = "#d8d8d8" if tick else "black", middle + tick * unit
        canvas.line([(at, 0), (at, side)], colour, 1)
        canvas.line([(0, at), (side, at)], colour, 1)
    for tick in (-4, -2, 2, 4):
        canvas.text(middle + tick * unit, middle + 9, str(tick), 12)
        canvas.text(middle - 10, middle - tick * unit, str(tick), 12)
    xs = [step / 10 for step in range(-55, 56)]
    canvas.line([(middle + x * unit, middle - function(x) * unit) for x in xs], "blue")
    return canvas


def bars(values: Mapping[str, int], width: int, height: int, colour: str = "blue", unit: str = "") -> Canvas:
    """Upright bars, each with its value above and its name below."""
    canvas, step, size = Canvas(width, height), width / len(values), 16
    floor = height - 2 * size
    for place, (name, value) in enumerate(values.items()):
        x, top = step * (place + 0.5), floor - (floor - 2 * size) * value / max(values.values())
        canvas.box(x - step * 0.3, top, x + step * 0.3, floor, colour)
        canvas.text(x, top - size * 0.8, f"{value}{unit}", size, bold=True)
        canvas.text(x, floor + size, name, size)
    canvas.line([(0, floor), (width, floor)])
    return canvas


def series_circuit(volts: int, ohms: Sequence[int]) -> Canvas:
    canvas = Canvas(340, 170)
    canvas.line([(70, 92), (70, 45), (310, 45), (310, 150), (70, 150), (70, 104)])
    canvas.line([(52, 92), (88, 92)])
    canvas.line([(61, 104), (79, 104)], width=4)
    canvas.text(26, 98, f"{volts} V", 16)
    for place, resistance in enumerate(ohms, 1):
        x = 70 + 240 * place / (len(ohms) + 1)
        canvas.box(x - 24, 35, x + 24, 55, "black")
        canvas.box(x - 22, 37, x + 22, 53, "white")
        canvas.text(x, 20, f"{resistance} Ω", 16)
    return canvas


def binary_tree(levels: Sequence[Sequence[int]]) -> Canvas:
    canvas = Canvas(320, 60 * len(levels))
    for depth, keys in reversed(list(enumerate(levels))):
        for place, key in enumerate(keys):
            x, y = 320 * (place + 0.5) / 2**depth, 30 + 60 * depth
            if depth:
                canvas.line([(x, y), (640 * (math.floor(place / 2) + 0.5) / 2**depth, y - 60)])
            canvas.disc(x, y, 17, "white")
            canvas.ring(x, y, 17)
            canvas.text(x, y, str(key), 16)
    return canvas
