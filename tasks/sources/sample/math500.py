"""Short problems in MATH-500's schema."""

from . import SampleFiles

# The subject, the problem, the working that leads to the answer, and the answer.
PROBLEMS = [
    ("Algebra", "If $3x + 1 = 3$, what is $x$?", "Subtracting 1 and dividing by 3 gives", r"\frac{2}{3}"),
    ("Geometry", "How long is the diagonal of a square of side $5$?", r"It is $\sqrt{50}$, which is", r"5\sqrt{2}"),
    ("Precalculus", "Reflect the point $(2, 7)$ in the $x$-axis.", "Only the sign of $y$ changes:", "(2, -7)"),
]


def files() -> SampleFiles:
    return {
        "test.jsonl": [
            {
                "problem": problem,
                "solution": rf"{working} $\boxed{{{answer}}}$.",
                "answer": answer,
                "subject": subject,
                "level": 1,
                "unique_id": f"test/{subject.lower()}/{number}.json",
            }
            for number, (subject, problem, working, answer) in enumerate(PROBLEMS)
        ]
    }
