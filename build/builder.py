"""The `datasets` builder: a config's rows on demand, with no release. They come from the code that fills shards."""

import inspect
import os
import re
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from typing import Any

import datasets
import pyarrow as pa
from datasets.exceptions import DatasetGenerationError

from ..errors import PixelWorldError, UsageError
from ..release.manifest import ONLY_SUBSET, config_name, counted, digest
from ..release.reader import unknown_config
from ..release.schema import FEATURES
from ..renderers.style import PRESETS, Style, load_style
from ..tasks.base import Modality, Task
from ..tasks.prompts import PROMPTS, PromptName
from ..tasks.registry import TASKS
from ..tasks.sources.fetching import open_source
from .jobs import TaskLayout
from .plan import check_task
from .records import TaskRecords
from .settings import Options, variant_name
from .shard import Job, ShardCounts, row_groups


@dataclass(frozen=True)
class _Named:
    """What a config's name says."""

    task: Task
    subset: str | None
    modality: Modality
    prompt: PromptName | None = None
    style: Style | None = None


def _named_configs() -> dict[str, _Named]:
    """Return every task and subset, in every prompt and in the styles that a name alone can stand for."""
    named = {}
    for style in (*PRESETS.values(), load_style("paper", ["table_engine=dataframe_image"])):
        tasks = [task for task in TASKS.values() if style.table_engine == "native" or task.name == "tablebench"]
        look = style.variant
        for task, prompt in product(tasks, PROMPTS):
            subsets = dict.fromkeys(part.subset for part in task.parts if part.subset != ONLY_SUBSET)
            for subset, modality in product([None, *subsets], task.modalities):
                name = config_name(task.name, subset, variant_name(task, modality, prompt, look), modality)
                fixed = style if look and modality != "text" else None
                named[name] = _Named(task, subset, modality, prompt if prompt != task.default_prompt else None, fixed)
    return named


_NAMED = _named_configs()


@dataclass
class PixelWorldConfig(datasets.BuilderConfig):  # type: ignore[misc]
    fingerprint: str = ""

    def create_config_id(self, config_kwargs: dict[str, Any], custom_features: Any = None) -> str:
        """The cache's key. Arguments would not do: a source can change under the same name."""
        return f"{self.name}-{digest(self.fingerprint, custom_features)}"


class PixelWorld(datasets.ArrowBasedBuilder):  # type: ignore[misc]
    """Renders one config. The arguments mean what the flags of `pixelworld render` do.

    `overrides` holds the `KEY=VALUE` strings of `--set`. The source's files are fetched here, since their
    contents are part of the cache's key.
    """

    BUILDER_CONFIG_CLASS = PixelWorldConfig
    BUILDER_CONFIGS: Sequence[PixelWorldConfig] = [PixelWorldConfig(name=name) for name in _NAMED]

    def __init__(
        self,
        *,
        config_name: str | None = None,
        source: str | os.PathLike[str] = "hub",
        splits: Sequence[str] = ("test",),
        limit: int | None = None,
        seed: int = 0,
        style: str | os.PathLike[str] | Style | None = None,
        overrides: Sequence[str] = (),
        prompt: PromptName | None = None,
        strict: bool = False,
        source_revision: str | None = None,
        instruction: str | None = None,
        **builder_options: Any,
    ) -> None:
        if config_name not in _NAMED:
            raise unknown_config(config_name or "", _NAMED, "in PixelWorld")
        named = _NAMED[config_name]
        task, modality = named.task, named.modality
        chosen = load_style(os.fspath(style) if isinstance(style, os.PathLike) else style or named.style or "paper")
        if named.style not in (None, chosen) or (prompt and named.prompt not in (None, prompt)):
            raise UsageError(f"{config_name} names its variant already. Leave out the style and the prompt.")
        options = Options(
            splits=splits,
            subsets={task.name: [named.subset]} if named.subset else {},
            limit=limit,
            seed=seed,
            style=chosen,
            set=overrides,
            prompt=prompt or named.prompt,
            instruction=instruction,
            strict=strict,
        )
        self._jobs, fingerprint = _lay_out(named, options, os.fspath(source), source_revision)
        self._description = f"{task.title or task.name}, as {modality}{' (sample)' if source == 'sample' else ''}"
        self._upstream = task.upstream
        builder_options.setdefault("dataset_name", "pixelworld")
        super().__init__(config_name=config_name, fingerprint=fingerprint, **builder_options)

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(
            description=self._description,
            features=datasets.Features.from_dict(FEATURES),
            license=self._upstream.licence,
            citation=self._upstream.citation,
        )

    def _split_generators(self, dl_manager: object) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(split, gen_kwargs={"jobs": jobs}) for split, jobs in self._jobs.items()]

    def _generate_tables(self, jobs: list[Job]) -> Iterator[tuple[str, pa.Table]]:
        for job in jobs:
            for index, table in enumerate(row_groups(job, tally := ShardCounts())):
                yield f"{job.path}/{index}", table
            if tally.damaged:
                warnings.warn(
                    f"{job.task.name}/{job.part.subset} is loaded without {counted(tally.damaged, 'row')} whose "
                    "picture or video is absent or damaged. strict=True stops at the first, and names it.",
                    stacklevel=2,
                )


def _lay_out(named: _Named, options: Options, spec: str, revision: str | None) -> tuple[Mapping[str, list[Job]], str]:
    task = named.task
    declared = {part.split for part in task.parts if named.subset in (None, part.subset)}
    if lacking := set(options.splits) - declared:
        raise UsageError(f"{'_'.join(filter(None, (task.name, named.subset)))} has no {lacking.pop()} split.")
    source = open_source(spec, {task.name: revision} if revision else {})
    limits = {(part.subset, part.split): options.limit for part in task.parts if options.asks_for(task, part)}
    plan = check_task(task, {named.modality: limits}, source, options)
    for note in plan.notes:
        warnings.warn(note, stacklevel=4)
    layout = TaskLayout(TaskRecords(plan, source, options), source, options)
    blueprint = layout.blueprint(named.modality)
    jobs: dict[str, list[Job]] = {}
    for job in blueprint.jobs:
        jobs.setdefault(job.part.split, []).append(layout.ready(job))
    return jobs, digest([section.fingerprint for section in blueprint.config.sections], options.strict)


@contextmanager
def _bars_on_a_terminal_only() -> Iterator[None]:
    hide = datasets.is_progress_bar_enabled() and datasets.config.HF_DATASETS_DISABLE_PROGRESS_BARS is None
    if hide := hide and not sys.stderr.isatty():
        datasets.disable_progress_bars()
    try:
        yield
    finally:
        if hide:
            datasets.enable_progress_bars()


def load(
    name: str, split: str | None = None, *, streaming: bool = False, num_proc: int | None = None, **options: Any
) -> Any:
    """Render a config, or take it from the `datasets` cache, and return what `load_dataset` would.

    `options` are those of `PixelWorld`: source, seed, style, overrides, prompt, limit, strict, splits, cache_dir.
    With `streaming`, rows are drawn as they are read and nothing is stored.
    """
    known = {name for one in (PixelWorld, datasets.DatasetBuilder) for name in inspect.signature(one).parameters}
    if unknown := sorted(set(options) - known):  # else it would be found only after the download
        raise UsageError(f"load takes no {unknown[0]!r}. To open a release that is built, use datasets.load_dataset.")
    if split is not None:
        options.setdefault("splits", list(dict.fromkeys(re.findall(r"[A-Za-z_]\w*", str(split)))))
    builder = PixelWorld(config_name=name, **options)
    if streaming:
        return builder.as_streaming_dataset(split=split)
    try:
        with _bars_on_a_terminal_only():
            builder.download_and_prepare(num_proc=num_proc)
    except DatasetGenerationError as error:
        if isinstance(error.__cause__, PixelWorldError):
            raise error.__cause__ from None
        raise
    return builder.as_dataset(split=split)
