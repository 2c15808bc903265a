"""What a command will ask: each condition, its rows, and those of them that still need a reply."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pixelworld

from ...errors import PixelWorldError, UsageError
from ...progress import log
from ...release.manifest import Config, counted
from ...release.reader import DamagedShardError, Release
from ...release.sampling import sampled_ids
from ...renderers.rendering import RENDERER_VERSION
from ...scoring.grading import COLUMNS
from ...scoring.version import SCORER_VERSION
from ..backends.redaction import split_credentials
from . import journal
from .condition import ANSWER, MAX_TOKENS, MAX_TOKENS_WITH_TOOLS, Condition, Subset
from .folder import REPLIES, ROWS, RUN_FILE, Run
from .journal import Record
from .resuming import check_settings, fingerprint, forget_unchecked, resume, stale_replies
from .selection import choose_examples, find_configs
from .settings import RunSettings
from .suitability import check_way, has_code, legibility_note, way_notes

RAISED_LIMITS = (8192, 32768)  # with which a cut-off reply is asked again, unless the user set the limit
_NEEDED_OF_RENDER = ("size", "sizes", "drawn")
# In rows.jsonl, so that a report outlives its release.
_KEPT_OF_RENDER = {"pixel_hash": "pixel_hash", "type_size": "size", "page_sizes": "sizes", "budget": "vision_tokens"}


@dataclass(frozen=True)
class Work:
    condition: Condition
    rows: list[Record]  # those that this command names
    limits: list[int]  # of a reply's tokens, in the order in which they are tried
    stale: set[str]  # the ids of replies to rows that were damaged when they were asked
    pending: list[str]  # the ids of the rows that will be asked

    def to_ask(self, replies: Mapping[str, Record], limit: int) -> list[str]:
        """Return the ids of the rows that have no reply, or one that was cut off at a lower limit."""

        def needs_more(reply: Record) -> bool:
            cut_off = reply.get("cut_off") or reply.get("transcript_cut_off")
            hopeless = reply.get("out_of_room") and limit != self.limits[0]
            return bool(cut_off and reply["max_tokens"] < limit and not hopeless)

        return [row["id"] for row in self.rows if row["id"] not in replies or needs_more(replies[row["id"]])]


@dataclass(frozen=True)
class RunPlan:
    settings: RunSettings
    release: Release
    run: Run
    work: list[Work]
    skipped: list[str]  # configs with no page to transcribe

    @property
    def conditions(self) -> list[str]:
        return [work.condition.name for work in self.work]

    @property
    def requests(self) -> int:
        return sum(len(work.pending) for work in self.work)

    @property
    def has_golds(self) -> bool:
        return not all(_lacks_golds(work.condition, work.rows) for work in self.work)

    def describe(self, run_code: bool) -> str:
        with_tools = self.requests and any(work.condition.tools for work in self.work)
        more = ", and up to 4 more for each row that calls tools" if with_tools else ""
        lines = [f"{counted(self.requests, 'request')} to {self.run.label}{more}"]
        for work in self.work:
            saved = len(work.rows) - len(work.pending)
            answered = f" ({saved:,} already answered)" if saved else ""
            lines.append(f"  {work.condition.name}: {len(work.pending):,}{answered}")
        lines += [f"  {name}: left out, as it has no row that can be asked in this way" for name in self.skipped]
        if not run_code and any(has_code(work.rows) and not work.condition.transcribe for work in self.work):
            lines.append("Code is saved but not scored without --run-code, which `pixelworld report` takes too.")
        return "\n".join([*lines, ""])

    def save(self) -> None:
        """Write the conditions and their rows into the run."""
        run = self.run
        if self.requests:
            run.package_version, run.scorer_version = pixelworld.__version__, SCORER_VERSION
        if not (run.root / RUN_FILE).exists():
            run.save()  # first, so that a kill never leaves a folder that is not a run
        run.scrub()
        for work in self.work:
            new = work.condition
            old = run.conditions.get(new.name, new)
            others = [row for row in run.rows(old).values() if row["subset"] in old.subsets.keys() - new.subsets]
            run.rewrite(new, ROWS, others + work.rows)
            journal.drop_torn_end(run.path(new, REPLIES))
            run.forget(new, REPLIES, work.stale)
            if new.max_tokens != old.max_tokens:  # in older formats, only the condition knows a reply's limit
                run.rewrite(new, REPLIES, run.replies(old).values())
            run.conditions[new.name] = replace(new, subsets=old.subsets | new.subsets)
        run.save()


def make_plan(settings: RunSettings, repair: bool = False) -> RunPlan:
    """Return the plan. It writes nothing, except that with `repair` it drops replies that a damaged shard spoilt."""
    release = Release.open(settings.release).checked()
    configs = find_configs(release, settings.configs, settings.split)
    run = resume(release, settings)
    try:
        planned = {config.name: _work(release, config, settings, run) for config in configs}
    except DamagedShardError as error:
        if repair and (dropped := forget_unchecked(run, release, error)):
            raise PixelWorldError(
                f"{error} The run held {dropped:,} replies that may have been given to its damaged rows; "
                "they are dropped, and will be asked again."
            ) from None
        raise
    work = [one for one in planned.values() if one]
    skipped = [name for name, one in planned.items() if not one]
    if not work:
        what = "no page drawn from its text alone" if settings.transcribe else "no rows"
        raise UsageError(f"{', '.join(skipped)}: {what}. Name the peap config of a text task, such as gsm8k_peap.")
    if settings.image_prompt is not None and all(one.condition.image_prompt is None for one in work):
        raise UsageError(
            "--image-prompt replaces the line that goes beside the pages of a peap config, and none is named. "
            "In text and semi configs that text is the question itself."
        )
    return RunPlan(settings, release, run, work, skipped)


def _work(release: Release, config: Config, settings: RunSettings, run: Run) -> Work | None:
    if not (rows := list(_chosen_rows(release, config, settings))):
        return None
    condition = _condition(release, config, settings, rows)
    if _lacks_golds(condition, rows) and settings.split != "train":  # whose replies may serve as targets
        raise _no_golds(release, config, settings.split)
    if old := run.conditions.get(condition.name):
        limit = settings.max_tokens or max(condition.max_tokens, old.max_tokens)
        condition = replace(condition, max_tokens=limit, read_page=old.read_page)
        check_settings(run, old, condition)
    check_way(condition, rows)
    notes = list(way_notes(condition, rows))
    records = [row.pop("render") for row in rows]
    if settings.family and (note := legibility_note(settings.family, condition.processor, records)):
        notes.append(f"{config.name}: {note}")
    for note in notes:
        log.warning(note)
    run.notes += [note for note in notes if note not in run.notes]  # so that they stand beside the figures

    replies = run.replies(old or condition)
    if stale := stale_replies(release, condition, replies):
        log.warning(f"{condition.name}: {len(stale):,} of the replies were to damaged rows, and are dropped.")
    raised = [limit for limit in RAISED_LIMITS if limit > condition.max_tokens and settings.max_tokens is None]
    work = Work(condition, rows, [condition.max_tokens, *raised], stale, [])
    sound = {row_id: reply for row_id, reply in replies.items() if row_id not in stale}
    return replace(work, pending=list({row_id: None for limit in work.limits for row_id in work.to_ask(sound, limit)}))


def _lacks_golds(condition: Condition, rows: Sequence[Record]) -> bool:
    return not condition.transcribe and any(json.loads(row["meta"]).get("unlabelled") for row in rows)


def _no_golds(release: Release, config: Config, split: str) -> UsageError:
    message = f"{config.name} has no gold answers. Convert a file that holds them, with --answer-column."
    for other in release.manifest.configs.values():
        rows = (
            release.rows(other.name, split, ["render"]) if other.task == config.task and split in other.splits else ()
        )
        if any(json.loads(row["render"]).get("transcript") for row in rows):
            return UsageError(f"{message} Or evaluate {other.name} with --transcribe.")
    return UsageError(message)


def _chosen_rows(release: Release, config: Config, settings: RunSettings) -> Iterator[Record]:
    shards = config.shards(settings.split)
    index = (row for shard in shards for row in release.shard_rows(shard, ["id", "subset", "meta"]))
    ids = sampled_ids(index, settings.limit, settings.seed)
    for shard in shards:
        for row in release.shard_rows(shard, [*COLUMNS, "render"], ids):
            render = json.loads(row["render"])
            if render.get("transcript") or not settings.transcribe:
                needed = {key: render[key] for key in _NEEDED_OF_RENDER if key in render}
                yield {**row, "render": needed} | {name: render.get(key) for name, key in _KEPT_OF_RENDER.items()}


def _subsets(release: Release, config: Config, settings: RunSettings, rows: Sequence[Record]) -> dict[str, Subset]:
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
            miscounts=part.miscounts(settings.split),
            examples=choose_examples(release, config, name, shots, settings.seed, asked) if shots else [],
        )
    return subsets


def _condition(release: Release, config: Config, settings: RunSettings, rows: Sequence[Record]) -> Condition:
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
        read_page=tools and config.renderer_version == RENDERER_VERSION,  # another would break the pages elsewhere
        transcribe=settings.transcribe,
        transcribe_first=settings.transcribe_first,
        max_tokens=settings.max_tokens or (MAX_TOKENS_WITH_TOOLS if tools else MAX_TOKENS),
        system_prompt=settings.system_text,
        processor=sorted(settings.processor),
        request=split_credentials(settings.request)[0],
        subsets=_subsets(release, config, settings, rows),
        all_subsets=list(dict.fromkeys(section.subset for section in whole.sections_of(settings.split))),
        absent=list(whole.absent_subsets(settings.split)),
    )
    return condition if has_images else condition.without_images()
