"""CRUXEval: what a short Python function returns for an input, and which input gives an output."""

from ...renderers.blocks import Code, Text
from .. import prompts
from ..base import Context, Example, Part, Record, Task, Upstream

CITATION = """@inproceedings{gu2024cruxeval,
  title={{CRUXEval}: A Benchmark for Code Reasoning, Understanding and Execution},
  author={Gu, Alex and Rozi{\\`e}re, Baptiste and Leather, Hugh and others},
  booktitle={International Conference on Machine Learning},
  year={2024}
}"""

# What each subset asks for, and the form of its answer.
REQUESTS = {
    "output": ("Find the value of ?? that makes this assertion about the function hold:", "a Python literal"),
    "input": ("Find arguments for ?? that make this assertion about the function hold:", "the whole call of f"),
}


def convert(record: Record, context: Context) -> Example:
    code, arguments, output = Code(record["code"].strip("\n")), record["input"], record["output"]
    request, form = REQUESTS[context.subset]
    asks_output = context.subset == "output"
    assertion = f"assert f({arguments}) == ??" if asks_output else f"assert f(??) == {output}"
    # The call, and not its arguments alone, since a few functions take none.
    answer = output if asks_output else f"f({arguments})"
    return Example(
        blocks=[code, Text(request), Code(assertion), Text(prompts.closing(form, context.prompt))],
        context=[code],
        answer=answer,
        metric="python_output" if asks_output else "python_input",
        meta={} if asks_output else {"code": record["code"], "output": output},
        source_id=record["id"],
        question=assertion,
    )


TASK = Task(
    name="cruxeval",
    title="CRUXEval",
    upstream=Upstream(
        repo="cruxeval-org/cruxeval",
        revision="b96af0450242eb4da433032b90998f25588a5d0f",
        licence="MIT",
        citation=CITATION,
    ),
    parts=[
        Part(files=["test.jsonl"], subset=subset, columns=["id", "code", "input", "output"], expected=800)
        for subset in REQUESTS
    ],
    convert=convert,
    modalities=("text", "peap", "semi"),
    average="subsets",
    notes="The prompt is our own and shows no examples, where upstream's shows two. Any input that gives the output "
    "is right, so scoring `input` runs code.",
)
