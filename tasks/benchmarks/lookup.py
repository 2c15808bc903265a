"""Lookup: one cell of a random table. It needs reading and nothing else."""

from collections.abc import Sequence

from ...renderers.blocks import Table, Text
from .. import prompts
from ..base import Context, Example, Part, Record, Task, Upstream
from ..generated import CITIES, COLORS, NAMES, THINGS, SeedReader

SHAPES = {"small": (5, 3), "large": (20, 8)}  # rows and columns, the first of which names the row
ROWS = {"test": 1000, "train": 10_000}

VALUES: dict[str, Sequence[object]] = {
    "price": range(10, 100),
    "weight": range(100, 1000),
    "stock": range(10, 500),
    "height": range(10, 200),
    "year": range(1900, 2030),
    "code": range(1000, 10_000),
    "city": CITIES,
    "color": COLORS,
    "owner": NAMES,
}


def convert(record: Record, context: Context) -> Example:
    dice = record["dice"]
    height, width = SHAPES[context.subset]
    items, names = dice.several(THINGS, height), dice.several(list(VALUES), width - 1)
    # No value stands twice in a column, so the wrong row never gives the right answer.
    columns = {name: [str(value) for value in dice.several(VALUES[name], height)] for name in names}
    table = Table(["item", *names], list(zip(items, *columns.values(), strict=True)))
    row, name = dice.below(height), dice.one(names)
    question = f"In the table, what is the {name} of the {items[row]}?"
    return Example(
        blocks=[table, Text(f"{question}\n{prompts.closing('one word or number', context.prompt)}")],
        answer=columns[name][row],
        choices=columns[name],
        meta={"row": row, "column": 1 + names.index(name), "chance": 1 / height},
        question=question,
    )


TASK = Task(
    name="lookup",
    title="Table lookup",
    upstream=Upstream(generated=True, licence="MIT"),
    parts=[
        Part(files=[], subset=subset, split=split, source_split=split, expected=rows, prompt_length=16 * height * width)
        for subset, (height, width) in SHAPES.items()
        for split, rows in ROWS.items()
    ],
    convert=convert,
    reader=SeedReader(),
    modalities=("text", "peap", "semi"),
    average="subsets",
    notes="The tables are generated from the seed. `choices` holds the column that is asked about, and is not shown "
    "as options; chance is a guess among its cells.",
)
