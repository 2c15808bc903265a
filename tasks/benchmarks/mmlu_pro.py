"""MMLU-Pro: questions from 14 fields, with up to ten options."""

import re

from ...renderers.blocks import Text
from .. import prompts
from ..base import Context, Example, Part, Record, Task, Upstream

CITATION = """@inproceedings{wang2024mmlupro,
  title={{MMLU-Pro}: A More Robust and Challenging Multi-Task Language Understanding Benchmark},
  author={Wang, Yubo and Ma, Xueguang and Zhang, Ge and others},
  booktitle={Advances in Neural Information Processing Systems},
  year={2024}
}"""

CATEGORIES = {
    "biology": 717,
    "business": 789,
    "chemistry": 1132,
    "computer science": 410,
    "economics": 844,
    "engineering": 969,
    "health": 818,
    "history": 381,
    "law": 1101,
    "math": 1351,
    "other": 924,
    "philosophy": 499,
    "physics": 1299,
    "psychology": 798,
}


def convert(record: Record, context: Context) -> Example:
    choices = [option.strip() for option in record["options"]]
    # The letter is what upstream's harness scores; `answer_index` disagrees with it in question 3983.
    answer = record["answer"]
    while choices[-1] == "N/A" and prompts.letter(len(choices) - 1) != answer:  # padding
        choices.pop()
    if answer not in map(prompts.letter, range(len(choices))):
        raise ValueError(f"the answer {answer!r} is not the letter of one of the {len(choices)} options")
    question = record["question"].strip()
    return Example(
        blocks=[Text(prompts.multiple_choice(question, choices, context.prompt))],
        answer=answer,
        target=prompts.reply(answer, _reasoning(record["cot_content"]) if context.prompt == "cot" else ""),
        choices=choices,
        metric="choice",
        source_id=str(record["question_id"]),
        question=question,
    )


def _reasoning(solution: str | None) -> str:
    """A worked solution without upstream's lead-in and its own form of answer. Only validation rows have one."""
    return re.sub(r"\AA: Let's think step by step\.|The answer is \([A-J]\)\.\s*\Z", "", solution or "").strip()


TASK = Task(
    name="mmlu_pro",
    title="MMLU-Pro",
    upstream=Upstream(
        repo="TIGER-Lab/MMLU-Pro", revision="b189ec765aa7ed75c8acfea42df31fdae71f97be", licence="MIT", citation=CITATION
    ),
    parts=[
        Part(
            files=[f"data/{source_split}-*.parquet"],
            subset=category.replace(" ", "_"),
            split=split,
            source_split=source_split,
            columns=["question_id", "question", "options", "answer", "cot_content"],
            where={"category": category},
            expected=rows,
        )
        for category, test_rows in CATEGORIES.items()
        for split, source_split, rows in (("test", "test", test_rows), ("train", "validation", 5))
    ],
    convert=convert,
    prompt_length=720,
    default_prompt="cot",
    notes="Every question weighs the same, as in MMLU-Pro; the paper's code averages the 14 categories. `train` "
    "is upstream's validation split: five worked examples a category, for few-shot prompts.",
)
