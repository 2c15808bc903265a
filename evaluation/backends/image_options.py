"""`--processor`: options of a local model's image processor, which take effect or are refused."""

import json
from collections.abc import Sequence
from typing import Any

from PIL import Image

from ...errors import UsageError

_KINDS: dict[type, str] = {bool: "true or false", int: "a whole number", dict: "a JSON object"}
# Keywords about the form of the result, which the back end decides.
_NOT_OPTIONS = ("return_tensors", "device", "data_format", "input_data_format", "disable_grouping", "image_seq_length")
_FIXED_BY_THE_WEIGHTS = ("patch_size", "temporal_patch_size", "merge_size", "max_image_size")
# Options, by the start of their names, that do nothing while a switch is off.
_SWITCHES = {
    "do_resize": ("size", "min_pixels", "max_pixels"),
    "do_center_crop": ("crop_size",),
    "do_pad": ("pad_size",),
    "do_pan_and_scan": ("pan_and_scan",),
    "crop_to_patches": ("min_patches", "max_patches"),
}


def set_options(processor: Any, options: Sequence[str]) -> None:
    images = processor.image_processor
    stored = images.to_dict()
    names = [name for name in images.valid_kwargs.__annotations__ if name not in _NOT_OPTIONS + _FIXED_BY_THE_WEIGHTS]
    settings = {name: stored.get(name) for name in names}
    for option in options:
        _set_option(settings, option)
    changed = {name: settings[name] for name in _keys(options)}
    try:
        processor.image_processor = type(images).from_dict(stored | changed)
        keywords = _call_defaults(processor) | call_options(processor, options)
        processor.image_processor([Image.new("RGB", (64, 64))], **keywords)
    except Exception as error:  # each image processor raises its own
        gist = " ".join(str(error).split())[:300].rstrip(".")
        raise UsageError(f"the image processor refuses {' '.join(options)}: {gist}. Change --processor.") from error
    for switch, starts in _SWITCHES.items():
        idle = [option for option in options if option.startswith(starts)]
        if idle and switch in settings and not keywords.get(switch, getattr(processor.image_processor, switch, None)):
            raise UsageError(f"{idle[0]} does nothing while {switch} is off. Add --processor {switch}=true.")


def call_options(processor: Any, options: Sequence[str]) -> dict[str, Any]:
    """Those to repeat in every call, where the processor would pass a default of its own: InternVL's, Gemma 3's."""
    overridden = _call_defaults(processor)
    return {name: getattr(processor.image_processor, name) for name in _keys(options) if name in overridden}


def _call_defaults(processor: Any) -> dict[str, Any]:
    defaults = getattr(processor.valid_processor_kwargs, "_defaults", {}).get("images_kwargs", {})
    return {**defaults, **getattr(processor, "images_kwargs", {})}


def _keys(options: Sequence[str]) -> list[str]:
    return [option.partition("=")[0].partition(".")[0] for option in options]


def _set_option(settings: dict[str, Any], option: str) -> None:
    key, equals, text = option.partition("=")
    *parents, leaf = key.split(".")
    holder: Any = settings
    for parent in parents:
        holder = holder.get(parent) if isinstance(holder, dict) else None
    if not equals or not isinstance(holder, dict) or leaf not in holder:
        known = [
            f"{name}.{inner}" if inner else name
            for name, value in settings.items()
            for inner in (value if isinstance(value, dict) else [""])
        ]
        raise UsageError(f"{option!r} is not KEY=VALUE for this image processor. Its keys: {', '.join(sorted(known))}")
    try:
        value = json.loads(text.lower())
    except ValueError:
        value = text
    if type(holder[leaf]) in _KINDS and type(value) is not type(holder[leaf]):
        raise UsageError(f"{option!r}: {key} takes {_KINDS[type(holder[leaf])]}, such as {json.dumps(holder[leaf])}")
    holder[leaf] = value
