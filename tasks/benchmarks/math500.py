"""MATH-500: competition problems in LaTeX, each with a worked solution and a short result."""

from ...renderers.blocks import Text
from .. import prompts
from ..base import Context, Example, Part, Record, Task, Upstream

CITATION = """@inproceedings{hendrycks2021math,
  title={Measuring Mathematical Problem Solving With the {MATH} Dataset},
  author={Hendrycks, Dan and Burns, Collin and Kadavath, Saurav and others},
  booktitle={NeurIPS Datasets and Benchmarks},
  year={2021}
}
@inproceedings{lightman2024verify,
  title={Let's Verify Step by Step},
  author={Lightman, Hunter and Kosaraju, Vineet and Burda, Yura and others},
  booktitle={International Conference on Learning Representations},
  year={2024}
}"""


def convert(record: Record, context: Context) -> Example:
    problem, answer = record["problem"].strip(), record["answer"].strip()
    return Example(
        blocks=[Text(f"{problem}\n{prompts.closing('a number or an expression', context.prompt)}")],
        answer=answer,
        target=prompts.reply(answer, record["solution"].strip() if context.prompt == "cot" else ""),
        metric="math",
        meta={"subject": record["subject"], "level": record["level"], "rounding": False},  # its golds are exact
        source_id=record["unique_id"],
        key=record["unique_id"].removeprefix("test/").removesuffix(".json").replace("/", "-"),
        question=problem,
    )


TASK = Task(
    name="math500",
    title="MATH-500",
    upstream=Upstream(
        repo="HuggingFaceH4/MATH-500",
        revision="6e4ed1a2a79af7d8630a6b768ec859cb5af4d3be",
        licence="MIT",
        citation=CITATION,
    ),
    parts=[
        Part(
            files=["test.jsonl"],
            columns=["unique_id", "problem", "solution", "answer", "subject", "level"],
            expected=500,
        )
    ],
    convert=convert,
    default_prompt="cot",
    notes="LaTeX and Asymptote figures are drawn as their source, so that the page says what the text says.",
)
