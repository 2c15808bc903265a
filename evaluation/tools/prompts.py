"""How the tools are put to the model."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ...compression.read_page import READ_PAGE
from .operations import CROP_NAMES, MAX_SELECTED, SELECT_NAME

READ_NAME: str = READ_PAGE["function"]["name"]


def _schema(name: str, description: str, **properties: dict[str, Any]) -> dict[str, Any]:
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


SCHEMAS = (
    _schema(
        CROP_NAMES[0],
        "Get an enlarged view of one region of an image, to make out small objects or small print.",
        bbox_2d={
            "type": "array",
            "items": {"type": "number"},
            "description": "The region as [x1, y1, x2, y2]: fractions of the width and height, from the top left.",
        },
        target_image={
            "type": "integer",
            "description": "Which image, counting from 1 in the order shown. Enlarged views can be cropped again.",
        },
    ),
    _schema(
        SELECT_NAME,
        "Get some frames of the video as separate images, to study them closely.",
        target_frames={
            "type": "array",
            "items": {"type": "integer"},
            "description": f"Up to {MAX_SELECTED} frame numbers, counting from 1.",
        },
    ),
)


def declare_tools(schemas: Sequence[Mapping[str, Any]]) -> str:
    """Return the part of a system prompt that lists the tools, and shows how to call one."""
    return "\n".join(
        [
            *("<tools>", *map(json.dumps, schemas), "</tools>"),
            "To use one, end your reply with a call of this form, and wait for the result:",
            *("<tool_call>", '{"name": "the tool\'s name", "arguments": {...}}', "</tool_call>"),
        ]
    )


def default_system_prompt(schemas: Sequence[Mapping[str, Any]]) -> str:
    return (
        "You answer questions about images and videos. These tools let you look closer before you answer:\n"
        f"{declare_tools(schemas)}\n"
        "You have one call a reply, and four in all. A reply that does not end with a call is your final answer."
    )


def guideline(frames: int, pages: int) -> str:
    """Return what follows the question."""
    video = f"The video's frames are numbered 1 to {frames}, and `{SELECT_NAME}` shows those that you pick. "
    text = f"The pages of text are numbered 1 to {pages}, and `{READ_NAME}` gives the exact text of one. "
    return (
        f"\n\n{video if frames else ''}{text if pages else ''}"
        f"If a detail is too small to be sure of, enlarge it with `{CROP_NAMES[0]}`. "
        "Work step by step. Give the final answer in the form asked for, or in \\boxed{} if none is."
    )
