"""`pixelworld.mixture`: the rows that `export` would write, drawn when they are read and stored nowhere."""

import io
import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from PIL import Image

from ..commands import Converted, command, optional, setting
from ..release.reader import Release
from ..release.schema import Row
from ..renderers.style import Style, load_style
from .objectives import LeftOut
from .plan import VALIDATION, Plan, examples_of
from .settings import TrainingSettings
from .spool import Pick, temporary_spool
from .transform import EpochTransform

if TYPE_CHECKING:
    from datasets import Dataset


class MixtureSettings(TrainingSettings):
    style: Annotated[Converted[str | Path | Style | None, Style | None], optional(load_style)] = setting(
        "draw every page in this style, in place of its config's", default=None
    )


class MixtureTransform(EpochTransform):
    """Turns planned rows into a trainer's records, with their pages for this epoch."""

    def __init__(self, release: Release, settings: MixtureSettings, has_images: bool) -> None:
        super().__init__()
        self._release, self._settings, self._has_images = release, settings, has_images

    def __call__(self, batch: Mapping[str, Any]) -> Mapping[str, Any]:
        if "images" not in batch:  # one column was asked for by itself
            return batch
        records = [self._record(pickle.loads(pick)) for pick in batch["images"]]
        names = self._settings.trainer.schema(self._has_images).names
        return {name: [record[name] for record in records] for name in names}

    def _record(self, pick: Pick) -> Row:
        settings, source = self._settings, pick.source.redrawn(self._release, self._settings.style, self.epoch)
        try:
            example = examples_of(source.columns, self._release, settings)[pick.number]
        except LeftOut:  # as when this style's fonts lack a character of a transcript, which the stored page shows
            source, example = pick.source, pick.example
        images = source.images(self._release) if example.pages else []
        record = settings.trainer.record(example, pick.config, pick.position, images)
        if settings.trainer.decodes_images:
            record["images"] = [Image.open(io.BytesIO(image["bytes"])) for image in record["images"]]
        return record


@dataclass(frozen=True)
class Mixture:
    """Data sets for a trainer. The pages of `train` get a new look in each epoch, and those of `validation` do not."""

    train: "Dataset"
    validation: "Dataset | None"
    left_out: dict[str, int]  # rows of the release, by reason
    notes: list[str]
    transform: MixtureTransform

    def set_epoch(self, epoch: int) -> None:
        """Call it before iterating over each epoch. It reaches the workers that are running."""
        self.transform.set_epoch(epoch)


@command(MixtureSettings)
def mixture(settings: MixtureSettings) -> Mixture:
    """Return the training set that `export` would write with the same arguments, as data sets that draw their pages."""
    from datasets import Dataset

    with temporary_spool() as spool:
        plan = Plan(settings, spool)
        has_images = any(pick.example.pages for split in plan.splits for pick in spool.picks(split))
        transforms = {split: MixtureTransform(plan.release, settings, has_images) for split in plan.splits}
        splits = {}
        for split, transform in transforms.items():
            # What a row is drawn from waits in `images`, which a trainer keeps when it removes unused columns.
            rows = [
                {"id": pick.example.id, "config": pick.config, "images": pickle.dumps(pick)}
                for pick in spool.picks(split)
            ]
            splits[split] = Dataset.from_list(rows, split=split).with_transform(transform)
    main = settings.split
    return Mixture(splits[main], splits.get(VALIDATION), plan.total_left_out(), plan.notes(), transforms[main])
