"""Geometry and function problems in MathVerse's schema, each as text alone and as a picture alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from ... import prompts
from ...base import Record
from . import SampleFiles
from .art.canvas import Canvas
from .art.figures import geometry, graph
from .pictures import cell


@dataclass(frozen=True)
class Problem:
    given: str  # what the diagram says, in words
    diagram: Canvas
    question: str
    answer: str
    subject: str
    subfield: str
    choices: Sequence[str] = ()


def _problems() -> list[Problem]:
    return [
        Problem(
            "In triangle ABC, angle A is 50° and angle B is 60°.",
            geometry(
                [[(60, 190), (260, 190), (178, 49), (60, 190)]],
                [(48, 200, "A"), (272, 200, "B"), (178, 34, "C"), (100, 176, "50°"), (228, 176, "60°")],
            ),
            "How large is angle C?",
            *("C", "Plane Geometry", "Angle"),
            choices=["50°", "60°", "70°", "80°"],
        ),
        Problem(
            "Triangle PQR has a right angle at Q, with PQ = 6 and QR = 8.",
            geometry(
                [[(60, 30), (60, 180), (260, 180), (60, 30)], [(60, 164), (76, 164), (76, 180)]],
                [(48, 24, "P"), (46, 192, "Q"), (274, 188, "R"), (44, 105, "6"), (160, 196, "8")],
            ),
            "Find the length of PR.",
            *("10", "Plane Geometry", "Length"),
        ),
        Problem(
            "A circle has centre O, and its radius is 3 cm.",
            geometry([[(160, 110), (250, 110)]], [(147, 110, "O"), (205, 96, "3 cm")], circle=(160, 110, 90)),
            "Find the area of the circle, to two decimal places.",
            *("Area $=28.27 \\mathrm{~cm}^{2}$", "Plane Geometry", "Area"),
        ),
        Problem(
            "A straight line passes through (0, -2) and (2, 2).",
            graph(lambda x: 2 * x - 2),
            "Which is the equation of the line?",
            *("(B)", "Functions", "Expression"),
            choices=["y = x - 2", "y = 2x - 2", "y = -2x + 2", "y = 2x + 2"],
        ),
    ]


def _row(index: int, problem: Problem, version: str, question: str, image: object) -> Record:
    form = "the letter of the right option" if problem.choices else "the final value"
    lead, asked = (
        ("Solve this problem.", f"\nQuestion: {question}") if question else ("Solve the pictured problem.", "")
    )
    return {
        "sample_index": str(5 * index if image else index),
        "problem_index": str(index),
        "problem_version": version,
        "question": question,
        "image": image,
        "answer": problem.answer,
        "question_type": "multi-choice" if problem.choices else "free-form",
        "metadata": {"split": "testmini", "source": "sample", "subject": problem.subject, "subfield": problem.subfield},
        "query_wo": f"{lead} Give {form}, and nothing else.{asked}",
        "query_cot": f"{lead} Think step by step, and end with {form}.{asked}",
        "question_for_eval": problem.question,
    }


def files() -> SampleFiles:
    text_only, pictured = [], []
    for index, problem in enumerate(_problems(), 1):
        options = "".join(f"\n{prompts.letter(place)}:{choice}" for place, choice in enumerate(problem.choices))
        asked = f"{problem.question}\nChoices:{options}" if options else problem.question
        page = Canvas(480, 400 if options else 290, mode="RGBA")
        page.paste(problem.diagram, 80, round(page.paragraph(16, 14, asked, 16, 450)) + 10)
        whole = f"{problem.given} {asked}"
        text_only.append(_row(index, problem, "Text Only", whole, ""))
        pictured.append(_row(index, problem, "Text Dominant", whole, cell(problem.diagram.png())))
        pictured.append(_row(index, problem, "Vision Only", "", cell(page.png())))
    return {"testmini_text_only.parquet": text_only, "testmini.parquet": pictured}
