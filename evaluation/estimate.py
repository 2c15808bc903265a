"""What a plan would cost, worked out without asking the model."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..tables import NOTHING, Table
from ..vision.profiles.cost import marker_tokens, page_sizes
from ..vision.profiles.profile import load_profile
from .report.statistics import detectable_gap
from .runs.conversation import Conversations
from .runs.plan import RunPlan
from .runs.settings import Prices
from .runs.suitability import with_processor

_ASSUMED_FAMILY = "qwen2.5-vl"
_SUMMED = ("requests", "text_tokens", "image_tokens", "prompt_cost", "reply_tokens", "reply_cost")


@dataclass(frozen=True)
class Estimate:
    """The first request of each row that has no reply yet."""

    model: str
    requests: int
    text_tokens: int
    image_tokens: int
    reply_tokens: int  # if every reply runs to its limit
    prompt_cost: float | None
    reply_cost: float | None
    rows: dict[str, int]  # of each task, answered or not
    notes: list[str]

    def __str__(self) -> str:
        return describe([self])


def estimate(plan: RunPlan, prices: Prices) -> Estimate:
    """Count the tokens of the requests that the plan would send."""
    settings = plan.settings
    family = with_processor(settings.family or load_profile(_ASSUMED_FAMILY), settings.processor)
    text = images = replies = 0
    for work in plan.work:
        conversations = Conversations(plan, work.condition)
        for row in conversations.rows(work.pending):
            request = conversations.start(row).request()
            text += settings.count_tokens(request.text)
            sizes = page_sizes(request.images)
            images += family.tokens(sizes)
            text += marker_tokens(sizes, family)
            replies += 0 if request.options else request.max_tokens
    notes = []
    if images and not settings.family:
        notes.append(f"its family is unknown, so images are counted as for {family.name}. Name it with --profile")
    if any(work.condition.tools or work.condition.transcribe_first for work in plan.work):
        notes.append("only the first request of each conversation is counted")
    return Estimate(
        model=plan.run.label,
        requests=plan.requests,
        text_tokens=text,
        image_tokens=images,
        reply_tokens=replies,
        prompt_cost=None if prices.input_price is None else (text + images) * prices.input_price / 1e6,
        reply_cost=None if prices.output_price is None else replies * prices.output_price / 1e6,
        rows={work.condition.task: len(work.rows) for work in plan.work},
        notes=notes,
    )


def describe(estimates: Sequence[Estimate]) -> str:
    """Return a table of the costs, and one of the gaps that so many rows can detect."""
    models = dict.fromkeys(one.model for one in estimates)
    costs = Table(
        ["Model", *(name.replace("_", " ").capitalize() for name in _SUMMED)],
        [
            [model, *(_total([one for one in estimates if one.model == model], name) for name in _SUMMED)]
            for model in models
        ],
        title="Dry run: nothing was sent",
        legend="Prompt tokens are estimates. Replies are counted as if each ran to its token limit once.",
    )
    sizes = dict.fromkeys(size for one in estimates for size in one.rows.items())
    gaps = Table(
        ["Task", "Rows", "Points"],
        [[task, f"{rows:,}", f"{100 * gap:.1f}" if (gap := detectable_gap(rows)) else "none"] for task, rows in sizes],
        title="The smallest gap that these rows can detect",
        legend="Four times in five at p < 0.05, if text and pixels get different verdicts on a fifth of the rows, "
        "or on as many as a larger gap takes.",
    )
    notes = dict.fromkeys(f"Note: {one.model}: {note}." for one in estimates for note in one.notes)
    return "\n\n".join([str(costs.without_empty(["Prompt cost", "Reply cost"])), str(gaps), *notes])


def _total(ways: Sequence[Estimate], name: str) -> str:
    """Return a count or a cost, over all the ways in which a model is asked."""
    amounts = [getattr(one, name) for one in ways]
    if None in amounts:
        return NOTHING
    total = sum(amounts)
    return f"{total:,}" if not name.endswith("cost") else f"{total:,.2f}" if total >= 0.1 else f"{total:.4f}"
