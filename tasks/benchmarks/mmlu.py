"""MMLU: questions with four options, from 57 subjects."""

from dataclasses import replace

from ...renderers.blocks import Text
from .. import prompts
from ..base import Context, Example, Part, Record, Task, Upstream

CITATION = """@inproceedings{hendrycks2021mmlu,
  title={Measuring Massive Multitask Language Understanding},
  author={Hendrycks, Dan and Burns, Collin and Basart, Steven and others},
  booktitle={International Conference on Learning Representations},
  year={2021}
}"""

SUBJECTS = {
    "abstract_algebra": 100,
    "anatomy": 135,
    "astronomy": 152,
    "business_ethics": 100,
    "clinical_knowledge": 265,
    "college_biology": 144,
    "college_chemistry": 100,
    "college_computer_science": 100,
    "college_mathematics": 100,
    "college_medicine": 173,
    "college_physics": 102,
    "computer_security": 100,
    "conceptual_physics": 235,
    "econometrics": 114,
    "electrical_engineering": 145,
    "elementary_mathematics": 378,
    "formal_logic": 126,
    "global_facts": 100,
    "high_school_biology": 310,
    "high_school_chemistry": 203,
    "high_school_computer_science": 100,
    "high_school_european_history": 165,
    "high_school_geography": 198,
    "high_school_government_and_politics": 193,
    "high_school_macroeconomics": 390,
    "high_school_mathematics": 270,
    "high_school_microeconomics": 238,
    "high_school_physics": 151,
    "high_school_psychology": 545,
    "high_school_statistics": 216,
    "high_school_us_history": 204,
    "high_school_world_history": 237,
    "human_aging": 223,
    "human_sexuality": 131,
    "international_law": 121,
    "jurisprudence": 108,
    "logical_fallacies": 163,
    "machine_learning": 112,
    "management": 103,
    "marketing": 234,
    "medical_genetics": 100,
    "miscellaneous": 783,
    "moral_disputes": 346,
    "moral_scenarios": 895,
    "nutrition": 306,
    "philosophy": 311,
    "prehistory": 324,
    "professional_accounting": 282,
    "professional_law": 1534,
    "professional_medicine": 272,
    "professional_psychology": 612,
    "public_relations": 110,
    "security_studies": 245,
    "sociology": 201,
    "us_foreign_policy": 100,
    "virology": 166,
    "world_religions": 171,
}
# Upstream's five examples of these subjects repeat test questions of MMLU or MATH-500, which a build leaves out.
# So that five shots remain, their validation rows are added.
VALIDATION_ROWS = {
    "clinical_knowledge": 29,
    "college_medicine": 22,
    "high_school_computer_science": 9,
    "high_school_mathematics": 29,
}


def convert(record: Record, context: Context) -> Example:
    question, choices = record["question"].strip(), [choice.strip() for choice in record["choices"]]
    if record["answer"] not in range(len(choices)):
        raise ValueError(f"the answer {record['answer']!r} is not the place of one of the {len(choices)} options")
    heading = f"This question is about {context.subset.replace('_', ' ')}."
    return Example(
        blocks=[Text(prompts.multiple_choice(f"{heading}\n{question}", choices, context.prompt))],
        answer=prompts.letter(record["answer"]),
        choices=choices,
        metric="choice",
        question=question,
    )


def _parts(subject: str) -> list[Part]:
    test = Part(
        files=["all/test-*.parquet"],
        subset=subject,
        columns=["question", "choices", "answer"],
        where={"subject": subject},
        expected=SUBJECTS[subject],
    )
    splits = ["dev", "validation"] if subject in VALIDATION_ROWS else ["dev"]
    files, rows = [f"all/{split}-*.parquet" for split in splits], 5 + VALIDATION_ROWS.get(subject, 0)
    return [test, replace(test, files=files, split="train", source_split="+".join(splits), expected=rows)]


TASK = Task(
    name="mmlu",
    title="MMLU",
    upstream=Upstream(
        repo="cais/mmlu", revision="c30699e8356da336a370243923dbaf21066bb9fe", licence="MIT", citation=CITATION
    ),
    parts=[part for subject in SUBJECTS for part in _parts(subject)],
    convert=convert,
    prompt_length=560,
    notes="Every question weighs the same. `train` is upstream's dev split: the five examples a subject of the usual "
    "few-shot prompt. Four subjects, whose examples repeat test questions, have their validation rows too.",
)
