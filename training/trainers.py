"""The trainers that a training set can be made for: the record that each reads, and the text that it reserves."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import pyarrow as pa

from ..release.messages import Message
from ..release.schema import FEATURES, IMAGE, Row
from .objectives import TrainingExample

TrainerName = Literal["trl", "llama-factory", "ms-swift", "trl-grpo", "verl", "easyr1"]

# As a row's text, these would end a turn, open another, or stand for an image that is not there. None has an escape.
TEMPLATE_TOKENS = re.compile(
    r"<[|｜][^\s<>|｜]{1,64}[|｜]?>|<[a-z_]{1,32}\|>"
    r"|<(?:start|end)_of_(?:turn|image|utterance)>|<(?:bos|eos|pad|image_soft_token)>"  # Gemma, SmolVLM
    r"|<image>|<fake_token_around_image>|<global-img>|<row_\d_col_\d>"  # SmolVLM, LLaVA
    r"|</?s>|\[/?(?:INST|SYSTEM_PROMPT)\]|\[IMG(?:_BREAK|_END)?\]|<</?SYS>>"  # Llama 2, Mistral
    r"|<IMG_CONTEXT>|\[gMASK\]|<sop>"  # InternVL, GLM
)

_STRING = pa.string()
_PART = pa.struct([("type", _STRING), ("text", _STRING)])
_IN_PARTS = pa.list_(pa.struct([("role", _STRING), ("content", pa.list_(_PART))]))
_TAGGED = pa.list_(pa.struct([("role", _STRING), ("content", _STRING)]))


def _reserved(*placeholders: str) -> re.Pattern[str]:
    return re.compile("|".join((*placeholders, TEMPLATE_TOKENS.pattern)))


@dataclass(frozen=True, kw_only=True)
class Trainer:
    columns: Mapping[str, pa.DataType]  # beside `id`, `config` and `images`
    cells: Callable[[TrainingExample, int], Row]  # their values, from an example and its place in the split
    reserved: re.Pattern[str] = TEMPLATE_TOKENS
    rewarded: bool = False  # it learns from a reward, and not from a target
    last_reply_only: bool = False  # its loss does not cover a chat's earlier replies
    # TRL wants PIL images. The others take the bytes, and some would store a decoded JPEG by compressing it again.
    decodes_images: bool = False

    def schema(self, has_images: bool) -> pa.Schema:
        fields = [("id", _STRING), ("config", _STRING), *self.columns.items()]
        if not has_images:
            return pa.schema(fields)  # TRL refuses a text-only model if the column is there at all
        features = json.dumps({"info": {"features": {"images": FEATURES["images"]}}})
        metadata = {"huggingface": features} if self.decodes_images else None
        return pa.schema([*fields, ("images", pa.list_(IMAGE))], metadata=metadata)

    def record(self, example: TrainingExample, config: str, index: int, row_images: Sequence[Row]) -> Row:
        images = [row_images[page] for page in example.pages]
        return {"id": example.id, "config": config, **self.cells(example, index), "images": images}

    def reserved_text(self, example: TrainingExample) -> str | None:
        """Return the first text that the trainer or a tokenizer would take for something else."""
        messages = example.request if self.rewarded else example.messages
        found = self.reserved.search("\n".join(message.text for message in messages))
        return found[0] if found else None

    def divide(self, example: TrainingExample) -> Iterator[TrainingExample]:
        """Yield the example, after one for each earlier reply of its chat that the trainer would not learn from."""
        pages = 0
        for turn, message in enumerate(example.request if self.last_reply_only else ()):
            pages += len(message.images)
            if message.role == "assistant":
                request, shown = example.request[:turn], example.pages[:pages]
                yield replace(example, id=f"{example.id}#{turn}", request=request, pages=shown, reply=message.text)
        yield example


def in_parts(messages: Iterable[Message]) -> list[Row]:
    """Return messages as TRL takes them, with a placeholder for each image."""
    # A part with an `image` key, even a null one, does not count as a placeholder.
    return [
        {
            "role": message.role,
            "content": [
                *({"type": "image", "text": None} for _ in message.images),
                {"type": "text", "text": message.text},
            ],
        }
        for message in messages
    ]


def _tagged(messages: Iterable[Message]) -> list[Row]:
    return [{"role": message.role, "content": "<image>" * len(message.images) + message.text} for message in messages]


def _truth(example: TrainingExample) -> str:
    return json.dumps(example.truth, ensure_ascii=False)


def _trl(example: TrainingExample, index: int) -> Row:
    # Given one column of `messages`, TRL would put the loss on the prompt and the image tokens too.
    return {"prompt": in_parts(example.request), "completion": in_parts(example.messages[-1:])}


def _sharegpt(example: TrainingExample, index: int) -> Row:
    return {"messages": _tagged(example.messages)}


def _trl_grpo(example: TrainingExample, index: int) -> Row:
    return {"prompt": in_parts(example.request), "ground_truth": _truth(example)}


def _verl(example: TrainingExample, index: int) -> Row:
    return {
        "data_source": f"pixelworld/{example.task}",
        "prompt": _tagged(example.request),
        "reward_model": {"style": "rule", "ground_truth": _truth(example)},
        "extra_info": {"index": index, "id": example.id},
    }


def _easyr1(example: TrainingExample, index: int) -> Row:
    messages = _tagged(example.request)
    # EasyR1 makes one user turn of `problem`, so a chat is written out inside it.
    script = "\n\n".join(f"{message['role'].title()}: {message['content']}" for message in messages)
    return {"problem": script if len(messages) > 1 else messages[0]["content"], "answer": _truth(example)}


TRAINERS: dict[TrainerName, Trainer] = {
    "trl": Trainer(
        columns={"prompt": _IN_PARTS, "completion": _IN_PARTS}, cells=_trl, last_reply_only=True, decodes_images=True
    ),
    "llama-factory": Trainer(columns={"messages": _TAGGED}, cells=_sharegpt, reserved=_reserved("<(?:video|audio)>")),
    "ms-swift": Trainer(
        columns={"messages": _TAGGED},
        cells=_sharegpt,
        reserved=_reserved("<(?:video|audio|bbox|ref-object|cot-process|start-image)>", "<img>.+?</img>"),
    ),
    "trl-grpo": Trainer(
        columns={"prompt": _IN_PARTS, "ground_truth": _STRING}, cells=_trl_grpo, rewarded=True, decodes_images=True
    ),
    "verl": Trainer(
        columns={
            "data_source": _STRING,
            "prompt": _TAGGED,
            "reward_model": pa.struct([("style", _STRING), ("ground_truth", _STRING)]),
            "extra_info": pa.struct([("index", pa.int64()), ("id", _STRING)]),
        },
        cells=_verl,
        reserved=_reserved("<(?:video|audio)>"),
        rewarded=True,
    ),
    "easyr1": Trainer(
        columns={"problem": _STRING, "answer": _STRING}, cells=_easyr1, reserved=_reserved("<video>"), rewarded=True
    ),
}
