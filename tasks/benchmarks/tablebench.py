"""TableBench: questions about tables, with the benchmark's own instructions."""

import hashlib
import json
import re

from ...renderers.blocks import Table, Text
from ..base import Context, Example, Part, PromptKind, Record, Task, Upstream, View

CITATION = """@inproceedings{wu2025tablebench,
  title={{TableBench}: A Comprehensive and Complex Benchmark for Table Question Answering},
  author={Wu, Xianjie and Yang, Jian and Chai, Linzheng and others},
  booktitle={Proceedings of the AAAI Conference on Artificial Intelligence},
  year={2025}
}"""

SUBSETS = {
    "fact_checking": ("FactChecking", 96),
    "numerical_reasoning": ("NumericalReasoning", 397),
    "data_analysis": ("DataAnalysis", 343),
    "visualization": ("Visualization", 50),
}

# Upstream's direct and chain-of-thought files differ in this one sentence, so one file serves both prompts.
MANNER: dict[PromptKind, str] = {
    "direct": "Give the final answer to the question directly without any explanation.",
    "cot": "Let's think step by step and then give the final answer to the question.",
}
# The table follows this on one line. We show a grid instead, so the words about JSON go with it.
TABLE_LEAD_IN = "Read the table below in JSON format:\n[TABLE]"

# Upstream has no reference programs. A chart's target draws the gold values, as a bar chart unless listed here.
PLOTS = {
    "hbar": "barh(range(len(values)), values)",
    "line": "plot(values)",
    "radar": "polar(range(len(values) + 1), [*values, values[0]])",
    "scatter": "scatter(range(len(values)), values)",
    "area": "fill_between(range(len(values)), values)",
    "pie": "pie(values)",
}


def convert(record: Record, context: Context) -> Example:
    # The release of August 2024 stores the table as a JSON string.
    source = json.loads(record["table"]) if isinstance(record["table"], str) else record["table"]
    table = Table(source["columns"], source["data"])
    before, after = _around_table(record["instruction"], context.prompt)
    question, answer = record["question"].strip(), record["answer"].strip()
    chart = context.subset == "visualization"
    return Example(
        blocks=[Text(f"{before}Read the table below:"), table, Text(after)],
        views={"semi": View(f"{before}Read the table in the image.\n{after}", [table])},
        answer=answer,
        target=_chart_reply(answer, record["chart_type"]) if chart else f"Final Answer: {answer}",
        metric="chart" if chart else "tablebench",
        meta={
            "qsubtype": record["qsubtype"],
            **({"table": source, "chart_type": record["chart_type"]} if chart else {}),
        },
        source_id=record["id"],
        # Upstream gives one id to two rows.
        key=f"{record['id']}-{hashlib.sha256((record['qsubtype'] + question).encode()).hexdigest()[:4]}",
        question=question,
    )


def _around_table(instruction: str, prompt: PromptKind) -> tuple[str, str]:
    before, lead_in, rest = instruction.partition(TABLE_LEAD_IN)
    after = rest.lstrip().partition("\n")[2].strip()
    if not lead_in or not after:
        raise ValueError(f"the instruction does not hold {TABLE_LEAD_IN!r}, the table and then the question")
    if prompt != "direct" and MANNER["direct"] not in before:
        raise ValueError(f"the instruction lacks the sentence {MANNER['direct']!r}")
    return before.replace(MANNER["direct"], MANNER[prompt]), after


def _chart_reply(gold: str, chart_type: str) -> str:
    # One gold holds amounts as strings, such as '$9,589'.
    unquoted = re.sub(r"'[^']*'", lambda amount: amount[0].replace(",", ""), gold)
    numbers = re.findall(r"-?\d+\.?\d*(?:[eE][-+]?\d+)?|\bnan\b", unquoted)
    values = ", ".join(numbers).replace("nan", "float('nan')")
    plot = PLOTS.get(chart_type, "bar(range(len(values)), values)")
    imports = "import pandas as pd\nimport matplotlib.pyplot as plt\ndf = pd.read_csv('table.csv')"
    return f"```python\n{imports}\nvalues = [{values}]\nplt.{plot}\nplt.show()\n```"


TASK = Task(
    name="tablebench",
    title="TableBench",
    upstream=Upstream(
        repo="Multilingual-Multimodal-NLP/TableBench",
        revision="a23c244f9ccae1ea238d614fe7620984707e411a",
        licence="Apache-2.0",
        citation=CITATION,
    ),
    parts=[
        Part(
            files=["TableBench_DP.jsonl"],
            subset=subset,
            source_split="Instruct_test",
            columns=["id", "qsubtype", "table", "question", "answer", "instruction"],
            where={"qtype": qtype},
            expected=rows,
        )
        for subset, (qtype, rows) in SUBSETS.items()
    ],
    convert=convert,
    version=2,
    prompt_length=2300,
    modalities=("text", "peap", "semi"),
    instruction_pattern=r"(?s)\A.*?(?=\nRead the table)",
    shard_rows=200,
    notes="The corrected release of April 2025; the paper used that of August 2024. The score is that of "
    "TableBench's leaderboard since April 2025, with the paper's ROUGE-L beside it. The instructions are upstream's, "
    "with the table as a grid (Markdown in `text`) instead of JSON. Every question weighs the same, and charts are "
    "checked by their type, as in TableBench; the paper's code averages the subsets and reads only bar heights. "
    "Upstream has no reference programs, so a chart's `target` only plots the gold values.",
)
