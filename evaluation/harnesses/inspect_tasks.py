"""Any config of a release as the Inspect task `pixelworld/benchmark`. Inspect imports this through its entry point."""

# Inspect is an extra, so the type check does not see its decorators.
# mypy: disable-error-code="untyped-decorator"

from collections import Counter
from typing import Any

from anyio import to_thread
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText, GenerateConfig
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, generate, solver

from ...errors import UsageError
from ...release.reader import Release
from ...release.sampling import sampled_ids
from ...scoring.grading import COLUMNS
from ...vision.pictures import stored_image_uri
from ..runs.condition import MAX_TOKENS
from ..score import SPLIT, caveats, versions
from .records import first_rows, graded, totals, why_unscorable

# Inspect hides a row that has no value from the metric, which must see it in order to leave out its like.
_NOT_SCORED = "not scored"


@task
def benchmark(
    config: str, release: str = "pixelworld", limit: int | None = None, seed: int = 0, run_code: bool = False
) -> Task:
    """Return one config as a task. `limit` and `seed` take the rows that `pixelworld evaluate` takes."""
    opened = Release.open(release).checked()
    chosen = opened.config(config)
    if limit is not None and (not isinstance(limit, int) or limit < 1):
        raise UsageError(f"limit={limit!r} is not a whole number of 1 or more.")
    if not isinstance(run_code, bool):
        raise UsageError(f"run_code={run_code!r} is neither true nor false.")
    if reason := why_unscorable(first_rows(opened, chosen), run_code, "-T run_code=true"):
        raise UsageError(f"{config} cannot be scored: {reason}.")
    ids = sampled_ids(opened.rows(config, SPLIT, ["id", "subset", "meta"]), limit, seed)
    samples = [
        Sample(row.pop("prompt"), id=row["id"], target=row["answers"], metadata={**row, "shard": number})
        for number, shard in enumerate(chosen.shards(SPLIT))
        for row in opened.shard_rows(shard, [*COLUMNS, "prompt"], ids)
    ]
    return Task(
        dataset=MemoryDataset(samples, name=config + " (sample)" * opened.sample),
        # As setup, so that the images stay when another solver is chosen.
        setup=attach_images(str(opened.root.resolve()), config),
        solver=generate(),
        scorer=grade(run_code),
        metrics=[measures(chosen.average)],
        config=GenerateConfig(temperature=0, max_tokens=MAX_TOKENS),
        version=chosen.task_version,
        metadata={"fingerprint": chosen.fingerprint(SPLIT), **versions(), "notes": caveats(chosen, opened.sample)},
    )


@solver
def attach_images(release: str, config: str) -> Solver:
    """Read a row's images only when its turn comes: those of a whole config can outgrow the memory."""
    opened = Release.open(release)
    shards = opened.config(config).shards(SPLIT)

    def read(row: dict[str, Any]) -> list[ContentImage]:
        (stored,) = opened.shard_rows(shards[row["shard"]], ["images"], {row["id"]})
        return [ContentImage(image=stored_image_uri(image["bytes"])) for image in stored["images"]]

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        images = await to_thread.run_sync(read, state.metadata)
        state.messages = [ChatMessageUser(content=[*images, ContentText(text=state.input_text)])]
        return state

    return solve


@metric(scores="unreduced")  # Inspect's reducer would keep the first epoch's marks alone
def measures(average: str = "rows") -> Metric:
    def compute(scores: list[SampleScore]) -> dict[str, float]:
        records, epochs = [], Counter[str]()
        for record in filter(None, (one.score.metadata for one in scores)):
            epochs[record["id"]] += 1
            records.append(record | {key: f"{record[key]}/{epochs[record['id']]}" for key in ("id", "group")})
        failed = len(scores) - len(records)
        return totals(records, average) | ({"failed_requests": failed} if failed else {})

    return compute


@scorer(metrics=[measures()])
def grade(run_code: bool = False) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        # A reply that was withheld, or that is empty for no known reason, is no wrong answer.
        reason = state.output.stop_reason if state.output.choices else "unknown"
        if reason == "content_filter" or (reason in ("unknown", "model_length") and not state.output.completion):
            return Score(value=_NOT_SCORED, explanation=f"the request failed (stop reason {reason})")
        cut_off = None if reason == "unknown" else reason in ("max_tokens", "model_length")
        record = await to_thread.run_sync(graded, state.metadata, state.output.completion, run_code, cut_off)
        result = record["grade"]
        value = _NOT_SCORED if result["score"] is None else result["score"]
        return Score(value=value, answer=result["extracted"], explanation=result["detail"] or None, metadata=record)

    return score
