"""The release's README.md: the configs that `datasets` reads, and the card that people read."""

import hashlib
import html
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from .manifest import ONLY_SUBSET, Config, Manifest, Section

CARD = "README.md"
TEMPLATE = Path(__file__).parents[1] / "dataset_card.md"

_MOST_LISTED_SHARDS = 100  # of a section; more are given as a pattern, or the card would outgrow the Hub's limit
_SEAL = "\n<!-- Written by PixelWorld, which replaces this file unless it was edited. Checksum: {} -->\n"


def make_card(manifest: Manifest, repo: str = "pixelworld") -> str:
    """Return the card. `repo` is the name that its example gives to `load_dataset`."""
    card = f"---\n{''.join(_front_matter(manifest))}---\n\n{_body(manifest, repo)}"
    return card + _SEAL.format(hashlib.sha256(card.encode()).hexdigest()[:16])


def is_our_card(data: bytes) -> bool:
    """Return whether `make_card` wrote exactly this."""
    card = data[: -len(_SEAL.format("0" * 16))]
    return data == card + _SEAL.format(hashlib.sha256(card).hexdigest()[:16]).encode()


def _front_matter(manifest: Manifest) -> Iterator[str]:
    yield f"pretty_name: PixelWorld{' sample' if manifest.sample else ''}\n"
    yield f"license: other\nlicense_name: {_quoted(_licence_name(manifest))}\n"
    yield "task_categories:\n- image-text-to-text\n- question-answering\n"
    yield "configs:\n" if manifest.configs else ""
    for config in sorted(manifest.all_configs(), key=lambda config: (config.task, config.subset or "", config.name)):
        # `datasets` cannot load a split or a file without rows.
        if splits := [split for split in config.splits if config.count(split)]:
            yield f"- config_name: {_quoted(config.name)}\n  data_files:\n"
        for split in splits:
            yield f"  - split: {split}\n    path:\n"
            yield from (f"    - {_quoted(path)}\n" for section in config.sections_of(split) for path in _paths(section))


def _licence_name(manifest: Manifest) -> str:
    """Return the name that the Hub wants beside `other`, in lower-case letters, digits, dots and hyphens."""
    licences = {task.licence for task in manifest.tasks.values()}
    if len(licences) == 1 and re.fullmatch(
        r"[a-z0-9][a-z0-9.-]{0,49}", name := min(licences).lower().replace(" ", "-")
    ):
        return name
    return "as-stated-for-each-task"


def _cell(text: str) -> str:
    """Return a user's words for a table, where neither Markdown nor HTML may act on them."""
    line = " ".join(text.encode(errors="backslashreplace").decode().split())
    return html.escape(re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", line), quote=False)


def _quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)  # a JSON string is a YAML string


def _paths(section: Section) -> list[str]:
    paths = [shard.path for shard in section.shards if shard.rows]
    # A pattern would also match an empty shard, and the old file of one that has lost its test questions.
    if len(paths) <= _MOST_LISTED_SHARDS or sum(section.fingerprint in path for path in paths) < len(section.shards):
        return paths
    return list(dict.fromkeys(re.sub(r"\d(?=\d*\.parquet$)", "[0-9]", path) for path in paths))


def _body(manifest: Manifest, repo: str) -> str:
    import jinja2  # workers write no card

    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
    environment.filters.update(
        thousands="{:,}".format,
        cell=_cell,
        rows=lambda config, split: config.shown_counts([split])[0],
        megabytes=lambda config: f"{config.bytes / 1e6:,.1f}",
    )
    configs = [config for _, config in sorted(manifest.configs.items())]
    tasks = dict(sorted(manifest.tasks.items()))
    of_task = {task: [config for config in configs if config.task == task] for task in tasks}
    subsets = {
        task: list(dict.fromkeys(name for config in held for name in config.subsets if name != ONLY_SUBSET))
        for task, held in of_task.items()
    }
    changes = {config.name: config.changes() for config in configs}
    return environment.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        sample=manifest.sample,
        repo=repo,
        example=min(configs, key=lambda c: (c.name != "mmlu_pro_peap", c.modality == "text"), default=None),
        configs=configs,
        tasks=tasks,
        subsets={task: names for task, names in subsets.items() if names},
        revisions={task: _revisions(held) for task, held in of_task.items()},
        citations=list(dict.fromkeys(task.citation.strip() for task in tasks.values() if task.citation)),
        gaps=manifest.gaps(),
        changes={name: counts for name, counts in changes.items() if any(counts)},
    )


def _revisions(configs: Sequence[Config]) -> list[str]:
    unpinned = {"sample": "the sample", "folder": "local files"}
    return list(dict.fromkeys(unpinned.get(config.source, f"`{config.revision}`") for config in configs))
