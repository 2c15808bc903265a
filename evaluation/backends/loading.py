"""Load a transformers model and its processor, or say why not."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from ...errors import PixelWorldError, UsageError, import_extra
from .image_options import set_options


def base_of(name: str) -> str | None:
    """The model that a LoRA adapter was trained on; None if `name` is a whole model."""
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
