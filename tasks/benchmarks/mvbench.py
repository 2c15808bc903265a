"""MVBench: twenty kinds of multiple-choice question about short videos, each shown as 16 frames."""

from collections.abc import Iterator
from pathlib import Path

from ...renderers.blocks import Picture, Text
from .. import prompts
from ..base import Context, DamagedError, Example, Files, Part, Record, Task, Upstream
from ..multimodal import video
from ..paths import stays_inside
from ..reading import FileReader

CITATION = """@inproceedings{li2024mvbench,
  title={MVBench: A Comprehensive Multi-modal Video Understanding Benchmark},
  author={Li, Kunchang and Wang, Yali and He, Yinan and others},
  booktitle={CVPR},
  year={2024}
}"""

WITHDRAWN = {"fine_grained_pose": "upstream withdrew its NTU RGB+D videos over their licence"}


# Each subset's folder on the `video` branch, whose clips are already cut to their bounds.
FOLDERS = {
    "action_sequence": "star/Charades_segment",
    "action_prediction": "star/Charades_segment",
    "action_antonym": "ssv2_video_mp4",
    "fine_grained_action": "Moments_in_Time_Raw/videos",
    "unexpected_action": "FunQA_test/test",
    "object_existence": "clevrer/video_validation",
    "object_interaction": "star/Charades_segment",
    "object_shuffle": "perception/videos",
    "moving_direction": "clevrer/video_validation",
    "action_localization": "sta/sta_video_segment",
    "scene_transition": "scene_qa/video",
    "action_count": "perception/videos",
    "moving_count": "clevrer/video_validation",
    "moving_attribute": "clevrer/video_validation",
    "state_change": "perception/videos",
    "fine_grained_pose": "nturgbd_convert",
    "character_order": "perception/videos",
    "egocentric_navigation": "vlnqa",
    "episodic_reasoning": "tvqa/video_fps3_hq_segment",
    "counterfactual_inference": "clevrer/video_validation",
}

# On `main` the videos are whole, and lie under video/ once unzipped. These folders have other names there.
_UNCUT = {
    "star/Charades_segment": "star/Charades_v1_480",
    "sta/sta_video_segment": "sta/sta_video",
    "tvqa/video_fps3_hq_segment": "tvqa/frames_fps3_hq",
    "ssv2_video_mp4": "ssv2_video",
    "nturgbd_convert": "nturgbd",
}
_BOUNDED = {"action_sequence", "action_prediction", "object_interaction", "action_localization", "episodic_reasoning"}


def locate(root: Path, subset: str, record: Record) -> tuple[str, video.Bounds]:
    """The video's path in the repository, and what to take of it."""
    folder, name = FOLDERS[subset], record["video"]
    if not stays_inside(name):
        raise ValueError(f"the video name {name!r} leads out of its folder")
    uncut = [f"{top}/{_UNCUT.get(folder, folder)}/{name}" for top in ("video", "video/data0613")]
    if (root / folder / name).exists() or not (root / "video").is_dir():
        return f"{folder}/{name}", video.WHOLE  # `start` and `end` may remain in the record, and must not cut twice
    path = next((path for path in uncut if (root / path).exists()), uncut[0])
    return path, (float(record["start"]), float(record["end"])) if subset in _BOUNDED else video.WHOLE


def video_files(root: Path, part: Part, record: Record) -> list[str]:
    """The question's video file, or the frames in its folder."""
    path, _ = locate(root, part.subset, record)
    return [f"{path}/{frame.name}" for frame in sorted((root / path).glob("*.jpg"))] or [path]


class FrameReader(FileReader):
    """Adds "frames" to each record, or else "damage": why its video gives none."""

    def read(self, files: Files, part: Part, start: int, stop: int) -> Iterator[tuple[str, Record]]:
        for position, record in super().read(files, part, start, stop):
            path, bounds = locate(files.root, part.subset, record)
            try:
                found: Record = {"frames": video.read_frames(files.root / path, bounds)}
            except DamagedError as error:
                found = {"damage": error}
            yield position, record | found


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
        for subset in FOLDERS
    ],
    convert=convert,
    modalities=("semi", "peap"),
    average="subsets",
    reader=FrameReader(),
    record_files=video_files,
    extras={"av": "video"},
    notes="A video is the middle frames of 16 equal segments. `fine_grained_pose` is built only when named, since "
    "upstream withdrew its NTU videos. `semi` is the usual setting; `peap` draws the question too.",
    shard_rows=50,
    row_bytes=1_200_000,
)
