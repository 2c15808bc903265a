"""Whether the model that the pages are meant for will see their type large enough."""

from collections.abc import Iterable, Iterator

from ...release.schema import Row
from ...vision.profiles.cost import SMALLEST_LEGIBLE, page_scales, shrunk_type
from ...vision.profiles.profile import ModelProfile
from ..options import Options


def type_notes(task: str, records: Iterable[Row], options: Options, rows: str) -> Iterator[str]:
    """`records` are `render` records, and `rows` says of which rows, such as "rows tried"."""
    if (model := options.reader) is None:
        return
    shaped = model == options.style.profile
    drawn, small, smallest = 0, 0, float(SMALLEST_LEGIBLE)
    for record in (record for record in records if "size" in record):
        drawn += 1
        # A dense page is small on purpose, and is drawn to be read at that size.
        size = shrunk_type(record, model) or (_as_drawn(record, model) if shaped and not options.style.dense else None)
        if size and size < SMALLEST_LEGIBLE:
            small, smallest = small + 1, min(smallest, size)
    if small:
        remedy = (
            "Raise font_size, min_font_size or token_budget, or use the dense style, which is made for small type."
            if shaped
            else f"Add --set model={model.name} to get pages that it does not shrink."
        )
        yield (
            f"{model.name} would see the type of {task} below {SMALLEST_LEGIBLE} px in {small:,} of {drawn:,} {rows}, "
            f"at worst at {smallest:.1f} px, which is hard to read. {remedy}"
        )
    elif drawn and not shaped:
        yield f"{model.name} shrinks the type of {task} below {SMALLEST_LEGIBLE} px in none of {drawn:,} {rows}."


def _as_drawn(record: Row, model: ModelProfile) -> float:
    """The size of type that the model does not shrink, and may enlarge."""
    scales = zip(page_scales(record["sizes"], model), record["drawn"], strict=True)
    return float(record["size"] * max(min((scale or 1 for scale, drawn in scales if drawn), default=1), 1))
