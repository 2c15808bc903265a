"""What an export can be asked for, and which requests do not go together."""

from collections.abc import Collection
from dataclasses import dataclass
from numbers import Real

from ..errors import UsageError
from ..release.manifest import SPLITS, Config
from ..vision.profiles.profile import ModelProfile
from .trainers import TRAINERS

OBJECTIVES = ("answer", "transcribe", "locate")


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    trainer: str
    split: str
    allow_test: bool
    objective: str
    model: ModelProfile | None
    targets_from: str | None
    run_code: bool
    text_share: float
    seed: int
    limit: int | None
    skip_reserved: bool

    def __post_init__(self) -> None:
        self._check_values()
        if self.split == "test" and not self.allow_test:
            raise UsageError(
                "a model trained on test rows can no longer be scored on them. If you mean to, add --allow-test."
            )
        if self.text_share and self.objective != "answer":
            raise UsageError(
                f"--text-share does not go with --objective {self.objective}: a row of text has nothing to read."
            )
        if self.objective == "locate" and not self.model:
            raise UsageError(
                "--objective locate needs --model, such as qwen2.5-vl: each family writes boxes in its own coordinates."
            )
        if self.model and self.objective != "locate":
            raise UsageError("--model chooses the coordinates of --objective locate. Add that, or leave --model out.")
        if self.targets_from and self.objective != "answer":
            raise UsageError(
                f"--targets-from does not go with --objective {self.objective}, which has its own targets."
            )
        if self.targets_from and TRAINERS[self.trainer].rewarded:
            raise UsageError(
                f"--targets-from does not go with --format {self.trainer}, which learns from rewards and has no "
                "targets. Choose trl, llama-factory or ms-swift."
            )
        if self.run_code and not self.targets_from:
            raise UsageError(
                "--run-code checks the programs of --targets-from. Leave it out: for reinforcement learning, it is "
                "the reward function that takes run_code=True."
            )

    def check_config(self, config: Config) -> None:
        if self.split == "train" and "train" not in config.splits:
            raise UsageError(
                f"{config.name} has no train split in this release. Add one with `pixelworld render --splits train` or "
                "`pixelworld convert --split train`, or export its test rows with --split test --allow-test."
            )
        if config.modality == "text" and (self.text_share or self.objective != "answer"):
            flag = "--text-share" if self.text_share else f"--objective {self.objective}"
            raise UsageError(f"{flag} needs pages, and {config.name} has none. Use peap.")

    def _check_values(self) -> None:
        _one_of("--format", self.trainer, TRAINERS)
        _one_of("--split", self.split, SPLITS)
        _one_of("--objective", self.objective, OBJECTIVES)
        if not isinstance(self.text_share, Real) or not 0 <= self.text_share <= 1:
            raise UsageError(f"--text-share must be a number from 0 to 1, not {self.text_share!r}.")
        if type(self.seed) is not int:
            raise UsageError(f"--seed must be a whole number, not {self.seed!r}.")
        if self.limit is not None and (type(self.limit) is not int or self.limit < 1):
            raise UsageError(f"--limit must be a whole number of at least 1, not {self.limit!r}.")
        for name in ("allow_test", "run_code", "skip_reserved"):
            if not isinstance(value := getattr(self, name), bool):
                raise UsageError(f"{name} must be True or False, not {value!r}.")


def _one_of(flag: str, value: object, known: Collection[str]) -> None:
    if value not in tuple(known):
        raise UsageError(f"{flag} must be one of {', '.join(known)}, not {value!r}.")
