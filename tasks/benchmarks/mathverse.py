"""MathVerse: each problem's Text Only version, paired with the picture of its Vision Only version."""

import re

from ...renderers.blocks import Text
from .. import prompts
from ..base import Context, Example, Part, Record, Task, Upstream, View
from ..multimodal.join import JoinReader
from ..multimodal.pictures import picture

CITATION = """@inproceedings{zhang2024mathverse,
  title={MathVerse: Does Your Multi-modal LLM Truly See the Diagrams in Visual Math Problems?},
  author={Zhang, Renrui and Jiang, Dongzhi and Zhang, Yichi and others},
  booktitle={ECCV},
  year={2024}
}"""

QUERIES = {"direct": "query_wo", "cot": "query_cot"}
_CHOICES = re.compile("^Choices?:", re.M)
_SHARED = ["problem_index", "answer", *QUERIES.values()]

READER = JoinReader(
    left=Part(files=["testmini_text_only.parquet"], columns=[*_SHARED, "question", "question_type", "metadata"]),
    right=Part(files=["testmini.parquet"], columns=[*_SHARED, "image"], where={"problem_version": "Vision Only"}),
    key="problem_index",
)


def read_choices(question: str) -> list[str]:
    """The options that end a question, as `A:…` or `A.…` lines."""
    *_, listed = _CHOICES.split(question)
    _, *pieces = re.split(r"^ *([A-Z])[:.]", listed, flags=re.M)
    letters, choices = pieces[::2], [choice.strip() for choice in pieces[1::2]]
    if len(letters) < 2 or letters != [prompts.letter(index) for index in range(len(letters))]:
        raise ValueError("the question does not end in options lettered from A")
    return choices


def gold_letters(gold: str, choices: list[str]) -> str:
    """Upstream writes `B`, `(B)`, one letter on each line where two are asked for, or the option's text."""
    letters = [prompts.letter(index) for index in range(len(choices))]
    named = [word.strip("()") for word in gold.replace(",", " ").split()]
    if named and set(named) <= set(letters):
        return ", ".join(sorted(named))
    if gold in choices:
        return letters[choices.index(gold)]
    raise ValueError(f"the answer {gold!r} is none of the options")


def convert(record: Record, context: Context) -> Example:
    vision, query, gold = record["partner"], QUERIES[context.prompt], record["answer"].strip()
    choices = read_choices(record["question"]) if record["question_type"] == "multi-choice" else []
    meta = {name: record["metadata"][name] for name in ("subject", "subfield")} | {"source_answer": record["answer"]}
    if vision["answer"].strip() != gold:
        meta["vision_answer"] = vision["answer"]
    return Example(
        blocks=[Text(record[query])],
        views={"peap": View(vision[query], [picture(vision["image"])])},
        answer=gold_letters(gold, choices) if choices else gold,
        choices=choices,
        metric="math",
        meta=meta,
        source_id=record["problem_index"],
        question=_CHOICES.split(record["question"])[0].strip(),
    )


TASK = Task(
    name="mathverse",
    title="MathVerse",
    upstream=Upstream(
        repo="AI4Math/MathVerse", revision="3bc86196678bad115a923d2851c6821dbe235939", licence="MIT", citation=CITATION
    ),
    parts=[READER.part(source_split="testmini", expected=788)],
    convert=convert,
    default_prompt="cot",
    reader=READER,
    instruction_pattern=r"\A.+",
    notes="`peap` is upstream's Vision Only picture, not a drawing of `text`, and the two can disagree (problem 474). "
    "Scoring is by rule, where the benchmark uses a judging model. The paper's scorer counts any unreadable reply as "
    "right on 369 problems, so its numbers cannot be reproduced.",
    shard_rows=400,
    row_bytes=60_000,
)
