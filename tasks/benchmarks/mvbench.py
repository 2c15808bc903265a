"""MVBench: twenty kinds of multiple-choice question about short videos, each shown as 16 frames."""

from ...renderers.blocks import Picture, Text
from .. import prompts
from ..base import Context, Example, Part, Record, Task, Upstream
from ..multimodal import mvbench_files

CITATION = """@inproceedings{li2024mvbench,
  title={MVBench: A Comprehensive Multi-modal Video Understanding Benchmark},
  author={Li, Kunchang and Wang, Yali and He, Yinan and others},
  booktitle={CVPR},
  year={2024}
}"""

WITHDRAWN = {"fine_grained_pose": "upstream withdrew its NTU RGB+D videos over their licence"}


def convert(record: Record, context: Context) -> Example:
    if "damage" in record:
        raise record["damage"]
    frames, choices = record["frames"], [str(candidate).strip() for candidate in record["candidates"]]
    right = [prompts.letter(index) for index, choice in enumerate(choices) if choice == str(record["answer"]).strip()]
    if not right:
        raise ValueError(f"the answer {record['answer']!r} is none of the candidates")
    question = f"The first {len(frames)} images are frames of one video, in order.\n{record['question'].strip()}"
    return Example(
        blocks=[*map(Picture, frames), Text(prompts.multiple_choice(question, choices, context.prompt))],
        answer=right[0],
        answers=right,
        choices=choices,
        metric="choice",
        question=record["question"].strip(),
        meta={"recipe": True, "video": True, "frames": len(frames), "file": record["video"]},
    )


TASK = Task(
    name="mvbench",
    title="MVBench",
    upstream=Upstream(
        repo="OpenGVLab/MVBench",
        revision="a776e554280b99b70f00cc3eacd69a65e0727efc",
        licence="MIT (questions); the videos are their owners', for research only",
        citation=CITATION,
        redistributable=False,
    ),
    parts=[
        Part(
            files=[f"json/{subset}.json"],
            subset=subset,
            source_split="train",
            columns=["video", "question", "candidates", "answer"],
            expected=200,
            optional=subset in WITHDRAWN,
            withdrawn=WITHDRAWN.get(subset, ""),
        )
        for subset in mvbench_files.FOLDERS
    ],
    convert=convert,
    modalities=("semi", "peap"),
    average="subsets",
    reader=mvbench_files.FrameReader(),
    record_files=mvbench_files.video_files,
    extras={"av": "video"},
    notes="A video is the middle frames of 16 equal segments. `fine_grained_pose` is built only when named, since "
    "upstream withdrew its NTU videos. `semi` is the usual setting; `peap` draws the question too.",
    shard_rows=50,
    row_bytes=1_200_000,
)
