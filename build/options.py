"""What a build is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..errors import UsageError
from ..release.manifest import SPLITS
from ..renderers.style import Style, load_style
from ..tasks.base import Part, Task
from ..tasks.wording import PROMPTS, PromptName, Wording
from ..vision.profiles.profile import ModelProfile


@dataclass(frozen=True, kw_only=True)
class Options:
    out: Path = Path("pixelworld")
    splits: Sequence[str] = ("test",)
    subsets: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by task; one that is not named is built whole
    code: Mapping[str, str] = field(default_factory=dict)  # by task: a digest of the user's code; see `code_digest`
    limit: int | None = None  # rows per subset
    seed: int = 0
    style: Style = field(default_factory=lambda: load_style("paper"))
    prompt: PromptName | None = None  # each task's default if None
    instruction: str | None = None  # in place of each task's own
    model: ModelProfile | None = None  # the pages are checked against it, and not shaped for it
    strict: bool = False
    workers: int | None = None  # as many as there are cores, and work for them, if None
    executor: Literal["local", "ray"] = "local"
    shard: tuple[int, int] | None = None  # build share I of N, and leave the manifest to a later run
    dry_run: bool = False

    def __post_init__(self) -> None:
        if not self.splits or any(split not in SPLITS for split in self.splits):
            raise UsageError(f"the splits are {' and '.join(SPLITS)}, not {','.join(map(str, self.splits))!r}.")
        if self.prompt not in (None, *PROMPTS):
            raise UsageError(f"the prompts are {', '.join(PROMPTS)}, not {self.prompt!r}.")
        if self.instruction is not None and not (isinstance(self.instruction, str) and self.instruction.strip()):
            raise UsageError("--instruction needs a text, such as 'Answer with {form}.'. Give one, or leave it out.")
        if self.executor not in ("local", "ray"):
            raise UsageError(f"the executors are local and ray, not {self.executor!r}.")
        for name, value in (("limit", self.limit), ("workers", self.workers)):
            if value is not None and (type(value) is not int or value < 1):
                raise UsageError(f"{name} must be a whole number of 1 or more, not {value!r}.")
        if type(self.seed) is not int or not 0 <= self.seed < 2**63:
            raise UsageError(f"the seed must be a whole number from 0 to 2**63 - 1, not {self.seed!r}.")

    @property
    def reader(self) -> ModelProfile | None:
        """The model that will read the pages, if it is known."""
        return self.model or self.style.profile

    def asks_for(self, task: Task, part: Part) -> bool:
        return part.split in self.splits and part.subset in self.subsets.get(task.name, [part.subset])

    def wording_for(self, task: Task) -> Wording:
        return Wording(self.prompt or task.default_prompt, self.instruction)

    def variant(self, task: Task, modality: str = "peap") -> str:
        """Text knows no style, so the styles of one prompt share a text config."""
        prompt = self.wording_for(task).name
        names = (prompt if prompt != task.default_prompt else "", self.style.variant if modality != "text" else "")
        return "_".join(filter(None, names))
