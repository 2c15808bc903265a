"""MBPP: short Python problems, each with assertions that a solution must pass."""

from ...renderers.blocks import Code, Text
from ..base import Context, Example, Part, Record, Task, Upstream

CITATION = """@article{austin2021mbpp,
  title={Program Synthesis with Large Language Models},
  author={Austin, Jacob and Odena, Augustus and Nye, Maxwell and others},
  journal={arXiv preprint arXiv:2108.07732},
  year={2021}
}"""

ROWS = {"full": {"test": 500, "train": 374}, "sanitized": {"test": 257, "train": 120}}
# The two configs name the description and the tests' preparation differently.
COLUMNS = {"full": ("text", "test_setup_code"), "sanitized": ("prompt", "test_imports")}

CLOSINGS = {
    "direct": "Reply with only the code, in this form:\nAnswer: <a fenced Python block>",
    "cot": "Think step by step, then end with the whole code in this form:\nAnswer: <a fenced Python block>",
}


def convert(record: Record, context: Context) -> Example:
    description = record[COLUMNS[context.subset][0]].strip()
    imports = list(record.get("test_imports") or ())
    setup = _unix_lines(record.get("test_setup_code") or "")
    tests = [_unix_lines(test) for test in record["test_list"]]
    if not tests:
        raise ValueError("it has no tests")
    code = _unix_lines(record["code"])
    return Example(
        blocks=[
            Text(f"{description}\nYour Python code must pass these tests:"),
            Code("\n".join(filter(None, [*imports, setup, *tests]))),
            Text(CLOSINGS[context.prompt]),
        ],
        answer=code,
        target=f"Answer:\n```python\n{code}\n```",
        metric="python",
        meta={"imports": imports, "setup": setup, "tests": tests},
        source_id=str(record["task_id"]),
        question=description,
    )


def _unix_lines(code: str) -> str:
    return code.replace("\r\n", "\n").replace("\r", "\n").strip("\n").rstrip()


TASK = Task(
    name="mbpp",
    title="MBPP",
    upstream=Upstream(
        repo="google-research-datasets/mbpp",
        revision="4bb6404fdc6cacfda99d4ac4205087b89d32030c",
        licence="CC BY 4.0",
        citation=CITATION,
    ),
    parts=[
        Part(
            files=[f"{subset}/{split}-*.parquet"],
            subset=subset,
            split=split,
            source_split=split,
            columns=["task_id", "code", "test_list", *COLUMNS[subset]],
            expected=rows,
        )
        for subset, splits in ROWS.items()
        for split, rows in splits.items()
    ],
    convert=convert,
    prompt_length=480,
    default_prompt="cot",
    average="subsets",
    notes="The tests' imports and setup code are shown and run; the paper's code runs neither.",
)
