"""Questions with figures in MMMU-Pro's schema, and a screenshot of each."""

import re
from collections.abc import Sequence

from ... import prompts
from . import SampleFiles, parquet
from .art.canvas import Canvas
from .art.figures import bars, binary_tree, graph, series_circuit
from .pictures import IMAGE, cell

FIGURES = [f"image_{number}" for number in range(1, 8)]


def _questions() -> list[tuple[str, str, list[str], str, list[Canvas]]]:
    """Subject, question, options, answer and figures."""
    return [
        (
            "Electronics",
            "What current flows in the circuit of <image 1>?",
            [f"{amperes} A" for amperes in (0.5, 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6)],
            "E",
            [series_circuit(12, [2, 4])],
        ),
        (
            "Accounting",
            "<image 2> shows a firm's costs and <image 1> its revenue. Which quarter had the highest profit?",
            ["Q1", "Q2", "Q3", "Q4"],
            "B",
            [
                bars({"Q1": 50, "Q2": 70, "Q3": 80, "Q4": 60}, 300, 180, "green"),
                bars({"Q1": 40, "Q2": 45, "Q3": 65, "Q4": 55}, 300, 180, "red"),
            ],
        ),
        (
            "Computer_Science",
            "<image 1> Which key comes third in a post-order traversal of <image 1>?",
            ["1", "6", "8", "9", "12", "3", "14"],
            "F",
            [binary_tree([[8], [3, 12], [1, 6, 9, 14]])],
        ),
        (
            "Math",
            "Which graph is the derivative of the function in <image 1>?",
            ["<image 3>", "<image 4>", "<image 2>"],
            "C",
            [graph(curve, 154) for curve in (lambda x: x * x / 2 - 3, lambda x: x, lambda x: -x, lambda x: 2)],
        ),
    ]


def _screenshot(question: str, options: Sequence[str], figures: Sequence[Canvas]) -> bytes:
    def named(text: str) -> str:
        return re.sub(r"<image (\d)>", r"[Figure \1]", text)

    height = max(figure.height for figure in figures)
    canvas = Canvas(720, 130 + height + 22 * len(options), "#f4f6fa")
    canvas.paragraph(20, 16, named(question), 16, 680)
    for place, figure in enumerate(figures):
        x = 20 + place * (figure.width + 20)
        canvas.paste(figure, x, 68)
        canvas.text(x + figure.width / 2, 82 + height, f"Figure {place + 1}", 12)
    canvas.paragraph(20, 108 + height, named(prompts.options(options)), 16, 680)
    return canvas.png()


def files() -> SampleFiles:
    standard, vision = [], []
    for subject, question, options, answer, figures in _questions():
        shared = {"id": f"test_{subject}_1", "options": repr(options), "answer": answer, "subject": subject}
        cells = dict.fromkeys(FIGURES) | {name: cell(fig.png()) for name, fig in zip(FIGURES, figures, strict=False)}
        details = {"explanation": "?", "img_type": "['Diagrams']", "topic_difficulty": "Easy"}
        standard.append({**shared, "question": question, **details, **cells})
        vision.append({**shared, "image": cell(_screenshot(question, options, figures))})
    return {
        "standard (10 options)/test-00000-of-00001.parquet": parquet(standard, dict.fromkeys(FIGURES, IMAGE)),
        "vision/test-00000-of-00001.parquet": vision,
    }
