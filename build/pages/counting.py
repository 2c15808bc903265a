"""Counts text tokens with the model's own tokenizer where this machine has it, and otherwise estimates them."""

import importlib.util
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ...errors import UsageError, import_extra
from ...vision.profiles.text_tokens import estimate_text_tokens

_FILE = "tokenizer.json"


class TokenCounter(NamedTuple):
    count: Callable[[str], int]
    tokenizer: str | None  # None for an estimate


def token_counter(named: str | Path | None, likely: list[str]) -> TokenCounter:
    """A tokenizer that is `named` must be found. Of the `likely` ones, the first at hand is taken. None is fetched."""
    if named is not None:
        file = _find(str(named))
        if file is None:
            raise UsageError(
                f"--tokenizer {named} is not on this machine. Give a {_FILE} or its folder, or fetch a model's with: "
                f"hf download MODEL {_FILE}"
            )
        return _loaded(str(named), file)
    if importlib.util.find_spec("tokenizers"):
        for name in filter(None, likely):
            if (file := _find(name)) and file.name == _FILE:
                return _loaded(name, file)
    return TokenCounter(estimate_text_tokens, None)


def _find(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    for path in (Path(name).expanduser(), Path(name).expanduser() / _FILE):
        if path.is_file():
            return path
    try:
        cached = try_to_load_from_cache(name, _FILE)
    except ValueError:  # not a Hub id
        return None
    return Path(cached) if isinstance(cached, str) else None


def _loaded(name: str, file: Path) -> TokenCounter:
    library = import_extra("tokenizers", "models", "Counting with a tokenizer")
    try:
        tokenizer = library.Tokenizer.from_file(str(file))
    except Exception as error:  # the library raises nothing narrower
        raise UsageError(f"{file} is not a tokenizer ({error}). Give a model's {_FILE} as --tokenizer.") from error
    tokenizer.no_truncation()
    tokenizer.no_padding()

    def count(text: str) -> int:
        return len(tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False))

    return TokenCounter(count, name)
