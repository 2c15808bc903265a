"""What a training set can be asked to hold, and which requests do not go together."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal

from ..commands import (
    Converted,
    Count,
    OptionalPath,
    Seed,
    Settings,
    Share,
    UserPath,
    Whole,
    flag,
    optional,
    setting,
    to_list,
)
from ..errors import UsageError
from ..scoring.names import OwnMetric
from ..vision.profiles.profile import Model, ModelProfile, load_profile
from .trainers import TRAINERS, Trainer, TrainerName

Weights = dict[str, float | None]


def _to_weights(given: object) -> Weights:
    """Return each config's weight, or None where it has none, from CONFIG[:WEIGHT] strings or a dict."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        parts = [str(item).partition(":") for item in to_list(given)]
        pairs = [(name, weight if colon else None) for name, colon, weight in parts]
    try:
        weights = {str(name): None if weight is None else float(weight) for name, weight in pairs}
    except (TypeError, ValueError):
        weights = {}
    if not weights or not all(weight is None or 0 < weight < math.inf for weight in weights.values()):
        raise ValueError("Give a config, or several with weights above 0, such as gsm8k_peap:2 arc_peap:1.")
    if len(weights) < len(pairs):
        raise ValueError("Name each config once, and give it a larger weight if it should count more.")
    return weights


class RowSettings(Settings):
    """Which rows to take."""

    release: UserPath = setting("a release's folder", kw_only=False, metavar="RELEASE")
    config: Annotated[Converted[str | Iterable[str] | Mapping[str, float | None], Weights], _to_weights] = setting(
        "the configs to mix, such as gsm8k_peap:2 arc_peap:1", kw_only=False, repeated=True, metavar="CONFIG[:WEIGHT]"
    )
    rows: Count | None = setting("exactly this many rows, shared out by weight", default=None, metavar="N")
    validation: Whole = setting("this many more, with other questions, as a validation split", default=0, metavar="N")
    limit: Count | None = setting("at most this many rows, for a trial", default=None, metavar="N")
    text_share: Share = setting("give this share of the rows as tokens", default=0.0, metavar="P")
    seed: Seed = setting("chooses the rows, their order and the words to locate", default=0, metavar="N")
    split: Literal["train", "test"] = setting("the split that the rows come from", default="train")
    allow_test: bool = setting("needed with --split test", default=False)
    skip_reserved: bool = setting("leave out rows whose text holds <image>, <|im_end|> or the like", default=False)

    def check(self) -> None:
        if self.split == "test" and not self.allow_test:
            raise UsageError(
                "a model trained on test rows can no longer be scored on them. If you mean to, add --allow-test."
            )


class TargetSettings(Settings):
    """What the model learns."""

    format: TrainerName = setting("the trainer; the last three learn from rewards", default="trl")
    objective: Literal["answer", "transcribe", "locate"] = setting("what the model is asked to do", default="answer")
    model: Annotated[Converted[Model | None, ModelProfile | None], optional(load_profile)] = setting(
        "the family whose image tokens are counted, and in whose coordinates `locate` writes boxes",
        default=None,
        metavar="NAME",
    )
    targets_from: OptionalPath = setting(
        "take the targets from this run's correct replies to the rows as text", default=None, metavar="RUN"
    )
    unfiltered: bool = setting("take every whole reply of that run, right or wrong", default=False)
    run_code: bool = setting("run that run's programs, to see which are correct", default=False)
    metric: OwnMetric | None = setting(
        "judge that run's replies by a metric of your own: an installed one's name, or MODULE:FUNCTION",
        default=None,
        metavar="NAME",
    )

    @property
    def trainer(self) -> Trainer:
        return TRAINERS[self.format]

    def check(self) -> None:
        if self.objective == "locate" and not self.model:
            raise UsageError(
                "--objective locate needs --model, such as qwen2.5-vl: each family writes boxes in its own coordinates."
            )
        if self.targets_from and self.objective != "answer":
            raise UsageError(
                f"--targets-from does not go with --objective {self.objective}, which has its own targets."
            )
        if self.targets_from and self.trainer.rewarded:
            raise UsageError(
                f"--targets-from does not go with --format {self.format}, which learns from rewards and has no "
                "targets. Choose trl, llama-factory or ms-swift."
            )
        if self.unfiltered and not self.targets_from:
            raise UsageError("--unfiltered takes every reply of a run. Name the run with --targets-from.")
        for name in ("run_code", "metric"):
            if getattr(self, name) and not self.targets_from:
                raise UsageError(
                    f"{flag(name)} checks the replies of --targets-from. Leave it out: for reinforcement learning, "
                    f"it is the reward function that takes {name}."
                )


class TrainingSettings(RowSettings, TargetSettings):
    """A training set."""

    def check(self) -> None:
        if self.text_share and self.objective != "answer":
            raise UsageError(
                f"--text-share does not go with --objective {self.objective}: a row of text has nothing to read."
            )
