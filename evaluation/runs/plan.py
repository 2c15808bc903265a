"""What a command will ask, and whether it may join what the run folder already holds."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pixelworld

from ...errors import UsageError
from ...release.manifest import Config, config_name, digest
from ...release.reader import Release
from ...scoring.grading import COLUMNS
from ...scoring.version import SCORER_VERSION
from ...tasks.registry import GROUPS
from . import journal
from .arm import ANSWER, Arm, Subset
from .folder import REPLIES, ROWS, RUN_FILE, Run
from .journal import Record
from .sample import choose
from .settings import Settings
from .ways import check_way, has_code

SPLIT = "test"
MODALITIES = ("text", "semi", "peap")
MAX_TOKENS, MAX_TOKENS_WITH_TOOLS = 2048, 8192


@dataclass(frozen=True)
class Work:
    arm: Arm
    rows: list[Record]  # those that this command names
    pending: list[str]  # the ids of those without a reply

    @property
    def has_code(self) -> bool:
        return not self.arm.transcribe and has_code(self.rows)


@dataclass(frozen=True)
class Plan:
    run: Run
    work: list[Work]
    skipped: list[str]  # configs with no page to transcribe

    def save(self) -> None:
        run = self.run
        if any(work.pending for work in self.work):
            run.package_version, run.scorer_version = pixelworld.__version__, SCORER_VERSION
        if not (run.root / RUN_FILE).exists():
            run.save()  # first, so that a kill never leaves a folder that is not a run
        for work in self.work:
            old = run.arms.get(work.arm.name)
            kept = [row for row in run.rows(old).values() if row["subset"] not in work.arm.subsets] if old else []
            journal.replace(run.path(work.arm, ROWS), map(json.dumps, kept + work.rows))
            journal.drop_torn_end(run.path(work.arm, REPLIES))
            subsets = {**(old.subsets if old else {}), **work.arm.subsets}
            run.arms[work.arm.name] = replace(work.arm, subsets=subsets)
        run.save()


def find_configs(release: Release, names: Sequence[str]) -> list[Config]:
    """A name without a modality stands for all of them, and a group for those of its tasks that the release holds.

    Subsets of one task come back as one config.
    """
    known = set(release.config_names())
    wanted: dict[str, set[str]] = {}
    for name in names:
        meant = (f"{task}_{modality}" for task in GROUPS.get(name, [name]) for modality in MODALITIES)
        modalities = [one for one in meant if one in known]
        for config in map(release.config, modalities if modalities and name not in known else [name]):
            whole = config_name(config.task, None, config.variant, config.modality)
            wanted.setdefault(whole, set()).update(section.subset for section in config.sections_of(SPLIT))
    configs = []
    for whole, subsets in wanted.items():
        config = release.config(whole)
        configs.append(replace(config, sections=tuple(s for s in config.sections_of(SPLIT) if s.subset in subsets)))
    return configs


def make_plan(release: Release, configs: Sequence[Config], settings: Settings, out: Path) -> Plan:
    """Reads `out`, and writes nothing."""
    run = _resume(release, settings, out)
    work, skipped = [], []
    for config in configs:
        rows = list(_chosen_rows(release, config, settings))
        if not rows:
            skipped.append(config.name)
            continue
        if not settings.transcribe and any(json.loads(row["meta"]).get("unlabelled") for row in rows):
            raise _no_golds(release, config)
        arm = _arm(release, config, settings, rows)
        check_way(arm, rows)
        if arm.name in run.arms:
            _check_settings(run, run.arms[arm.name], arm)
        answered = run.replies(arm)
        work.append(Work(arm, rows, [row["id"] for row in rows if row["id"] not in answered]))
    if not work:
        what = "no page drawn from its text alone" if settings.transcribe else "no rows"
        raise UsageError(f"{', '.join(skipped)}: {what}. Name the peap config of a text task, such as gsm8k_peap.")
    if settings.image_prompt is not None and all(one.arm.image_prompt is None for one in work):
        raise UsageError(
            "--image-prompt replaces the line that goes beside the pages of a peap config, and none is named. "
            "In text and semi configs that text is the question itself."
        )
    return Plan(run, work, skipped)


def _no_golds(release: Release, config: Config) -> UsageError:
    message = f"{config.name} has no gold answers. Convert a file that holds them, with --answer-column."
    for other in release.manifest.configs.values():
        rows = (
            release.rows(other.name, SPLIT, ["render"]) if other.task == config.task and SPLIT in other.splits else ()
        )
        if any(json.loads(row["render"]).get("transcript") for row in rows):
            return UsageError(f"{message} Or evaluate {other.name} with --transcribe.")
    return UsageError(message)


def _resume(release: Release, settings: Settings, out: Path) -> Run:
    run = Run(root=out, model=str(settings.model), server=settings.server, release=str(release.root.resolve()))
    if not (out / RUN_FILE).exists():
        return run
    old = Run.open(out)
    # What was never answered binds nothing, so a misspelt model does not spoil the folder.
    run.arms = {name: arm for name, arm in old.arms.items() if old.was_asked(arm)}
    if not run.arms:
        return run
    if (old.model, old.server is None) != (run.model, run.server is None):
        where = "run locally" if old.server is None else "through a server"
        raise UsageError(f"{out} holds replies of {old.model}, {where}. Give another --out for another model.")
    for arm in run.arms.values():
        config = release.manifest.configs.get(arm.config)
        if config is None or any(_fingerprint(config, name) != was.fingerprint for name, was in arm.subsets.items()):
            raise UsageError(
                f"{out} holds replies on another release: {arm.config} in {release.root} is "
                f"{'missing' if config is None else 'not the one that was asked'}. Give another --out; "
                f"`pixelworld report {out}` still works."
            )
    return replace(run, notes=old.notes, package_version=old.package_version, scorer_version=old.scorer_version)


def _check_settings(run: Run, old: Arm, new: Arm) -> None:
    if old.max_tokens != new.max_tokens:
        difference = f"--max-tokens {old.max_tokens}"
    elif old.system_prompt != new.system_prompt:
        difference = "no --system-prompt" if old.system_prompt is None else "another --system-prompt"
    elif old.processor != new.processor:
        difference = " ".join(f"--processor {option}" for option in old.processor) or "no --processor"
    else:
        return
    raise UsageError(f"{run.root} holds {old.name} asked with {difference}. Keep to that, or give another --out.")


def _fingerprint(config: Config, subset: str) -> str:
    return digest([s.fingerprint for s in config.sections if (s.split, s.subset) == (SPLIT, subset)])


def _chosen_rows(release: Release, config: Config, settings: Settings) -> Iterator[Record]:
    shards = config.shards(SPLIT)
    index = (row for shard in shards for row in release.shard_rows(shard, ["id", "subset", "meta"]))
    ids = choose(index, settings.limit, settings.seed)
    for shard in shards:
        for row in release.shard_rows(shard, [*COLUMNS, "render"], ids):
            render = json.loads(row.pop("render"))
            if render.get("transcript") or not settings.transcribe:
                yield {**row, "pixel_hash": render.get("pixel_hash")}


def _arm(release: Release, config: Config, settings: Settings, rows: Sequence[Record]) -> Arm:
    chosen = Counter(row["subset"] for row in rows)
    subsets = {}
    for name in config.subsets:
        sections = config.only(name).sections
        total = sum(section.rows for section in sections)
        subsets[name] = Subset(
            fingerprint=_fingerprint(config, name),
            rows=total,
            chosen=chosen[name],
            limit=settings.limit if settings.limit and chosen[name] < total and settings.limit < total else None,
            seed=settings.seed,
            release_limit=next((section.limit for section in sections if section.limit), None),
        )
    has_images = any(row["pixel_hash"] for row in rows)
    tools = settings.tools and has_images
    whole = release.config(config.name)
    arm = Arm(
        task=config.task,
        variant=config.variant,
        modality=config.modality,
        prompt=config.prompt,
        average=config.average,
        sample=config.source == "sample",
        fast=settings.fast or settings.prune_random,
        prune_random=settings.prune_random,
        prefill=None if settings.likelihood and settings.prefill_text == ANSWER else settings.prefill_text,
        likelihood=settings.likelihood,
        image_prompt=settings.image_prompt if config.modality == "peap" else None,
        dtype=settings.dtype,
        tools=tools,
        transcribe=settings.transcribe,
        max_tokens=settings.max_tokens or (MAX_TOKENS_WITH_TOOLS if tools else MAX_TOKENS),
        system_prompt=settings.system_text,
        processor=sorted(settings.processor_options),
        subsets=subsets,
        all_subsets=list(dict.fromkeys(section.subset for section in whole.sections_of(SPLIT))),
        absent=list(whole.absent_subsets(SPLIT)),
    )
    return arm if has_images else arm.without_images()
