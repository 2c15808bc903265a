"""Counting questions about drawn scenes, in TallyQA's schema: one row for each picture."""

from ...base import Record
from . import SampleFiles
from .art import things
from .art.canvas import Canvas
from .pictures import cell


def _street() -> Canvas:
    canvas = things.outdoors(640, 400, 0.45)
    canvas.box(0, 260, 640, 400, "#70747a")
    for x, door in ((90, "red"), (245, "blue"), (400, "red"), (555, "red")):
        things.house(canvas, x, 230, 115, door)
    for x, y, colour in ((90, 320, "red"), (300, 320, "blue"), (520, 320, "red"), (200, 385, "yellow")):
        things.car(canvas, x, y, 46, colour)
    return canvas


def _park() -> Canvas:
    canvas = things.outdoors(640, 400, 0.5)
    for x in (70, 320, 570):
        things.tree(canvas, x, 215, 140)
    people = [("blue", "red"), ("orange", ""), ("blue", "yellow"), ("purple", "red"), ("blue", "")]
    for place, (shirt, balloon) in enumerate(people):
        x = 75 + 120 * place
        things.person(canvas, x, 380, 120, shirt, hands=((-0.18, 0.42), (0.3, 0.6)))
        if balloon:
            things.balloon(canvas, x + 36, 308, 85, balloon)
    return canvas


def _question(question: str, answer: int, *, simple: bool = False) -> Record:
    return {"question": question, "answer": str(answer), "is_simple": simple, "data_source": "sample"}


def files() -> SampleFiles:
    street = [
        _question("How many cars are there?", 4, simple=True),
        _question("How many houses have a red door?", 3),
        _question("How many of the cars are green?", 0),
    ]
    park = [
        _question("How many people in blue shirts are holding a balloon?", 2),
        _question("How many trees are there?", 3, simple=True),
        _question("How many people are to the right of the person in orange?", 3),
    ]
    rows = [{"image": cell(_street().jpeg()), "qa": street}, {"image": cell(_park().jpeg()), "qa": park}]
    return {"data/test-00000-of-00001.parquet": rows}
