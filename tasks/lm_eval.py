"""A task of lm-evaluation-harness. The harness makes every prompt, choice and gold, and they are kept as JSON Lines.

From there on it is a task like any other, so neither a worker nor a reader of the release needs the harness.
"""

import difflib
import functools
import hashlib
import importlib.metadata
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase
from typing import Any
from unittest.mock import patch

from ..errors import PixelWorldError, SourceError, UsageError, import_extra
from ..files import write_file
from ..renderers.blocks import Text
from ..scoring import official
from . import prompts
from .base import Context, Example, Part, Record, Task, Upstream
from .cache import cache_folder

FEWSHOT_SEED = 1234  # the harness's default, so that a prompt holds the examples that it would choose

# The metrics that we reproduce, for each kind of task that we accept. They are the harness's defaults too.
METRICS = {"multiple_choice": ("acc", "acc_norm"), "generate_until": ("exact_match",)}
_LOCAL_FORMATS = ("json", "csv", "parquet", "arrow", "text")  # a `dataset_path` that means: read `data_files`
_UNSUPPORTED_KEYS = {
    "class": "is a Python class that scores itself",
    "process_results": "is scored by its own process_results function",
    "doc_to_image": "shows pictures",
    "doc_to_audio": "plays sound",
}


def load_task(spec: str, source: str | Path) -> Task:
    """The task that a harness's name or a YAML file stands for. The members of a group or a tag become its subsets."""
    import_extra("lm_eval", "lm-eval", f"--tasks lm-eval:{spec}")
    if source == "sample":
        raise UsageError(f"lm-eval:{spec} has no sample. Leave out --source sample.")
    try:
        with _loading_from(None if source == "hub" else Path(source).expanduser()), _compiling_once():
            name, loaded = _load(spec)
            records = {_subset(member, name): list(_records(task)) for member, task in loaded["tasks"].items()}
    except PixelWorldError:
        raise
    except Exception as error:  # a task's templates and functions are other people's code
        raise SourceError(
            f"lm-eval:{spec}: the harness cannot load it ({type(error).__name__}: {str(error).strip():.400}). "
            "Mend the task, or give --source a folder with a copy of its data."
        ) from error
    if len(records) < len(loaded["tasks"]):
        raise UsageError(f"lm-eval:{spec} has members whose names differ only in case or punctuation. Rename one.")
    group = loaded["groups"].get(name)
    by_subset = group and not all(metric.weight_by_size for metric in group.aggregate_metric_list or ())
    return Task(
        name=f"lm_eval_{_slug(name)}",
        title=f"{name} (lm-evaluation-harness)",
        upstream=Upstream(folder=_stored(records), redistributable=False),
        parts=[Part(files=[f"{subset}.jsonl"], subset=subset) for subset in records],
        convert=convert,
        average="subsets" if by_subset else "rows",
        versions={
            "lm-eval": importlib.metadata.version("lm-eval"),
            **{str(member): str(task.VERSION) for member, task in loaded["tasks"].items()},
        },
        notes="The prompts, choices and golds are those of lm-evaluation-harness.",
    )


def unsupported(config: Mapping[str, Any]) -> str | None:
    """Why we cannot give the harness's score of a task, as the rest of a sentence that starts with its name."""
    kind = config.get("output_type") or "generate_until"
    if kind not in METRICS:
        return f"is of the kind {kind}, and only {' and '.join(METRICS)} are covered"
    if reason := next((reason for key, reason in _UNSUPPORTED_KEYS.items() if config.get(key)), None):
        named = ", ".join(_name(entry["metric"]) for entry in config.get("metric_list") or ())
        return f"{reason} (metrics: {named})" if named else reason
    for entry in config.get("metric_list") or ():
        if entry["metric"] not in METRICS[kind] or entry.get("hf_evaluate"):
            return f"has the metric {_name(entry['metric'])}, which we cannot reproduce"
        if entry.get("aggregation", "mean") != "mean":
            return f"has the aggregation {_name(entry['aggregation'])}, which we cannot reproduce"
    if kind == "generate_until" and (fault := official.unsupported(_official_rule(config))):
        return f"uses {fault}, which we cannot reproduce"
    return None


def convert(record: Record, context: Context) -> Example | None:
    """The `direct` prompt is the harness's own. `cot` drops its examples, and lists the choices."""
    if not record["golds"]:
        return None
    example = _multiple_choice(record, context) if record["choices"] else _generated(record, context)
    material = [Text(record["passage"])] if record["passage"] else []
    return replace(example, question=record["question"], about=material)


def _multiple_choice(record: Record, context: Context) -> Example:
    prompt, choices, golds = record["prompt"], record["choices"], record["golds"]
    shown = all(re.search(rf"(?<!\w){re.escape(choice.strip())}(?!\w)", prompt) for choice in choices)
    lettered = choices == list(ascii_uppercase[: len(choices)])
    if context.prompt == "cot":
        listed = [] if lettered else [prompts.options(choices)]
        prompt = "\n".join([_without_cue(record), *listed, prompts.closing(prompts.LETTER, "cot")])
    by_letter = lettered or context.prompt == "cot"
    answers = [prompts.letter(gold) if by_letter else choices[gold] for gold in golds]
    return Example(
        blocks=[Text(prompt)],
        answer=answers[0],
        answers=answers,
        target=answers[0] if context.prompt == "direct" else "",
        choices=choices,
        metric="choice" if by_letter else "label",
        meta={} if shown or context.prompt == "cot" else {"needs_likelihood": True},
    )


def _generated(record: Record, context: Context) -> Example:
    """Our own metric gives the main score, and the harness's rule stands beside it for the harness's prompt."""
    golds, rule = record["golds"], record["official"]
    # What the rule ignores may be a whole worked solution before the result, as in GSM8K.
    results = golds
    for pattern in rule["options"].get("regexes_to_ignore") or ():
        results = [re.sub(pattern, "", result) for result in results]
    numeric = all(re.fullmatch(r"\s*-?\d+(\.\d+)?\s*", result) for result in results)
    answers = [answer.strip() for answer in (results if numeric else golds)]
    cot = f"{_without_cue(record)}\n{prompts.closing('a number' if numeric else 'the answer', 'cot')}"
    return Example(
        blocks=[Text(record["prompt"] if context.prompt == "direct" else cot)],
        answer=answers[0],
        answers=answers,
        target=golds[0].strip() if context.prompt == "direct" else "",
        metric="number" if numeric else "exact",
        meta={"official": rule} if context.prompt == "direct" else {},
    )


def _without_cue(record: Record) -> str:
    """The zero-shot prompt without a last line such as "Answer:"."""
    return re.sub(r"\n\w+:\Z", "", record["zero_shot"].strip())


def _load(spec: str) -> tuple[str, Any]:
    """The name of a task, group or tag, and what the harness makes of it."""
    from lm_eval.tasks import TaskManager
    from lm_eval.tasks._yaml_loader import load_yaml

    path = Path(spec).expanduser()
    if path.suffix in (".yaml", ".yml"):
        if not path.is_file():
            raise UsageError(f"there is no task file {path}.")
        config = load_yaml(path, resolve_func=False)
        is_group = isinstance(config.get("task"), list)
        # Indexing the harness's own tasks takes seconds, and only a group can name them.
        manager = TaskManager(include_path=path.parent if is_group else None, include_defaults=is_group)
        name = config["group" if is_group else "task"]
        spec = name if is_group else str(path)  # the harness loads a group by its name only
    else:
        manager = TaskManager()
        if spec not in manager.task_index:
            nearest = ", ".join(difflib.get_close_matches(spec, manager.all_tasks, cutoff=0))
            raise UsageError(f"lm-evaluation-harness has no task {spec!r}. The nearest names are {nearest}.")
        name, config = spec, manager.task_index[spec].cfg or {}
    if isinstance(config.get("task"), str):  # before its functions are imported, which may need other packages
        _require_supported(config)
    loaded = manager.load(spec)
    for task in loaded["tasks"].values():
        _require_supported({**vars(task.config), "class": type(task).__name__ != "ConfigurableTask"})
    return name, loaded


@contextmanager
def _loading_from(copies: Path | None) -> Iterator[None]:
    """Have the harness refuse a task before it fetches the data, and read Hub repositories from `copies`."""
    from lm_eval.api.task import ConfigurableTask

    download = ConfigurableTask.download

    def checked_download(task: Any, options: Record | None = None) -> None:
        _require_supported(vars(task.config))
        if copies is None or task.DATASET_PATH in _LOCAL_FORMATS or Path(task.DATASET_PATH or "").is_absolute():
            download(task, options)
        else:
            task.dataset = _copied_dataset(task, copies, options or {})

    with patch.object(ConfigurableTask, "download", checked_download):
        yield


def _compiling_once() -> AbstractContextManager[object]:
    """Have the harness keep its compiled templates. Compiling one for every document is most of its time."""
    from lm_eval.utils import env

    return patch.object(env, "from_string", functools.cache(env.from_string))


def _copied_dataset(task: Any, copies: Path, options: Record) -> Any:
    """The task's data from a folder of copies, or from a local folder that its YAML names."""
    import datasets

    name, repo, subset = task.config.task, task.DATASET_PATH, task.DATASET_NAME
    if task.config.custom_dataset:
        raise UsageError(f"lm-eval:{name} fetches its data with its own code. Leave out --source.")
    folder = next((folder for folder in (copies / repo, Path(repo)) if folder.is_dir()), None)
    if folder is None:
        raise SourceError(f"lm-eval:{name}: {copies} has no folder {repo}. Copy that Hub repository there.")
    if repo == "cais/mmlu" and not (folder / subset).is_dir():  # the copy that our own `mmlu` reads will do
        return datasets.load_dataset(str(folder), "all").filter(lambda one: one == subset, input_columns="subject")
    options = {key: value for key, value in options.items() if key not in ("revision", "trust_remote_code")}
    return datasets.load_dataset(str(folder), subset, **options)


def _require_supported(config: Mapping[str, Any]) -> None:
    if reason := unsupported(config):
        raise UsageError(f"lm-eval:{config['task']} {reason}. Write it as a task of your own instead.")


def _records(task: Any) -> Iterator[Record]:
    """One for each document that the harness evaluates, in its order."""
    config = vars(task.config)
    if task.multiple_input:
        raise UsageError(
            f"lm-eval:{config['task']} scores one ending after several prompts, and a row has one prompt. "
            "Write it as a task of your own instead."
        )
    task.set_fewshot_seed(FEWSHOT_SEED)
    for doc in task.eval_docs:
        prefix = task.doc_to_prefix(doc)
        prompt = task.fewshot_context(doc, num_fewshot=config["num_fewshot"] or 0, gen_prefix=prefix)
        zero_shot = task.fewshot_context(doc, num_fewshot=0) if config["num_fewshot"] or prefix else prompt
        yield {
            "prompt": prompt,
            "zero_shot": zero_shot,
            "question": _field(doc, ("question", "query", "problem", "sentence"), zero_shot) or task.doc_to_text(doc),
            "passage": _field(doc, ("context", "passage", "article"), zero_shot),
            **(_choice_golds(task, doc) if config["output_type"] == "multiple_choice" else _text_golds(task, doc)),
        }


def _choice_golds(task: Any, doc: Record) -> Record:
    """The choices and the places of the right ones. A gold that is none of them leaves the record unlabelled."""
    choices, gold = list(task.doc_to_choice(doc)), task.doc_to_target(doc)
    places = gold if isinstance(gold, list) else [choices.index(gold) if gold in choices else gold]
    return {"choices": choices, "golds": [place for place in places if place in range(len(choices))]}


def _text_golds(task: Any, doc: Record) -> Record:
    gold = task.doc_to_target(doc)
    if task.config.doc_to_choice is not None:
        gold = task.doc_to_choice(doc)[gold]
    golds = list(map(str, gold)) if task.multiple_target else [str(gold)]
    rule = {**_official_rule(vars(task.config)), "target": golds}
    if any(step["function"] == "multi_choice_regex" for step in rule["filters"]):
        rule["choices"] = list(doc["choices"])
    return {"choices": [], "golds": golds if any(map(str.strip, golds)) else [], "official": rule}


def _official_rule(config: Mapping[str, Any]) -> Record:
    """The task's exact match after its first list of filters, as `scoring.official` takes it."""
    metric = (config.get("metric_list") or [{}])[0]
    until = (config.get("generation_kwargs") or {}).get("until") or []
    return {
        "rule": "exact_match",
        "until": [until] if isinstance(until, str) else until,
        "filters": (config.get("filter_list") or [{"filter": []}])[0]["filter"],
        "options": {key: metric[key] for key in metric if key not in ("metric", "aggregation", "higher_is_better")},
    }


def _field(doc: Record, names: Sequence[str], prompt: str) -> str:
    """The first of these fields that the prompt shows."""
    texts = (doc[name].strip() for name in names if isinstance(doc.get(name), str))
    return next((text for text in texts if text in prompt), "")


def _stored(records: Mapping[str, list[Record]]) -> Path:
    """A folder in the cache with a file for each subset. It is named by its content, so builds can share it."""
    contents = {subset: "".join(json.dumps(record) + "\n" for record in own) for subset, own in records.items()}
    folder = cache_folder("lm-eval") / hashlib.sha256(json.dumps(contents).encode()).hexdigest()[:16]
    for subset, content in contents.items():
        write_file(folder / f"{subset}.jsonl", content)
    return folder


def _subset(member: str, group: str) -> str:
    return "main" if member == group else _slug(member).removeprefix(f"{_slug(group)}_")


def _slug(name: str) -> str:
    return re.sub("[^a-z0-9]+", "_", name.lower()).strip("_")


def _name(value: object) -> str:
    """The name of a metric that is given as a word, a function, or the path of a function."""
    return Path(getattr(value, "__name__", str(value))).name
