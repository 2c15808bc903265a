"""MGSM: 250 of GSM8K's word problems, in English and translated into ten languages."""

from ...renderers.blocks import Text
from ..base import Context, Example, Part, Record, Task, Upstream
from .gsm8k import CLOSINGS

CITATION = """@inproceedings{shi2023mgsm,
  title={Language Models are Multilingual Chain-of-Thought Reasoners},
  author={Shi, Freda and Suzgun, Mirac and Freitag, Markus and others},
  booktitle={International Conference on Learning Representations},
  year={2023}
}"""

LANGUAGES = ("bn", "de", "en", "es", "fr", "ja", "ru", "sw", "te", "th", "zh")


def convert(record: Record, context: Context) -> Example:
    question = record["question"].strip()
    return Example(
        blocks=[Text(f"{question}\n{CLOSINGS[context.prompt]}")],
        answer=record["answer"].strip().replace(",", ""),  # every language's file has English thousands commas
        metric="number",
        meta={"language": "zh-Hans" if context.subset == "zh" else context.subset},
        question=question,
    )


TASK = Task(
    name="mgsm",
    title="MGSM",
    upstream=Upstream(
        repo="juletxara/mgsm",
        revision="f52417ca77bd71e9888ddc29f92587660725d2b4",
        licence="CC BY 4.0 (the Hub's copy says CC BY-SA 4.0)",
        citation=CITATION,
    ),
    parts=[
        Part(files=[f"mgsm_{language}.tsv"], header=["question", "answer"], subset=language, expected=250)
        for language in LANGUAGES
    ],
    convert=convert,
    default_prompt="cot",
    average="subsets",
    notes="The instruction is in English in every language. A reply's number is read as its row's language writes it.",
)
