"""What the fields of `--request` mean for a local model. They keep the names and senses that a server gives them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ...errors import UsageError


def _number(low: float, high: float) -> Callable[[Any], bool]:
    return lambda value: type(value) in (int, float) and low <= value <= high


def _strings(value: Any) -> bool:
    return all(isinstance(one, str) and one for one in (value if isinstance(value, list) else [value]))


_FIELDS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "temperature": (_number(0, 100), "a number from 0 to 100"),
    "top_p": (_number(1e-9, 1), "a number above 0 and at most 1"),
    "min_p": (_number(0, 1), "a number from 0 to 1"),
    "top_k": (lambda value: type(value) is int and value >= -1, "a whole number, or 0 for no limit"),
    "repetition_penalty": (_number(1e-9, 100), "a number above 0"),
    "seed": (lambda value: type(value) is int and abs(value) < 2**62, "a whole number"),
    "stop": (_strings, "a string or a list of strings"),
    "reasoning_effort": (lambda value: isinstance(value, str), "a word such as low"),
    "chat_template_kwargs": (lambda value: isinstance(value, dict), "a JSON object"),
}


@dataclass(frozen=True)
class Decoding:
    generate: dict[str, Any]  # keywords of the model's `generate`
    template: dict[str, Any]  # variables of the chat template
    stops: list[str]
    seed: int

    @classmethod
    def of(cls, fields: Mapping[str, Any], chat_template: str) -> "Decoding":
        """Read the fields. One that would do nothing is refused, so that a run never records what it did not use."""
        given = {name: value for name, value in fields.items() if value is not None}
        for name, value in given.items():
            if name not in _FIELDS:
                raise UsageError(f"a local model takes no --request {name}. It takes: {', '.join(_FIELDS)}.")
            fits, wanted = _FIELDS[name]
            if not fits(value):
                raise UsageError(f"--request {name} is {value!r}. Give {wanted}.")
        template = dict(given.get("chat_template_kwargs", {}))
        if "reasoning_effort" in given:
            template["reasoning_effort"] = given["reasoning_effort"]
        for name in template:
            if not re.search(rf"\b{re.escape(name)}\b", chat_template):
                raise UsageError(f"this model's chat template does not read {name!r}. Leave it out of --request.")
        stop = given.get("stop", [])
        return cls(_keywords(given), template, [stop] if isinstance(stop, str) else stop, given.get("seed", 0))


def _keywords(given: Mapping[str, Any]) -> dict[str, Any]:
    keywords: dict[str, Any] = {}
    if "repetition_penalty" in given:
        keywords["repetition_penalty"] = float(given["repetition_penalty"])
    if given.get("temperature"):
        # Left alone, transformers would sample from the 50 likeliest tokens.
        keywords |= {"do_sample": True, "top_k": max(given.get("top_k", 0), 0)}
        keywords |= {name: float(given[name]) for name in ("temperature", "top_p", "min_p") if name in given}
    return keywords
