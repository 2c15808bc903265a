"""MMMU-Pro: the standard setting with ten options and its figures, paired with the vision setting's screenshot."""

import ast
import re

from ...renderers.blocks import Text
from .. import prompts
from ..base import Context, Example, Part, Record, Task, Upstream, View
from ..multimodal.join import JoinReader
from ..multimodal.pictures import picture

CITATION = """@article{yue2024mmmupro,
  title={MMMU-Pro: A More Robust Multi-discipline Multimodal Understanding Benchmark},
  author={Yue, Xiang and Zheng, Tianyu and Ni, Yuansheng and others},
  journal={arXiv preprint arXiv:2409.02813},
  year={2024}
}"""

FIGURES = [f"image_{number}" for number in range(1, 8)]
_SHARED = ["id", "options", "answer"]

READER = JoinReader(
    left=Part(files=["standard (10 options)/test-*.parquet"], columns=[*_SHARED, "question", "subject", *FIGURES]),
    right=Part(files=["vision/test-*.parquet"], columns=[*_SHARED, "image"]),
    key="id",
)


def read_options(stored: str) -> list[str]:
    """A Python list in a string. One row wraps it in a second list."""
    options = ast.literal_eval(stored)
    if len(options) == 1 and isinstance(options[0], list):
        options = options[0]
    return [str(option) for option in options]


def convert(record: Record, context: Context) -> Example:
    vision, meta = record["partner"], {"subject": record["subject"]}
    choices, answer = read_options(record["options"]), record["answer"]
    if vision["answer"] != answer:
        # One gold must serve both sides, and only the text side can be relettered.
        meta |= {"standard_answer": answer, "vision_answer": vision["answer"]}
        if (pictured := read_options(vision["options"])) != choices:
            choices, answer = pictured, vision["answer"]
    if answer not in [prompts.letter(index) for index in range(len(choices))]:
        raise ValueError(f"the answer {answer!r} is none of the {len(choices)} options")

    text = prompts.multiple_choice(record["question"].strip(), choices, context.prompt)
    # A figure that is not cited may belong to the explanation, and give the answer away.
    cited = sorted({int(number) for number in re.findall(r"<image (\d+)>", text)})
    figures = [picture(record.get(f"image_{number}"), f"image_{number}") for number in cited]
    if cited:
        lead = "The attached image is" if len(cited) == 1 else "The attached images are, in this order,"
        text = f"{lead} {', '.join(f'<image {number}>' for number in cited)}.\n{text}"
    instruction = (
        f"Answer the multiple-choice question in the image.\n{prompts.closing(prompts.LETTER, context.prompt)}"
    )
    return Example(
        blocks=[Text(text)],
        views={"text": View(text, figures), "peap": View(instruction, [picture(vision["image"])])},
        answer=answer,
        choices=choices,
        metric="choice",
        meta=meta,
        source_id=record["id"],
        question=record["question"].strip(),
        about=figures,
    )


TASK = Task(
    name="mmmu_pro",
    title="MMMU-Pro",
    upstream=Upstream(
        repo="MMMU/MMMU_Pro",
        revision="0d7426df4ccb3d8704a992fe6850abee7c262127",
        licence="Apache-2.0",
        citation=CITATION,
    ),
    parts=[READER.part(source_split="test", expected=1730)],
    convert=convert,
    reader=READER,
    notes="The paper quotes published scores and has no rows. `text` carries the question's figures; `peap` is "
    "upstream's screenshot or photo. A reply with no readable letter is wrong, where the official parser guesses.",
    shard_rows=200,
    row_bytes=1_270_000,  # the figures and the screenshot: upstream's 2.31 GB over its rows
)
