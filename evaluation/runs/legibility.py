"""Whether the model would shrink a config's type too far to read it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...errors import UsageError
from ...vision.profiles.cost import small_type_warning
from ...vision.profiles.profile import ModelProfile


def legibility_note(
    profile: ModelProfile, processor: Sequence[str], records: Iterable[Mapping[str, Any]]
) -> str | None:
    adjusted = _adjusted(profile, dict(option.lower().partition("=")[::2] for option in processor))
    warning = small_type_warning(records, adjusted)
    if warning and adjusted != profile:
        # Pages made for the family's usual size would not help.
        return f"{warning.partition(' Render with')[0]} Let --processor keep more pixels, or render narrower pages."
    return warning


def _adjusted(profile: ModelProfile, options: Mapping[str, str]) -> ModelProfile:
    """With the image processor's options that decide how large a page stays."""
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
