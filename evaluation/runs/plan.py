"""What a command will ask."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pixelworld

from ...errors import UsageError
from ...release.manifest import Config
from ...release.reader import Release
from ...scoring.grading import COLUMNS
from ...scoring.version import SCORER_VERSION
from ...vision.profiles.lookup import find_profile
from ..backends.redaction import split_credentials
from . import journal
from .condition import ANSWER, Condition, Subset
from .folder import REPLIES, ROWS, RUN_FILE, Run
from .journal import Record
from .legibility import legibility_note
from .resuming import check_settings, fingerprint, forget, stale_replies
from .sample import choose
from .settings import Settings
from .shots import choose_examples
from .ways import check_way, has_code, way_notes

MAX_TOKENS, MAX_TOKENS_WITH_TOOLS = 2048, 8192
_NEEDED_OF_RENDER = ("size", "sizes", "drawn")
# In rows.jsonl, so that a report outlives its release.
_KEPT_OF_RENDER = {"pixel_hash": "pixel_hash", "type_size": "size", "page_sizes": "sizes", "budget": "vision_tokens"}


@dataclass(frozen=True)
class Work:
    condition: Condition
    rows: list[Record]  # those that this command names
    pending: list[str]  # the ids of those without a reply
    stale: set[str]  # the ids of replies to rows that were damaged when they were asked

    @property
    def has_code(self) -> bool:
        return not self.condition.transcribe and has_code(self.rows)


@dataclass(frozen=True)
class Plan:
    run: Run
    work: list[Work]
    skipped: list[str]  # configs with no page to transcribe
    notes: list[str]

    def save(self) -> None:
        run = self.run
        if any(work.pending for work in self.work):
            run.package_version, run.scorer_version = pixelworld.__version__, SCORER_VERSION
        if not (run.root / RUN_FILE).exists():
            run.save()  # first, so that a kill never leaves a folder that is not a run
        for work in self.work:
            old = run.conditions.get(work.condition.name)
            kept = [row for row in run.rows(old).values() if row["subset"] not in work.condition.subsets] if old else []
            journal.replace(run.path(work.condition, ROWS), map(json.dumps, kept + work.rows))
            journal.drop_torn_end(run.path(work.condition, REPLIES))
            forget(run.path(work.condition, REPLIES), work.stale)
            subsets = {**(old.subsets if old else {}), **work.condition.subsets}
            run.conditions[work.condition.name] = replace(work.condition, subsets=subsets)
        run.save()


def make_plan(release: Release, configs: Sequence[Config], settings: Settings, run: Run) -> Plan:
    """Writes nothing."""
    work, skipped = [], []
    notes: list[str] = []
    profile = find_profile(str(settings.model))
    for config in configs:
        rows = list(_chosen_rows(release, config, settings))
        if not rows:
            skipped.append(config.name)
            continue
        if not settings.transcribe and any(json.loads(row["meta"]).get("unlabelled") for row in rows):
            raise _no_golds(release, config, settings.split)
        condition = _condition(release, config, settings, rows)
        check_way(condition, rows)
        notes += way_notes(condition, rows)
        records = [row.pop("render") for row in rows]
        if profile and (note := legibility_note(profile, condition.processor, records)):
            notes.append(f"{config.name}: {note}")
        if condition.name in run.conditions:
            check_settings(run, run.conditions[condition.name], condition)
        replies = run.replies(condition)
        if stale := stale_replies(release, condition, replies):
            notes.append(f"{condition.name}: {len(stale):,} of the replies were to damaged rows, and are dropped.")
        answered = replies.keys() - stale
        work.append(Work(condition, rows, [row["id"] for row in rows if row["id"] not in answered], stale))
    if not work:
        what = "no page drawn from its text alone" if settings.transcribe else "no rows"
        raise UsageError(f"{', '.join(skipped)}: {what}. Name the peap config of a text task, such as gsm8k_peap.")
    if settings.image_prompt is not None and all(one.condition.image_prompt is None for one in work):
        raise UsageError(
            "--image-prompt replaces the line that goes beside the pages of a peap config, and none is named. "
            "In text and semi configs that text is the question itself."
        )
    return Plan(run, work, skipped, notes)


def _no_golds(release: Release, config: Config, split: str) -> UsageError:
    message = f"{config.name} has no gold answers. Convert a file that holds them, with --answer-column."
    for other in release.manifest.configs.values():
        rows = (
            release.rows(other.name, split, ["render"]) if other.task == config.task and split in other.splits else ()
        )
        if any(json.loads(row["render"]).get("transcript") for row in rows):
            return UsageError(f"{message} Or evaluate {other.name} with --transcribe.")
    return UsageError(message)


def _chosen_rows(release: Release, config: Config, settings: Settings) -> Iterator[Record]:
    shards = config.shards(settings.split)
    index = (row for shard in shards for row in release.shard_rows(shard, ["id", "subset", "meta"]))
    ids = choose(index, settings.limit, settings.seed)
    for shard in shards:
        for row in release.shard_rows(shard, [*COLUMNS, "render"], ids):
            render = json.loads(row["render"])
            if render.get("transcript") or not settings.transcribe:
                needed = {key: render[key] for key in _NEEDED_OF_RENDER if key in render}
                yield {**row, "render": needed} | {name: render.get(key) for name, key in _KEPT_OF_RENDER.items()}


def _subsets(release: Release, config: Config, settings: Settings, rows: Sequence[Record]) -> dict[str, Subset]:
    chosen, asked = Counter(row["subset"] for row in rows), {row["id"] for row in rows}
    subsets = {}
    for name in config.subsets:
        part = config.only(name)
        total = part.count(settings.split)
        shots = settings.shots
        subsets[name] = Subset(
            fingerprint=fingerprint(config, settings.split, name),
            rows=total,
            chosen=chosen[name],
            limit=settings.limit if settings.limit and chosen[name] < total and settings.limit < total else None,
            seed=settings.seed,
            release_limit=part.limit(settings.split),
            left_out=part.damaged(settings.split),
            examples=choose_examples(release, config, name, shots, settings.seed, asked) if shots else [],
        )
    return subsets


def _condition(release: Release, config: Config, settings: Settings, rows: Sequence[Record]) -> Condition:
    has_images = any(row["pixel_hash"] for row in rows)
    tools = settings.tools and has_images
    whole = release.config(config.name)
    condition = Condition(
        task=config.task,
        variant=config.variant,
        modality=config.modality,
        prompt=config.prompt,
        average=config.average,
        sample=config.source == "sample",
        split=settings.split,
        fast=settings.fast or settings.prune_random or settings.fast_encoder,
        prune_random=settings.prune_random,
        fast_encoder=settings.fast_encoder,
        prefill=None if settings.likelihood and settings.prefill_text == ANSWER else settings.prefill_text,
        likelihood=settings.likelihood,
        shots=settings.shots,
        image_prompt=settings.image_prompt if config.modality == "peap" else None,
        dtype=settings.dtype,
        tools=tools,
        boxes=settings.box_system if tools else None,
        transcribe=settings.transcribe,
        transcribe_first=settings.transcribe_first,
        max_tokens=settings.max_tokens or (MAX_TOKENS_WITH_TOOLS if tools else MAX_TOKENS),
        system_prompt=settings.system_text,
        processor=sorted(settings.processor_options),
        request=split_credentials(settings.request_fields)[0],
        subsets=_subsets(release, config, settings, rows),
        all_subsets=list(dict.fromkeys(section.subset for section in whole.sections_of(settings.split))),
        absent=list(whole.absent_subsets(settings.split)),
    )
    return condition if has_images else condition.without_images()
