"""Whether a config's rows suit a way of asking, and the model."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...errors import UsageError
from ...scoring.grading import CODE_METRICS
from ...tasks.prompts import letter
from ...vision.profiles.cost import small_type_warning
from ...vision.profiles.profile import ModelProfile
from .condition import ANSWER, Condition
from .journal import Record

_LETTERED = ("choice", "math")
_OPEN_ENDED = ("exact", "number", "span")


def options(row: Mapping[str, Any]) -> list[str]:
    """Return the answers that the row's prompt allows, as a reply would write them."""
    choices = list(dict.fromkeys(row["choices"]))
    if json.loads(row["meta"]).get("metric") in _LETTERED:
        return [letter(index) for index in range(len(row["choices"]))]
    return choices


def has_code(rows: Sequence[Record]) -> bool:
    return any(json.loads(row["meta"]).get("metric") in CODE_METRICS for row in rows)


def check_way(condition: Condition, rows: Sequence[Record]) -> None:
    """Refuse a way of asking that the rows cannot take. Each row has its `render` record, parsed."""
    if condition.likelihood:
        _check_options(condition, rows)
    elif not condition.transcribe and any(json.loads(row["meta"]).get("needs_likelihood") for row in rows):
        raise UsageError(
            f"{condition.config} shows no options, since its harness scores it by likelihood. Use --likelihood with "
            "a local model, or render it with --prompt cot, which lists them."
        )
    elif condition.prefill == ANSWER and has_code(rows):
        raise UsageError(
            f"{condition.config} asks for a program, which does not begin with {ANSWER!r}. "
            "Leave out --prefill, or give it other words, as in --prefill '```python'."
        )
    if (condition.tools or condition.transcribe_first) and any(json.loads(row["meta"]).get("chat") for row in rows):
        way = "--tools" if condition.tools else "--transcribe-first"
        raise UsageError(f"{condition.config} holds chats, and {way} asks a single question. Leave it out.")
    if condition.transcribe_first and not all(all(row["render"].get("drawn", ())) for row in rows):
        raise UsageError(
            f"--transcribe-first replaces the images by their text, and {condition.config} holds pictures, which have "
            "none. Name only configs whose images are drawn pages."
        )


def way_notes(condition: Condition, rows: Sequence[Record]) -> Iterator[str]:
    """Yield what is allowed, but may not be what the user takes it for."""
    if condition.prompt.startswith("cot") and (condition.likelihood or condition.prefill == ANSWER):
        yield f"{condition.name}: the prompt asks for reasoning, and a begun answer leaves no room for it."
    if condition.likelihood and any(json.loads(row["meta"]).get("metric") in _OPEN_ENDED for row in rows):
        yield f"{condition.name}: the prompt offers no options, so choosing among `choices` is an easier task."


def _check_options(condition: Condition, rows: Sequence[Record]) -> None:
    for row in rows:
        if not set(options(row)) & {row["answer"], *row["answers"]}:
            cause = "is not answered by a single one of its options" if row["choices"] else "has no options"
            raise UsageError(
                f"--likelihood chooses among a question's options, and {row['id']} in {condition.config} {cause}. "
                "Name only the subsets that have options, or use --prefill."
            )


def legibility_note(
    profile: ModelProfile, processor: Sequence[str], records: Iterable[Mapping[str, Any]]
) -> str | None:
    """Return a note if the model would shrink the type of these rows too far to read it."""
    adjusted = with_processor(profile, processor)
    warning = small_type_warning(records, adjusted)
    if warning and adjusted != profile:
        # Pages made for the family's usual size would not help.
        return f"{warning.partition(' Render with')[0]} Let --processor keep more pixels, or render narrower pages."
    return warning


def with_processor(profile: ModelProfile, processor: Sequence[str]) -> ModelProfile:
    """Return the profile with the image processor's options that decide how large a page stays."""
    options = dict(option.lower().partition("=")[::2] for option in processor)
    with suppress(KeyError, ValueError, UsageError):  # a wrong value is refused when the processor loads
        match profile.rule:
            case "long_side_tiles":
                whole = options.get("do_image_splitting") == "false"
                side = profile.cell if whole else int(options["size.longest_edge"])
                return replace(profile, max_side=max(side, profile.cell))
            case "nearest_cells":
                cells = max(int(options.get("max_pixels") or options["size.longest_edge"]) // profile.cell**2, 1)
                return replace(profile, max_cells=cells, min_cells=min(cells, profile.min_cells))
            case "nearest_grid":
                whole = options.get("crop_to_patches") == "false"
                return replace(profile, max_cells=1 if whole else int(options["max_patches"]))
    return profile
