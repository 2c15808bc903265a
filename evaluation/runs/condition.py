"""A condition is one config, asked in one way. Its name holds the way, so one run can hold and compare several."""

from dataclasses import dataclass, field, replace
from typing import Any

from ...release.manifest import config_name, digest

ANSWER = "Answer:"  # how a bare --prefill begins the reply, and what --likelihood puts before each option
MAX_TOKENS, MAX_TOKENS_WITH_TOOLS = 2048, 8192


@dataclass(frozen=True, kw_only=True)
class Subset:
    fingerprint: str
    rows: int  # in the release
    chosen: int
    limit: int | None  # None unless it left rows out
    seed: int
    release_limit: int | None  # the release's own `--limit`, if it left rows out
    left_out: int = 0  # rows that the release lacks, because their picture or video was absent or damaged
    miscounts: list[str] = field(default_factory=list)  # says so if the source had more or fewer rows than expected
    examples: list[str] = field(default_factory=list)  # the ids of the train rows that --shots shows


@dataclass(frozen=True, kw_only=True)
class Condition:
    """Subset configs share their task's condition, so no row is asked twice. The defaults are those of format 1."""

    task: str
    variant: str
    modality: str
    prompt: str
    average: str
    sample: bool
    fast: bool
    tools: bool
    transcribe: bool
    max_tokens: int  # of a row's first try
    system_prompt: str | None
    processor: list[str]  # options of a local model's image processor
    subsets: dict[str, Subset]
    all_subsets: list[str]  # of the task in the release
    absent: list[str]  # optional subsets that the release lacks
    split: str = "test"
    prune_random: bool = False
    fast_encoder: bool = False
    prefill: str | None = None
    likelihood: bool = False
    shots: int = 0
    transcribe_first: bool = False
    image_prompt: str | None = None
    dtype: str | None = None
    request: dict[str, Any] = field(default_factory=dict)  # fields added to each request, without credentials
    read_page: bool = False  # whether the tools include the one that gives a drawn page's text
    boxes: str | None = None  # the units of a tool call's box, where it is not in fractions

    @property
    def config(self) -> str:
        return config_name(self.task, None, self.variant, self.modality)

    @property
    def ways(self) -> dict[str, str]:
        """Each way of asking, with its part of the name; "" where it is not used."""
        prefill = "prefill" if self.prefill == ANSWER else _tagged("prefill", self.prefill)
        pruning = "random" if self.prune_random else "fast-encoder" if self.fast_encoder else "fast"
        return {
            "split": "" if self.split == "test" else self.split,
            "tools": "tools" if self.tools else "",
            "transcribe": "transcribe" if self.transcribe else "",
            "transcribe_first": "transcribe-first" if self.transcribe_first else "",
            "shots": f"{self.shots}-shot" if self.shots else "",
            "likelihood": "likelihood" if self.likelihood else "",
            "prefill": prefill,
            "image_prompt": _tagged("prompt", self.image_prompt),
            "dtype": self.dtype or "",
            "fast": pruning if self.fast else "",
        }

    @property
    def mode(self) -> str:
        return "".join(f"+{way}" for way in self.ways.values() if way)

    @property
    def text_mode(self) -> str:
        """The mode that the same command gives a config without images: that of this condition's text baseline."""
        return self.without_images().mode

    @property
    def name(self) -> str:
        return self.config + self.mode

    @property
    def style(self) -> str:
        """The variant without its prompt; "" for the `paper` style."""
        return "_".join(word for word in self.variant.split("_") if word != self.prompt)

    def without_images(self) -> "Condition":
        """Return it as asked of text, where there is nothing to prune, enlarge or read out."""
        return replace(
            self,
            fast=False,
            prune_random=False,
            fast_encoder=False,
            tools=False,
            transcribe_first=False,
            image_prompt=None,
            processor=[],
        )


def _tagged(way: str, text: str | None) -> str:
    """Name a way by a hash of the user's text, which could not stand in a folder's name."""
    return "" if text is None else f"{way}-{digest(text)[:6]}"
