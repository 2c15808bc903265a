"""XQuAD: the same questions about Wikipedia passages in 12 languages, each answered by a span of its passage."""

from ...renderers.blocks import Text
from .. import prompts
from ..base import Context, Example, Part, Record, Task, Upstream

CITATION = """@inproceedings{artetxe2020xquad,
  title={On the Cross-lingual Transferability of Monolingual Representations},
  author={Artetxe, Mikel and Ruder, Sebastian and Yogatama, Dani},
  booktitle={Proceedings of the 58th Annual Meeting of the Association for Computational Linguistics},
  year={2020}
}"""

LANGUAGES = ("ar", "de", "el", "en", "es", "hi", "ro", "ru", "th", "tr", "vi", "zh")


def convert(record: Record, context: Context) -> Example:
    # Some passages start with the byte-order mark of the file that they were translated in.
    passage, question = Text(record["context"].lstrip("\ufeff").strip()), record["question"].strip()
    answers = [answer.strip() for answer in record["answers"]["text"]]
    closing = prompts.closing("a short phrase from the passage", context.prompt)
    return Example(
        blocks=[passage, Text(f"Question: {question}\n{closing}")],
        context=[passage],
        answer=answers[0],
        answers=answers,
        metric="span",
        meta={"language": "zh-Hans" if context.subset == "zh" else context.subset},
        source_id=record["id"],
        question=question,
    )


TASK = Task(
    name="xquad",
    title="XQuAD",
    upstream=Upstream(
        repo="google/xquad",
        revision="51adfef1c1287aab1d2d91b5bead9bcfb9c68583",
        licence="CC BY-SA 4.0",
        citation=CITATION,
    ),
    parts=[
        Part(
            files=[f"xquad.{language}/validation-*.parquet"],
            subset=language,
            source_split="validation",
            columns=["id", "context", "question", "answers"],
            expected=1190,
        )
        for language in LANGUAGES
    ],
    convert=convert,
    modalities=("text", "peap", "semi"),
    prompt_length=950,
    average="subsets",
    notes="`test` is upstream's only split, validation. The instruction is in English in every language.",
)
