"""HumanEval: Python functions to complete from a signature and a docstring, checked by hidden tests."""

from ...renderers.blocks import Code, Text
from ..base import Context, Example, Part, Record, Task, Upstream
from .mbpp import CLOSINGS

CITATION = """@article{chen2021humaneval,
  title={Evaluating Large Language Models Trained on Code},
  author={Chen, Mark and Tworek, Jerry and Jun, Heewoo and others},
  journal={arXiv preprint arXiv:2107.03374},
  year={2021}
}"""


def convert(record: Record, context: Context) -> Example:
    stub, name = record["prompt"], record["entry_point"]
    shown, code = Code(stub.strip("\n")), (stub + record["canonical_solution"]).strip("\n")
    return Example(
        blocks=[Text("Complete this Python function:"), shown, Text(CLOSINGS[context.prompt])],
        context=[shown],
        answer=code,
        target=f"Answer:\n```python\n{code}\n```",
        metric="python",
        meta={"stub": stub, "entry_point": name, "tests": [record["test"]]},
        source_id=record["task_id"],
        key=record["task_id"].removeprefix("HumanEval/"),
        question=stub,
        about=(),
    )


TASK = Task(
    name="humaneval",
    title="HumanEval",
    upstream=Upstream(
        repo="openai/openai_humaneval",
        revision="7dce6050a7d6d172f3cc5c32aa97f52fa1a2e544",
        licence="MIT",
        citation=CITATION,
    ),
    parts=[
        Part(
            files=["openai_humaneval/test-*.parquet"],
            columns=["task_id", "prompt", "canonical_solution", "test", "entry_point"],
            expected=164,
        )
    ],
    convert=convert,
    modalities=("text", "peap", "semi"),
    prompt_length=800,
    notes="The score is pass@1 of one greedy reply, which may hold the whole function or only its body.",
)
