"""`pixelworld list`."""

import argparse
import textwrap

from ..release.manifest import ONLY_SUBSET, config_name
from ..tasks.base import Task
from ..tasks.registry import GROUPS, TASKS
from .printing import print_columns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    header = ["task", "configs", "splits", "test rows", "prompt", "source"]
    print_columns([header, *map(_row, TASKS.values())], numbers=[3])
    print("\nSubsets are configs too, as in glue_cola_peap:")
    for task in TASKS.values():
        if subsets := dict.fromkeys(part.subset for part in task.parts if part.subset != ONLY_SUBSET):
            _print_wrapped(f"{task.name}: {', '.join(subsets)}")
    print("\nGroups for --tasks:")
    for group, members in GROUPS.items():
        _print_wrapped(f"{group}: {', '.join(members)}")
    return 0


def _row(task: Task) -> list[str]:
    counts = [part.expected for part in task.parts if part.split == "test"]
    return [
        task.name,
        " ".join(config_name(task.name, None, "", modality) for modality in task.modalities),
        ",".join(sorted({part.split for part in task.parts})),
        "?" if None in counts else f"{sum(filter(None, counts)):,}",
        task.default_prompt,
        task.upstream.repo,
    ]


def _print_wrapped(line: str) -> None:
    print(textwrap.fill(line, width=110, initial_indent="  ", subsequent_indent="    "))
