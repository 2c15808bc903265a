"""Which results are set against which. Each has one baseline in each trait, so n styles never give n² comparisons."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from .graded import Graded

Pair = tuple[str, Graded, Graded]  # the kind of comparison, the baseline, and the other

# Pruning and tools have tables of their own, and two splits share no row.
_TRAITS_APART = ("fast", "tools", "split")
# The kind of comparison, and how the baseline and the other were pruned.
_PRUNING = (("fast", "", "fast"), ("fast", "", "fast-encoder"), ("random", "", "random"), ("random", "random", "fast"))


def pairs(graded: Sequence[Graded]) -> Iterator[Pair]:
    """Yield every pair that differs in one trait, such as the modality or the prompt."""
    graded = [side for side in graded if not side.condition.transcribe]
    for side in graded:
        text, semi = _in_modality("text", side, graded), _in_modality("semi", side, graded)
        if base := text or semi:
            yield "modality", base, side
        if text and semi and _traits(semi) | {"modality": "peap"} == _traits(side):
            yield "semi", semi, side
    for kind in ("prompt", "style", "tools", "model"):
        for base, *others in _alike_but_for(kind, graded):
            yield from ((kind, base, other) for other in others)
    for group in _alike_but_for("way", graded):
        yield from (("way", _plainer(other, group), other) for other in group[1:])
    for group in _alike_but_for("fast", graded):
        pruned = {side.condition.ways["fast"]: side for side in group}
        for kind, first, second in _PRUNING:
            if first in pruned and second in pruned:
                yield kind, pruned[first], pruned[second]


def _traits(side: Graded) -> dict[str, str]:
    condition = side.condition
    named = {
        "model": side.model,
        "task": condition.task,
        "modality": condition.modality,
        "prompt": condition.prompt,
        "style": condition.style,
    }
    return named | {name: condition.ways[name] for name in _TRAITS_APART} | {"way": "+".join(sorted(_ways(side)))}


def _ways(side: Graded) -> set[str]:
    return {way for name, way in side.condition.ways.items() if way and name not in _TRAITS_APART}


def _alike_but_for(trait: str, graded: Sequence[Graded]) -> Iterator[list[Graded]]:
    """Return groups, each with its baseline first: the first model, the direct prompt, or the first by name."""

    def rank(side: Graded) -> tuple[object, ...]:
        value = re.sub(r"\d+", lambda digits: digits[0].zfill(12), _traits(side)[trait])  # 8 before 10
        return () if trait == "model" else (value != "direct", len(_ways(side)), value)

    groups = defaultdict(list)
    for side in graded:
        groups[tuple(value for name, value in _traits(side).items() if name != trait)].append(side)
    return (sorted(group, key=rank) for group in groups.values())


def _plainer(side: Graded, group: Sequence[Graded]) -> Graded:
    """Return the one to which `side` adds least, such as +prefill for +3-shot+prefill; else the group's baseline."""
    plainer = (one for one in group if _ways(one) < _ways(side))
    return max(plainer, key=lambda one: len(_ways(one)), default=group[0])


def _in_modality(modality: str, side: Graded, graded: Sequence[Graded]) -> Graded | None:
    """Return the same rows with less of them as pixels, asked in the same way as far as that goes."""
    own = side.condition
    if own.modality in ("text", modality):
        return None
    kin = [
        one
        for one in graded
        if (one.model, one.condition.modality) == (side.model, modality)
        and (one.condition.task, one.condition.prompt) == (own.task, own.prompt)
        and one.condition.style in ("", own.style)
        and one.condition.mode in (own.text_mode, own.mode)
    ]
    return max(kin, key=lambda one: (one.condition.style, one.condition.mode == own.mode), default=None)
