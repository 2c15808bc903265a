"""`pixelworld.export`: write a config in a trainer's format."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..errors import UsageError, as_path
from ..release.reader import Release
from ..vision.profiles.lookup import Model, load_profile
from .export import Tally, write_export
from .options import ExportOptions
from .trainers import TRAINERS


@dataclass(frozen=True, repr=False)
class Export:
    """It prints as the command does."""

    out: Path
    files: list[Path]  # of Parquet
    rows: int
    rows_with_images: int
    left_out: dict[str, int]  # rows of the release, by reason
    notes: list[str]
    usage: str  # the settings to give the trainer

    def __repr__(self) -> str:
        written = f"Wrote {self.rows:,} rows to {self.out}: {self.rows_with_images:,} with images."
        return "\n".join([written, *self.notes, self.usage])


def export(
    release: str | os.PathLike[str],
    config: str,
    *,
    format: str,
    out: str | os.PathLike[str],
    split: str = "train",
    allow_test: bool = False,
    objective: str = "answer",
    model: Model | None = None,
    targets_from: str | os.PathLike[str] | None = None,
    run_code: bool = False,
    text_share: float = 0.0,
    seed: int = 0,
    limit: int | None = None,
    skip_reserved: bool = False,
) -> Export:
    """Write one split of a config into `out`, a new or empty folder or an earlier export, for the trainer `format`.

    `objective` is "answer", "transcribe" or "locate", whose boxes are in the coordinates of `model`. `targets_from`
    is a run, whose correct replies to the rows as text become the targets.
    """
    options = ExportOptions(
        trainer=format,
        split=split,
        allow_test=allow_test,
        objective=objective,
        model=None if model is None else load_profile(model),
        targets_from=None if targets_from is None else str(as_path(targets_from, "--targets-from")),
        run_code=run_code,
        text_share=text_share,
        seed=seed,
        limit=limit,
        skip_reserved=skip_reserved,
    )
    if not isinstance(config, str):
        raise UsageError(f"export takes the name of one config, such as 'gsm8k_peap', not {config!r:.60}.")
    folder, opened = as_path(out, "--out"), Release.open(as_path(release, "the release")).checked()
    summary, tally = write_export(opened, opened.config(config), folder, options)
    return Export(
        out=folder,
        files=[folder / path for path in summary.paths],
        rows=tally.rows,
        rows_with_images=tally.rows_with_images,
        left_out=dict(tally.left_out),
        notes=_notes(tally, format, opened.sample),
        usage=TRAINERS[format].usage(summary, str(folder.resolve())),
    )


def _notes(tally: Tally, trainer: str, sample: bool) -> list[str]:
    notes = [
        f"Left out {count:,} row(s) {reason}, such as {tally.first_left_out[reason]}."
        for reason, count in tally.left_out.items()
    ]
    if tally.chats and not TRAINERS[trainer].takes_chats:
        notes.append(f"{trainer} takes one user turn, so the turns of {tally.chats:,} chat(s) are written out in it.")
    if tally.code_rows:
        notes.append(f"{tally.code_rows:,} row(s) are rewarded by running the model's code, which needs run_code.")
    if sample:
        notes.append("These are sample rows, not the benchmark.")
    return notes
