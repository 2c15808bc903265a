"""The shape in which each trainer wants a conversation with images."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ..release.schema import FEATURES, IMAGE

DATA = "data"  # the export's folder of Parquet files, with nothing else in it: two of the trainers read all it holds


@dataclass(frozen=True)
class Summary:
    """What a trainer's settings need to know of a finished export."""

    name: str
    split: str
    paths: list[str]
    has_images: bool
    largest_image: int  # in pixels


@dataclass(frozen=True, kw_only=True)
class Trainer:
    content_type: pa.DataType
    content: Callable[[str, int], Any]  # a message's content, from its text and the number of images before it
    # TRL wants PIL images. The other two take the bytes, and would store a decoded JPEG by compressing it again.
    decodes_images: bool
    reserved: re.Pattern[str]  # what the trainer takes for a placeholder; none of them has an escape
    files: Callable[[Summary], dict[str, str]]
    usage: Callable[[Summary, str], str]

    def schema(self, has_images: bool) -> pa.Schema:
        message = pa.struct([("role", pa.string()), ("content", self.content_type)])
        fields = [("id", pa.string()), ("messages", pa.list_(message))]
        if not has_images:
            return pa.schema(fields)  # TRL refuses a text-only model if the column is there at all
        features = {"images": FEATURES["images"]} if self.decodes_images else {}
        metadata = {"huggingface": json.dumps({"info": {"features": features}})} if features else None
        return pa.schema([*fields, ("images", pa.list_(IMAGE))], metadata=metadata)


def _parts(text: str, images: int) -> list[dict[str, str | None]]:
    # A part with an `image` key, even a null one, does not count as a placeholder.
    return [{"type": "image", "text": None}] * images + [{"type": "text", "text": text}]


def _tagged(text: str, images: int) -> str:
    return "<image>" * images + text


def _card(summary: Summary) -> dict[str, str]:
    # `datasets` caches a folder by this YAML, so the names of the files carry a hash of what they hold.
    files = json.dumps([{"split": summary.split, "path": summary.paths}])
    return {"README.md": f"---\nconfigs:\n- config_name: default\n  data_files: {files}\n---\n# {summary.name}\n"}


def _dataset_info(summary: Summary) -> dict[str, str]:
    entry = {
        "file_name": DATA,
        "formatting": "sharegpt",
        "columns": {"messages": "messages", **({"images": "images"} if summary.has_images else {})},
        "tags": {"role_tag": "role", "content_tag": "content", "user_tag": "user", "assistant_tag": "assistant"},
    }
    return {"dataset_info.json": json.dumps({summary.name: entry}, indent=2) + "\n"}


def _trl_usage(summary: Summary, out: str) -> str:
    return (
        f"Load it with datasets.load_dataset({out!r}, split={summary.split!r}).\n"
        "Pass SFTConfig(max_length=None): the default length cuts image tokens."
    )


def _llama_factory_usage(summary: Summary, out: str) -> str:
    lines = ["In the training YAML:", f"  dataset_dir: {json.dumps(out)}", f"  dataset: {summary.name}"]
    if summary.has_images:
        lines.append(f"  image_max_pixels: {summary.largest_image}  # the largest image here; less shrinks the text")
    return "\n".join([*lines, "and a cutoff_len that holds the longest row, image tokens included."])


def _swift_usage(summary: Summary, out: str) -> str:
    pixels = f" Keep --max_pixels unset, or at least {summary.largest_image}." if summary.has_images else ""
    return f"Train with: swift sft --dataset {json.dumps(f'{out}/{DATA}')} --model MODEL\n{pixels.strip()}".strip()


TRAINERS = {
    "trl": Trainer(
        content_type=pa.list_(pa.struct([("type", pa.string()), ("text", pa.string())])),
        content=_parts,
        decodes_images=True,
        reserved=re.compile(r"<image>|<\|image_pad\|>"),  # the processors' tokens: SmolVLM, LLaVA; Qwen-VL
        files=_card,
        usage=_trl_usage,
    ),
    "llama-factory": Trainer(
        content_type=pa.string(),
        content=_tagged,
        decodes_images=False,
        reserved=re.compile(r"<(image|video|audio)>"),
        files=_dataset_info,
        usage=_llama_factory_usage,
    ),
    "ms-swift": Trainer(
        content_type=pa.string(),
        content=_tagged,
        decodes_images=False,
        reserved=re.compile(r"<(image|video|audio|bbox|ref-object|cot-process|start-image)>|<img>.+?</img>"),
        files=lambda summary: {},
        usage=_swift_usage,
    ),
}
