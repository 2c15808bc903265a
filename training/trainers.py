"""The trainers that an export can be written for."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pyarrow as pa

from ..release.schema import FEATURES, IMAGE, Row
from . import records, settings
from .lessons import Lesson
from .records import IN_PARTS, STRING, TAGGED
from .reserved import reserved
from .settings import Summary


@dataclass(frozen=True, kw_only=True)
class Trainer:
    columns: Mapping[str, pa.DataType]  # beside `id` and `images`
    record: Callable[[Lesson, int], Row]  # their values, from a lesson and its place in the export
    rewarded: bool = False  # it learns from a reward, and not from a target
    takes_chats: bool = True
    # TRL wants PIL images. The others take the bytes, and some would store a decoded JPEG by compressing it again.
    decodes_images: bool = False
    reserved: re.Pattern[str]
    files: Callable[[Summary], dict[str, str]]
    usage: Callable[[Summary, str], str]

    def schema(self, has_images: bool) -> pa.Schema:
        fields = [("id", STRING), *self.columns.items()]
        if not has_images:
            return pa.schema(fields)  # TRL refuses a text-only model if the column is there at all
        features = {"images": FEATURES["images"]} if self.decodes_images else {}
        metadata = {"huggingface": json.dumps({"info": {"features": features}})} if features else None
        return pa.schema([*fields, ("images", pa.list_(IMAGE))], metadata=metadata)


TRAINERS = {
    "trl": Trainer(
        columns={"messages": IN_PARTS},
        record=records.trl,
        decodes_images=True,
        reserved=reserved(),
        files=settings.card,
        usage=settings.trl,
    ),
    "llama-factory": Trainer(
        columns={"messages": TAGGED},
        record=records.sharegpt,
        reserved=reserved("<(?:video|audio)>"),
        files=settings.dataset_info,
        usage=settings.llama_factory,
    ),
    "ms-swift": Trainer(
        columns={"messages": TAGGED},
        record=records.sharegpt,
        reserved=reserved("<(?:video|audio|bbox|ref-object|cot-process|start-image)>", "<img>.+?</img>"),
        files=lambda summary: {},
        usage=settings.swift,
    ),
    "trl-grpo": Trainer(
        columns={"prompt": IN_PARTS, "ground_truth": STRING},
        record=records.trl_grpo,
        rewarded=True,
        decodes_images=True,
        reserved=reserved(),
        files=settings.card,
        usage=settings.trl_grpo,
    ),
    "verl": Trainer(
        columns=records.VERL_COLUMNS,
        record=records.verl,
        rewarded=True,
        reserved=reserved("<(?:video|audio)>"),
        files=lambda summary: settings.reward_file("verl_reward"),
        usage=settings.verl,
    ),
    "easyr1": Trainer(
        columns={"problem": STRING, "answer": STRING},
        record=records.easyr1,
        rewarded=True,
        takes_chats=False,
        reserved=reserved("<video>"),
        files=lambda summary: settings.reward_file("easyr1_reward"),
        usage=settings.easyr1,
    ),
}
