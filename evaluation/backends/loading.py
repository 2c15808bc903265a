"""Loads a transformers model and its processor, with the options of --processor, or says why not."""

import hashlib
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import torch
import transformers
import xxhash
from PIL import Image

from ...errors import PixelWorldError, UsageError, import_extra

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


def base_of(name: str) -> str | None:
    """Return the model that a LoRA adapter was trained on; None if `name` is a whole model."""
    with _explained(name):
        path = transformers.utils.find_adapter_config_file(name)
        if path is None or (Path(name) / transformers.CONFIG_NAME).is_file():
            return None
        return str(json.loads(Path(path).read_bytes())["base_model_name_or_path"])


def load_config(name: str) -> Any:
    base = base_of(name)
    with _explained(f"{base}, on which the adapter {name} was trained" if base else name):
        config = transformers.AutoConfig.from_pretrained(base or name, trust_remote_code=False)
    if type(config) not in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING or config.is_encoder_decoder:
        raise UsageError(
            f"{name} is a {config.model_type} model, not one that chats about images. "
            "Choose an image-text-to-text model, such as Qwen/Qwen2-VL-2B-Instruct."
        )
    return config


def load_processor(name: str, options: Sequence[str]) -> Any:
    # A trainer saves the processor beside an adapter, with the image size that it was trained at.
    own = any(Path(name).glob("*processor_config.json"))
    source = name if own else base_of(name) or name
    with _explained(source):
        processor = transformers.AutoProcessor.from_pretrained(source, trust_remote_code=False)
    if not hasattr(processor, "image_processor") or not getattr(processor, "chat_template", None):
        raise UsageError(f"{name} has no image processor with a chat template. Choose its instruction-tuned version.")
    if options:
        set_options(processor, options)
    processor.tokenizer.padding_side = "left"
    if processor.tokenizer.pad_token is None:
        processor.tokenizer.pad_token = processor.tokenizer.eos_token
    return processor


def load_model(name: str, tokenizer: Any, device: str | None, dtype: str | None = None) -> Any:
    device = _usable_device(device)
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    # Most CPUs only emulate half precision, many times slower.
    dtype = dtype or ("float32" if device == "cpu" else "auto")
    base = base_of(name)
    peft = import_extra("peft", "models", "Running a LoRA adapter") if base else None
    with _explained(name):
        model = transformers.AutoModelForImageTextToText.from_pretrained(
            base or name, dtype=dtype, device_map=device, trust_remote_code=False
        )
        if peft:
            # Merged, it is as quick as the base, and has the stock modules that pruning reaches into.
            model = peft.PeftModel.from_pretrained(model, name).merge_and_unload()
    # Checkpoints ship sampling settings and repetition penalties. Only their stop tokens belong in greedy decoding.
    shipped = model.generation_config.eos_token_id
    stops = {*(shipped if isinstance(shipped, list) else [shipped]), tokenizer.eos_token_id} - {None}
    model.generation_config = transformers.GenerationConfig(
        do_sample=False, eos_token_id=sorted(stops), pad_token_id=tokenizer.pad_token_id
    )
    return model.eval()


def weights_hash(name: str) -> str:
    """Return a hash of the weights' files, which tells a model from a later one under the same name."""
    base, hasher = base_of(name), xxhash.xxh3_64()
    for source, marker in [
        (base or name, transformers.CONFIG_NAME),
        *([(name, "adapter_config.json")] if base else []),
    ]:
        folder = Path(str(transformers.utils.cached_file(source, marker, local_files_only=True))).parent
        for path in sorted(folder.glob("*.safetensors")) or sorted(folder.glob("*model*.bin")):
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: cast(Any, hasher))
    return hasher.hexdigest()


def set_options(processor: Any, options: Sequence[str]) -> None:
    """Set KEY=VALUE options of the image processor. Each takes effect or is refused."""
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
        raise UsageError(
            f"the image processor refuses {' '.join(options)}: {_gist(error)}. Change --processor."
        ) from error
    for switch, starts in _SWITCHES.items():
        idle = [option for option in options if option.startswith(starts)]
        if idle and switch in settings and not keywords.get(switch, getattr(processor.image_processor, switch, None)):
            raise UsageError(f"{idle[0]} does nothing while {switch} is off. Add --processor {switch}=true.")


def call_options(processor: Any, options: Sequence[str]) -> dict[str, Any]:
    """Return the options to repeat in every call, where a processor such as InternVL's passes its own default."""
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


def _usable_device(device: str | None) -> str:
    if device is None:
        accelerator = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
        return str(accelerator or "cpu")
    if device == "auto":
        return device if torch.accelerator.is_available() else "cpu"
    try:
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UsageError(f"cannot use the device {device!r}: {_gist(error)}. Try cpu, cuda, cuda:1 or auto.") from error
    return device


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise PixelWorldError(f"{name} does not fit in the device's memory. Try --device auto.") from error
    except ImportError as error:
        raise UsageError(f"{name} needs a package that is not installed: {_gist(error)}") from error
    except Exception as error:  # the Hub client, safetensors and each model raise their own
        raise UsageError(
            f"cannot load {name}: {_gist(error)}. Give a model's folder or its name on the Hub; "
            "a gated one needs `hf auth login`, and one with its own code needs a server and --base-url."
        ) from error


def _gist(error: Exception) -> str:
    return " ".join(str(error).split())[:300].rstrip(".")
