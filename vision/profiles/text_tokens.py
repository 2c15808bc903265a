"""What a text costs as tokens: by the model's own tokenizer where this machine has it, or else by an estimate."""

import functools
import importlib.util
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import regex

from ...errors import UsageError, import_extra
from .profile import ModelProfile

_SIGN = r"!-/:-@\[-`{-~"
# The pieces that byte-pair tokenizers start from, cut where a vocabulary seldom holds a longer one.
_PIECE = regex.compile(
    rf"[ {_SIGN}]?(?:[A-Z]?[\p{{Ll}}&&\p{{Latin}}]{{1,10}}|\p{{Latin}}{{1,5}})| (?=[0-9])|[0-9]"
    rf"|[-=*#_]{{4,32}}| ?[{_SIGN}]{{1,3}}[\r\n]{{0,8}}"
    r"|\s{0,32}[\r\n]|[ \t]{1,32}(?=[ \t][^ \t])|[ \t]{8,32}|[\x00-\x1f]",
    regex.V1,
)
# Hundredths of a token for each match, fitted to Qwen2.5's tokenizer.
_PRICES = (
    (_PIECE, 105),
    (regex.compile(r"[\p{Cyrillic}\p{Arabic}\p{Hebrew}]"), 42),
    (regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]"), 66),
    (
        regex.compile(r"[^\x00-\x7f\p{Latin}\p{Cyrillic}\p{Arabic}\p{Hebrew}\p{Han}\p{Hira}\p{Kana}\p{Hang}\p{Thai}]"),
        110,
    ),
)


def estimate_text_tokens(text: str) -> int:
    """Return the estimate from which a style's `compression` makes its budget. Changing it would move pixels."""
    return round(sum(pattern.subn("", text)[1] * price for pattern, price in _PRICES) / 100)


_KINDS = [
    regex.compile(pattern, regex.V1)
    for pattern in (
        r" \p{Latin}",  # words after a space
        r"(?<=\S)(?<!\p{Latin})\p{Latin}|(?<=\p{Ll})\p{Lu}",  # words inside an identifier
        r"[\p{Latin}--\x00-\x7f]",
        r"[0-9]",
        r"[0-9]{1,3}",
        rf"[{_SIGN}]{{1,4}}",
        r"\n\s*|[ \t]{2,}| (?=[0-9])",
        r"[\p{Han}\p{Hira}\p{Kana}\p{Hang}]",
        r"\p{Cyrillic}",
        r"[^\x00-\x7f\p{Latin}\p{Cyrillic}\p{Han}\p{Hira}\p{Kana}\p{Hang}]",
    )
]
# Hundredths of a token for each kind, by what a family's name or tokenizer holds. docs/tokens.md gives the method.
_VOCABULARIES = {
    "qwen|internvl": (100, 86, 9, 105, 15, 84, 65, 67, 31, 39),
    "gpt": (100, 88, 12, 0, 125, 76, 98, 79, 22, 31),
    "gemma|gemini": (100, 129, 2, 94, 7, 82, 168, 70, 21, 28),
    "llama3": (100, 85, 5, 0, 126, 82, 70, 82, 28, 41),
    "deepseek": (100, 92, 62, 0, 114, 88, 114, 60, 25, 35),
    "phi-3": (110, 128, 165, 61, 58, 91, 167, 111, 37, 103),
    "smolvlm": (100, 105, 232, 99, 14, 104, 90, 189, 83, 95),
}
_RUN = re.compile(r"(\D)\1{3,}")  # such as a log's rule or progress bar, which a vocabulary may hold as one token
_MARGIN = 1.2  # the estimate of a list of exact strings was at worst 0.84 of their count
_FILE, _OPENAI = "tokenizer.json", "o200k_base"
_SLICE = 100_000  # characters; tokenizers take memory by the length of a text, and some refuse a longer one


@dataclass(frozen=True)
class TokenCounter:
    """Counts exactly if it has a tokenizer. Else `least` and `most` bound the count, so no saving is overstated."""

    vocabularies: Sequence[Sequence[int]]  # all that we know, for a family whose own is not among them
    tokenizer: str | None = None
    encode: Callable[[str], Sequence[object]] | None = None

    @property
    def estimate(self) -> "TokenCounter":
        """The counter that every machine has."""
        return TokenCounter(self.vocabularies)

    def least(self, text: str) -> int:
        return math.floor(min(self._counts(text if self.encode else _RUN.sub(r"\1\1", text))))

    def most(self, text: str) -> int:
        return math.ceil(max(self._counts(text)) * (1 if self.encode else _MARGIN))

    def _counts(self, text: str) -> list[float]:
        if self.encode:
            text = text.encode(errors="replace").decode()
            return [sum(len(self.encode(text[at : at + _SLICE])) for at in range(0, len(text), _SLICE))]
        counts = [kind.subn("", f" {text}")[1] for kind in _KINDS]
        return [sum(count * price for count, price in zip(counts, row, strict=True)) / 100 for row in self.vocabularies]


def token_counter(profile: ModelProfile, model: str = "", tokenizer: str | None = None) -> TokenCounter:
    """Return a counter with `tokenizer`, else with that of `model` or its family if it is at hand. None is fetched."""
    family = f"{profile.name} {profile.tokenizer}".lower()
    own = [prices for names, prices in _VOCABULARIES.items() if re.search(names, family)]
    vocabularies = own[:1] or list(_VOCABULARIES.values())
    if tokenizer is not None:
        if not (file := _find(tokenizer)):
            raise UsageError(
                f"--tokenizer {tokenizer} is not on this machine. Give a {_FILE} or its folder, or fetch a model's "
                f"with: hf download MODEL {_FILE}"
            )
        return TokenCounter(vocabularies, tokenizer, _encoder(file))
    if profile.name.startswith("gpt-") and importlib.util.find_spec("bpe_openai"):
        encoding = importlib.import_module("bpe_openai").get_encoding(_OPENAI)
        return TokenCounter(vocabularies, _OPENAI, functools.partial(encoding.encode, disallowed_special=()))
    if importlib.util.find_spec("tokenizers"):
        for name in filter(None, (model, profile.tokenizer)):
            if (file := _find(name)) and file.name == _FILE:
                return TokenCounter(vocabularies, name, _encoder(file))
    return TokenCounter(vocabularies)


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


@functools.lru_cache(maxsize=4)
def _encoder(file: Path) -> Callable[[str], Sequence[object]]:
    library = import_extra("tokenizers", "tokens", "Counting with a tokenizer")
    try:
        tokenizer = library.Tokenizer.from_file(str(file))
    except Exception as error:  # the library raises nothing narrower
        raise UsageError(f"{file} is not a tokenizer ({error}). Give a model's {_FILE} as --tokenizer.") from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return functools.partial(tokenizer.encode, add_special_tokens=False)
