"""The pages that the paper's authors drew, beside ours on the same rows.

`text` sends the stored prompt, `peap` is that prompt as we draw it, and `semi` is the authors' pages with their own
line of text. The shape of the rows is known from the authors' code alone: no real row was seen.
"""

import ast
import re
from typing import Any

from ...errors import UsageError
from ...renderers.blocks import Text
from ...scoring.names import Measure
from ..base import Context, Example, Part, Record, Task, Upstream, View
from ..multimodal import paper_release
from ..multimodal.pictures import picture

CITATION = """@article{lyu2025pixelworld,
  title={{PixelWorld}: Towards Perceiving Everything as Pixels},
  author={Lyu, Zhiheng and Ma, Xueguang and Chen, Wenhu},
  journal={arXiv preprint arXiv:2501.19339},
  year={2025}
}"""

# SlideVQA and Wiki-SS are not here, since `slidevqa` and `wiki_ss` are made of these same rows and pictures.
SPLITS = {
    "gsm8k": "GSM8KDataset",
    "arc": "ARCDataset",
    "mmlu_pro": "MMLUProDataset",
    "mbpp": "MBPPDataset",
    "mathverse": "MathverseDataset",
}
_ENTAILS, _TRUTH, _YES = ("Entailment", "Not Entailment"), ("False", "True"), ("No", "Yes")
# The words that a prompt offers, in the order of the class numbers that `Answer` holds.
LABELS: dict[str, tuple[tuple[str, ...], Measure]] = {
    "glue_cola": (("Unacceptable", "Acceptable"), "matthews"),
    "glue_sst2": (("Negative", "Positive"), "mean"),
    "glue_mrpc": (("Not Paraphrase", "Paraphrase"), "accuracy_f1"),
    "glue_qqp": (("Not Duplicate", "Duplicate"), "accuracy_f1"),
    "glue_mnli": (("Entailment", "Neutral", "Contradiction"), "mean"),
    "glue_qnli": (_ENTAILS, "mean"),
    "glue_rte": (_ENTAILS, "mean"),
    "glue_wnli": (_ENTAILS[::-1], "mean"),
    "superglue_boolq": (_TRUTH, "mean"),
    "superglue_cb": (("Entailment", "Contradiction", "Neutral"), "accuracy_macro_f1"),
    "superglue_copa": (("1", "2"), "mean"),
    "superglue_multirc": (_TRUTH, "accuracy_f1"),
    "superglue_rte": (_ENTAILS, "mean"),
    "superglue_wic": (_YES, "mean"),
    "superglue_wsc": (_YES, "mean"),
}
SUITES = {"glue": "GLUEDataset", "superglue": "SuperGLUEDataset"}
TABLES = {
    "tablebench_fact_checking": "FactChecking",
    "tablebench_numerical_reasoning": "NumericalReasoning",
    "tablebench_data_analysis": "DataAnalysis",
}


def convert(record: Record, context: Context) -> Example | None:
    if context.prompt != "direct":
        raise UsageError("the authors' pages show the prompt that they were drawn with. Leave out --prompt.")
    if record["Answer"] is None or not str(record["Answer"]).strip():
        return None
    prompt = record["Text_Prompt"]
    pages = [picture(cell, f"Images[{index}]") for index, cell in enumerate(record["Images"] or [None])]
    return Example(
        blocks=[Text(prompt)],
        views={"semi": View(record["Img_Prompt"], pages)},
        question=asked[1] if (asked := re.search(r"^Question: (.+)", prompt, re.MULTILINE)) else None,
        **_grading(context.subset, record["Answer"], prompt),
    )


def _grading(subset: str, stored: Any, prompt: str) -> dict[str, Any]:
    """Returns the fields of an example that say how it is graded."""
    answer = str(stored).strip()
    if subset in LABELS:
        labels, measure = LABELS[subset]
        if not answer.isdecimal() or int(answer) >= len(labels):
            raise ValueError(f"the answer {answer!r:.40} is not a class from 0 to {len(labels) - 1}")
        meta = {"positive": labels[1]} if measure in ("matthews", "accuracy_f1") else {}
        return {"answer": labels[int(answer)], "choices": labels, "metric": "label", "measure": measure, "meta": meta}
    if subset == "glue_stsb":
        return {"answer": f"{float(answer):.6g}", "metric": "similarity", "measure": "pearson_spearman"}
    if subset == "superglue_record":
        return {"answer": _listed(stored)[0], "answers": _listed(stored), "metric": "entity"}
    if subset == "mbpp":
        return {"answer": "\n".join(_listed(stored)), "metric": "python", "meta": {"tests": _listed(stored)}}
    if subset in TABLES:
        return {"answer": answer, "metric": "rouge_l"}
    if subset == "gsm8k":
        return {"answer": answer.replace(",", ""), "metric": "number"}
    options = dict(re.findall(r"^([A-J1-5])[.:] ?(.*)", prompt.partition("Choices:")[2], re.MULTILINE))
    if answer.isdecimal() and answer in options:  # some of ARC's rows number their choices
        return {"answer": answer, "choices": list(options), "metric": "label"}
    if re.fullmatch(r"\(?[A-J]\)?", answer):
        return {"answer": answer.strip("()"), "choices": list(options.values()), "metric": "choice"}
    return {"answer": answer, "metric": "math"}


def _listed(stored: Any) -> list[str]:
    """Returns the texts of a list, whether the column holds it as one, spells it, or gives each a line."""
    if isinstance(stored, str):
        stored = ast.literal_eval(stored) if re.match(r"""\[["']""", stored) else stored.splitlines()
    return [str(item) for item in stored]


def _part(subset: str, split: str, only: str | None = None) -> Part:
    return Part(
        files=[f"data/{split}-*.parquet"],
        subset=subset,
        source_split=split,
        columns=["Text_Prompt", "Img_Prompt", "Images", "Answer"],
        where={"Subset": only} if only else {},
    )


TASK = Task(
    name="original",
    title="The paper's own pages",
    upstream=Upstream(
        repo=paper_release.REPO, revision=paper_release.REVISION, citation=CITATION, redistributable=False
    ),
    parts=[
        *(_part(subset, split) for subset, split in SPLITS.items()),
        *(
            _part(subset, SUITES[subset.partition("_")[0]], subset.partition("_")[2])
            for subset in sorted([*LABELS, "glue_stsb", "superglue_record"])
        ),
        *(_part(subset, "TableBenchDataset", only) for subset, only in TABLES.items()),
    ],
    convert=convert,
    modalities=("text", "peap", "semi"),
    average="subsets",
    notes="`semi` holds the authors' pages and `peap` ours, of the same stored prompts. Replies are graded by our "
    "scorer. MultiRC is scored by candidate, TableBench by ROUGE-L, and its charts are left out. It was written from "
    "the authors' code, and no real row was seen.",
    shard_rows=200,
    row_bytes=1_000_000,
)
