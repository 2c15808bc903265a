"""Questions about small things in large drawn scenes, in V* Bench's schema."""

from ... import prompts
from . import SampleFiles
from .art import things
from .art.canvas import Canvas
from .pictures import cell

SIDES = ["left", "right"]

# The scene, the category, the question, its options and its answer.
QUESTIONS = [
    (0, "direct_attributes", "What is the colour of the flag?", ["blue", "red", "yellow", "purple"], "B"),
    (0, "direct_attributes", "What is the colour of the balloon?", ["orange", "green", "red", "purple"], "D"),
    (1, "direct_attributes", "What is the colour of the car?", ["yellow", "blue", "red", "grey"], "A"),
    (0, "relative_position", "Is the flag on the left or the right side of the car?", SIDES, "B"),
    (1, "relative_position", "Is the balloon on the left or the right side of the umbrella?", SIDES, "A"),
    (1, "relative_position", "Is the car on the left or the right side of the umbrella?", SIDES, "B"),
]


def _village(shift: int) -> Canvas:
    canvas = things.outdoors(1800, 1200, 0.3)
    canvas.box(0, 760, 1800, 830, "#70747a")
    for row, y in enumerate((440, 680, 1040)):
        for place, x in enumerate(range(110, 1800, 225)):
            draw = things.house if (place + row + shift) % 3 else things.tree
            draw(canvas, x + (place * 37 + row * 53) % 40, y + (place * 29 + shift * 17) % 50, 95 + 20 * row)
    return canvas


def files() -> SampleFiles:
    first, second = _village(0), _village(1)
    things.flag(first, 1490, 1165, 36, "red")
    things.balloon(first, 470, 550, 44, "purple")
    things.car(first, 820, 810, 24, "blue")
    things.car(second, 1580, 815, 24, "yellow")
    things.umbrella(second, 1130, 550, 34, "blue")
    things.balloon(second, 260, 1170, 44, "red")
    scenes, rows = [first.jpeg(), second.jpeg()], []
    for number, (scene, category, question, choices, label) in enumerate(QUESTIONS):
        options = "\n".join(f"({prompts.letter(place)}) {choice}" for place, choice in enumerate(choices))
        text = f"{question}\n{options}\nAnswer with the letter of the right option alone."
        image = cell(scenes[scene])
        rows.append({"image": image, "text": text, "category": category, "question_id": str(number), "label": label})
    return {"data/test-00000-of-00001.parquet": rows}
