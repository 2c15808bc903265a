"""Write a folder of task files for lmms-eval's `--include_path`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ...commands import Names, Settings, UserPath, command, setting
from ...errors import UsageError
from ...files import Outputs
from ...release.manifest import Config, counted
from ...release.reader import Release
from ...scoring.grading import Row
from ..runs.condition import MAX_TOKENS
from ..score import SPLIT, caveats, versions
from . import lmms_hooks
from .records import first_rows, graded, totals, why_unscorable


class _Hook(str):
    """The name of a function in `lmms_hooks`."""


class _Dumper(yaml.SafeDumper):  # type: ignore[misc]
    pass


_Dumper.add_representer(
    _Hook, lambda dumper, name: dumper.represent_scalar("!function", f"{lmms_hooks.__name__}.{name}")
)


class HarnessSettings(Settings):
    """Tasks."""

    release: UserPath = setting("a release", kw_only=False, metavar="DIR")
    configs: Names = setting("the configs (default: all)", default=(), kw_only=False, repeated=True, metavar="CONFIG")
    out: UserPath = setting("the folder for lmms-eval's --include_path", metavar="DIR")
    run_code: bool = setting("let the tasks run model-written programs in a sandbox", default=False)


@dataclass(frozen=True)
class WrittenTasks:
    out: Path
    tasks: list[str]
    notes: list[str]

    def __str__(self) -> str:
        return "\n".join(
            [
                *self.notes,
                f"Tasks written to {self.out}: {len(self.tasks)}. Run one with:",
                f"  python -m lmms_eval --include_path {self.out} --tasks {self.tasks[0]} --model MODEL",
                f"For a local Qwen model, add {lmms_hooks.QWEN_LIMITS} to --model_args.",
            ]
        )


@command(HarnessSettings)
def harness(settings: HarnessSettings) -> WrittenTasks:
    """Write one task of lmms-eval for each named config, or for every config."""
    release = Release.open(settings.release)
    every = (config for config in release.manifest.all_configs() if SPLIT in config.splits)
    tasks, notes = {}, []
    for config in [release.config(name) for name in settings.configs] or every:
        rows = first_rows(release, config)
        if reason := why_unscorable(rows, settings.run_code, "--run-code"):
            if settings.configs:
                raise UsageError(f"{config.name} cannot be scored: {reason}.")
            notes.append(f"Left out {config.name}: {reason}.")
            continue
        tasks[f"pixelworld_{config.name}"] = _task(release, config, rows, settings.run_code)
        notes += caveats(config, release.sample)
    if not tasks:
        raise UsageError(" ".join([f"{release.root} has no config with a test split that can be scored.", *notes]))
    outputs = Outputs(settings.out, "harness", [f"{name}.yaml" for name in tasks], earlier=_is_our_task)
    with outputs.rewriting():
        for name, task in tasks.items():
            text = yaml.dump({"task": name, **task}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
            outputs.write(f"{name}.yaml", text)
    return WrittenTasks(settings.out, list(tasks), list(dict.fromkeys(notes)))


def _is_our_task(path: Path) -> bool:
    content = path.read_bytes()
    return content.startswith(f"task: {path.stem}\n".encode()) and lmms_hooks.__name__.encode() in content


def _task(release: Release, config: Config, rows: Sequence[Row], run_code: bool) -> dict[str, Any]:
    figures = totals((graded(row, "", run_code=False) for row in rows), config.average)
    flags = ["sample"] * release.sample + [f"without {subset}" for subset in config.absent_subsets(SPLIT)]
    flags += ["limited"] * bool(config.limit(SPLIT))
    flags += ["unexpected row count"] * bool(config.miscounts(SPLIT))
    if left_out := config.damaged(SPLIT):
        flags.append(f"{counted(left_out, 'row')} left out")
    return {
        **({"task_alias": f"pixelworld_{config.name} ({', '.join(flags)})"} if flags else {}),
        "dataset_path": str(release.root.resolve()),
        "dataset_name": config.name,
        "test_split": SPLIT,
        "output_type": "generate_until",
        "doc_to_visual": _Hook("images"),
        "doc_to_text": _Hook("prompt"),
        "doc_to_target": "target",
        # Without `until`, lmms-eval stops a reply at its first blank line.
        "generation_kwargs": {"max_new_tokens": MAX_TOKENS, "temperature": 0, "do_sample": False, "until": []},
        "reasoning_tags": "none",  # else lmms-eval strips the tags that show which replies are only thoughts
        "process_results": _Hook("results_running_code" if run_code else "results"),
        "metric_list": [
            {"metric": name, "aggregation": _Hook(f"{name}_by_{config.average}"), "higher_is_better": higher}
            for name, higher in lmms_hooks.TOTALS.items()
            if name in figures or name not in lmms_hooks.FIGURES
        ],
        "metadata": {"version": config.task_version, **versions(), "notes": caveats(config, release.sample)},
    }
