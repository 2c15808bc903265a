"""Which columns are set against which. Each has one baseline in each trait, so n styles never give n² comparisons."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from .columns import Column

Pair = tuple[str, Column, Column]  # the kind of comparison, the baseline, and the other

# Pruning and tools have tables of their own, and two splits share no row.
_TRAITS_APART = ("fast", "tools", "split")
# The kind of comparison, and how the baseline and the other were pruned.
_PRUNING = (("fast", "", "fast"), ("fast", "", "fast-encoder"), ("random", "", "random"), ("random", "random", "fast"))


def pairs(columns: Sequence[Column]) -> Iterator[Pair]:
    columns = [column for column in columns if not column.arm.transcribe]
    for column in columns:
        text, semi = _in_modality("text", column, columns), _in_modality("semi", column, columns)
        if base := text or semi:
            yield "modality", base, column
        if text and semi and _traits(semi) | {"modality": "peap"} == _traits(column):
            yield "semi", semi, column
    for kind in ("prompt", "style", "tools", "model"):
        for base, *others in _alike_but_for(kind, columns):
            yield from ((kind, base, other) for other in others)
    for group in _alike_but_for("way", columns):
        yield from (("way", _plainer(other, group), other) for other in group[1:])
    for group in _alike_but_for("fast", columns):
        pruned = {column.arm.ways["fast"]: column for column in group}
        for kind, first, second in _PRUNING:
            if first in pruned and second in pruned:
                yield kind, pruned[first], pruned[second]


def _traits(column: Column) -> dict[str, str]:
    arm = column.arm
    named = {
        "model": column.model,
        "task": arm.task,
        "modality": arm.modality,
        "prompt": arm.prompt,
        "style": arm.style,
    }
    return named | {name: arm.ways[name] for name in _TRAITS_APART} | {"way": "+".join(sorted(_ways(column)))}


def _ways(column: Column) -> set[str]:
    return {way for name, way in column.arm.ways.items() if way and name not in _TRAITS_APART}


def _alike_but_for(trait: str, columns: Sequence[Column]) -> Iterator[list[Column]]:
    """Groups of columns, each with its baseline first: the first model, the direct prompt, or the first by name."""

    def rank(column: Column) -> tuple[object, ...]:
        value = re.sub(r"\d+", lambda digits: digits[0].zfill(12), _traits(column)[trait])  # 8 before 10
        return () if trait == "model" else (value != "direct", len(_ways(column)), value)

    groups = defaultdict(list)
    for column in columns:
        groups[tuple(value for name, value in _traits(column).items() if name != trait)].append(column)
    return (sorted(group, key=rank) for group in groups.values())


def _plainer(column: Column, group: Sequence[Column]) -> Column:
    """The one to which this column adds least, such as +prefill for +3-shot+prefill; else the group's baseline."""
    plainer = (one for one in group if _ways(one) < _ways(column))
    return max(plainer, key=lambda one: len(_ways(one)), default=group[0])


def _in_modality(modality: str, column: Column, columns: Sequence[Column]) -> Column | None:
    """The same rows with less of them as pixels, asked in the same way as far as that goes."""
    arm = column.arm
    if arm.modality in ("text", modality):
        return None
    kin = [
        one
        for one in columns
        if (one.model, one.arm.task, one.arm.prompt, one.arm.modality) == (column.model, arm.task, arm.prompt, modality)
        and one.arm.style in ("", arm.style)
        and one.arm.mode in (arm.text_mode, arm.mode)
    ]
    return max(kin, key=lambda one: (one.arm.style, one.arm.mode == arm.mode), default=None)
