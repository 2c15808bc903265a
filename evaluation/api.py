"""`pixelworld.evaluate`: ask a model about configs of a release, and report the run."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from ..errors import as_path
from ..release.reader import Release
from .backends.local import ModelCache
from .report.api import Report, report
from .runs.asking import Asked, Observer, ask
from .runs.settings import Pairs, Settings

__all__ = ["Evaluation", "ModelCache", "Observer", "evaluate"]


@dataclass(frozen=True)
class Evaluation(Asked):
    report: Report  # of the whole folder

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


def evaluate(
    release: str | Path,
    configs: str | Sequence[str],
    *,
    model: str | Path,
    out: str | Path,
    split: str = "test",
    limit: int | None = None,
    seed: int = 0,
    max_tokens: int | None = None,
    system_prompt: str | Path | None = None,
    request: Pairs = None,
    run_code: bool = False,
    prefill: bool | str = False,
    likelihood: bool = False,
    shots: int = 0,
    image_prompt: str | None = None,
    tools: bool = False,
    boxes: str | None = None,
    transcribe: bool = False,
    transcribe_first: bool = False,
    base_url: str | None = None,
    concurrency: int | None = None,
    retries: int | None = None,
    timeout: float | None = None,
    fast: bool = False,
    prune_random: bool = False,
    fast_encoder: bool = False,
    batch_size: int | None = None,
    processor: Pairs = None,
    device: str | None = None,
    dtype: str | None = None,
    cache: ModelCache | None = None,
    observer: Observer | None = None,
) -> Evaluation:
    """Ask `model` the rows of `configs` that the run in `out` has no reply to, and write the run's report.

    The keywords are the flags of `pixelworld evaluate`. Calls that share a `cache` load a local model only once.
    """
    given = locals()
    settings = Settings(**{field.name: given[field.name] for field in fields(Settings)})
    observer = observer or Observer()
    names = [configs] if isinstance(configs, str) else list(configs)
    opened = Release.open(as_path(release, "the release"))
    asked = ask(opened, names, settings, as_path(out, "--out"), cache=cache, observer=observer)
    return Evaluation(**vars(asked), report=report(asked.out, run_code=run_code, on_note=observer.noted))
