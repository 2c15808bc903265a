"""Short cartoons. A clip draws its frame for a time from 0 to 1."""

import math
from collections.abc import Callable, Sequence

from .canvas import Canvas, Point, car, house, outdoors, person, tree, umbrella

Clip = Callable[[float], Canvas]
# A shape's colour and kind, and the points that it passes at equal intervals.
Mover = tuple[str, str, Sequence[Point]]

WIDTH, HEIGHT, FLOOR = 256, 192, 165


def _room(wall: str = "#f3efe6") -> Canvas:
    return outdoors(WIDTH, HEIGHT, 0.8, "#cdb894", wall)


def _along(path: Sequence[Point], time: float) -> Point:
    leg, share = divmod(time * (len(path) - 1), 1)
    (x, y), (next_x, next_y) = path[int(leg)], path[min(int(leg) + 1, len(path) - 1)]
    return x + (next_x - x) * share, y + (next_y - y) * share


def _act(time: float, acts: int) -> int:
    return min(int(time * acts), acts - 1)


def moving(*movers: Mover, floor: bool = False) -> Clip:
    def draw(time: float) -> Canvas:
        canvas = _room() if floor else Canvas(WIDTH, HEIGHT, "#e4e6e8")
        for colour, kind, path in movers:
            canvas.shape(kind, *_along(path, time), 14, colour)
        return canvas

    return draw


def changing(*stages: Sequence[tuple[str, str, float]]) -> Clip:
    """A row of shapes (colour, kind, radius), which differs from stage to stage."""

    def draw(time: float) -> Canvas:
        canvas, shapes = _room(), stages[_act(time, len(stages))]
        for place, (colour, kind, radius) in enumerate(shapes, 1):
            canvas.shape(kind, WIDTH * place / (len(shapes) + 1), 95, radius, colour)
        return canvas

    return draw


def collecting(order: Sequence[str], until: float = 1) -> Clip:
    """A person goes from the left to things on the floor and lifts them. `until` ends the clip early."""
    places = {"red ball": 60, "blue box": 140, "purple star": 220}
    kinds = {"ball": "circle", "box": "square", "star": "star"}
    stops = [20, *(places[name] for name in order for _ in range(2))]

    def draw(time: float) -> Canvas:
        canvas, time = _room(), time * until
        x, _ = _along([(stop, 0) for stop in stops], time)
        held = order[: int(time * len(order) + 0.4)]
        person(canvas, x, FLOOR, 85, "green", hands=((-0.15, 1), (0.15, 1)) if held else ((-0.2, 0.4), (0.2, 0.4)))
        for name, place in places.items():
            colour, kind = name.split()
            spot: Point = (x, 68 - 22 * held.index(name)) if name in held else (place, FLOOR + 10)
            canvas.shape(kinds[kind], *spot, 10, colour)
        return canvas

    return draw


def exercising(move: str, repeats: int, start: float = 0, end: float = 1) -> Clip:
    """A person who stands still, except for `repeats` of a move between two times."""

    def draw(time: float) -> Canvas:
        canvas = _room()
        effort = math.sin((time - start) / (end - start) * repeats * math.pi) ** 2 if start <= time <= end else 0
        person(
            canvas,
            128,
            FLOOR - 45 * effort * (move == "jump"),
            105,
            "blue",
            hands=((-0.18, 0.42), (0.12 + 0.22 * effort, 1.02) if move == "wave" else (0.18, 0.42)),
            feet=((-0.12, 0), (0.12 + 0.32 * effort, 0.5 * effort) if move == "kick" else (0.12, 0)),
            crouch=0.22 * effort * (move == "squat"),
        )
        return canvas

    return draw


def shell_game(start: int, *swaps: tuple[int, int]) -> Clip:
    """A ball is shown under one of three cups, and then pairs of cups change places."""

    def draw(time: float) -> Canvas:
        canvas = outdoors(WIDTH, HEIGHT, 0.3, "#cdb894", "#f3efe6")
        act, share = divmod(time * (len(swaps) + 1), 1)
        spots: list[Point] = [(50 + 78 * place, 140) for place in range(3)]
        if act == 0 and share < 0.7:
            canvas.disc(spots[start][0], 130, 10, "yellow")
            spots[start] = (spots[start][0], 100)
        elif 0 < act <= len(swaps):
            first, second = swaps[int(act) - 1]
            (left, y), (right, _), arc = spots[first], spots[second], 34 * math.sin(share * math.pi)
            spots[first] = (left + (right - left) * share, y - arc)
            spots[second] = (right + (left - right) * share, y + arc)
        for x, y in spots:
            canvas.polygon([(x - 22, y), (x - 14, y - 44), (x + 14, y - 44), (x + 22, y)], "red")
        return canvas

    return draw


def lamp(*lit: bool) -> Clip:
    def draw(time: float) -> Canvas:
        on = lit[_act(time, len(lit))]
        canvas = _room("#fff8d6" if on else "#555a66")
        if on:
            canvas.polygon([(100, 80), (156, 80), (195, 152), (61, 152)], "#ffec8a")
        canvas.line([(128, 80), (128, FLOOR), (108, FLOOR), (148, FLOOR)], "black", 4)
        canvas.polygon([(100, 80), (114, 40), (142, 40), (156, 80)], "yellow" if on else "grey")
        return canvas

    return draw


def letters(shown: str) -> Clip:
    def draw(time: float) -> Canvas:
        canvas = _room()
        canvas.box(88, 40, 168, 140, "white")
        canvas.text(128, 90, shown[_act(time, len(shown))], 64, bold=True)
        return canvas

    return draw


def dialogue(*lines: str) -> Clip:
    """Mia and Tom talk, with subtitles."""

    def draw(time: float) -> Canvas:
        canvas = outdoors(WIDTH, HEIGHT, 0.65, "#cdb894", "#f3efe6")
        for x, name, shirt in ((75, "Mia", "purple"), (181, "Tom", "orange")):
            person(canvas, x, 138, 100, shirt)
            canvas.text(x, 24, name, 14, bold=True)
        canvas.box(0, 146, WIDTH, HEIGHT, "black")
        canvas.paragraph(8, 150, lines[_act(time, len(lines))], 14, WIDTH - 16, "white")
        return canvas

    return draw


def _beach() -> Canvas:
    canvas = outdoors(WIDTH, HEIGHT, 0.45, "#2f8fd0")
    canvas.box(0, 130, WIDTH, HEIGHT, "#f0dca0")
    canvas.disc(215, 35, 18, "yellow")
    umbrella(canvas, 55, 175, 75, "red")
    return canvas


def _forest() -> Canvas:
    canvas = outdoors(WIDTH, HEIGHT, 0.6)
    for x in range(15, WIDTH, 45):
        tree(canvas, x, 135 + x % 20, 105)
    return canvas


def _street() -> Canvas:
    canvas = outdoors(WIDTH, HEIGHT, 0.6, "#70747a")
    for x in (45, 128, 211):
        house(canvas, x, 116, 65)
    car(canvas, 60, 160, 30, "blue")
    return canvas


def travelling(*places: str) -> Clip:
    def draw(time: float) -> Canvas:
        canvas = {"beach": _beach, "forest": _forest, "street": _street}[places[_act(time, len(places))]]()
        person(canvas, 110 + 110 * time, 186, 55, "purple")
        return canvas

    return draw


def corridor(left: str, right: str) -> Clip:
    """Seen by someone who walks up to a wall with two signs, where the corridor forks."""

    def draw(time: float) -> Canvas:
        canvas, reach = Canvas(WIDTH, HEIGHT, "#c9c4b8"), 50 + 65 * time
        top, bottom = 90 - reach * 0.6, 90 + reach * 0.6
        canvas.polygon([(0, HEIGHT), (128 - reach, bottom), (128 + reach, bottom), (WIDTH, HEIGHT)], "#8d7554")
        canvas.box(128 - reach, top, 128 + reach, bottom, "#f3efe6")
        for side, sign in ((-1, f"← {left}"), (1, f"{right} →")):
            canvas.box(
                128 + side * reach * 0.9 - reach * 0.1, top, 128 + side * reach * 0.9 + reach * 0.1, bottom, "#444"
            )
            canvas.text(128, 90 + side * reach * 0.16, sign, round(reach / 12) * 2, bold=True)
        return canvas

    return draw
