"""A study's file: `render`'s keywords at the top, and `evaluate`'s for each model. Reading it checks all of it.

A model's keyword at the top is every model's default. Several [[renders]] tables draw tasks in different ways.
"""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...build.selection import choose_tasks
from ...build.settings import RenderSettings
from ...commands import refuse_unknown, to_list, to_names
from ...errors import PixelWorldError, UsageError
from ...tasks.sources.fetching import open_source
from ..api import EvaluateSettings
from ..backends.redaction import holds_a_credential
from ..report.grades import Grading
from ..runs.selection import MODALITIES

RELEASE, RUNS = "release", "runs"  # in the study's folder

_DECIDED_BY_THE_STUDY = {"out", "dry_run", "progress", "release", "cache", "replace", "shard"}
_RENDER_KEYS = [
    *(name for name in RenderSettings.__dataclass_fields__ if name not in {*_DECIDED_BY_THE_STUDY, "model"}),
    *("prompts", "modalities"),
]
_MODEL_KEYS = [name for name in EvaluateSettings.__dataclass_fields__ if name not in _DECIDED_BY_THE_STUDY]
_WHOLE_STUDY = {*_RENDER_KEYS} - {*_MODEL_KEYS} | {*Grading.__dataclass_fields__}  # all models are graded alike
_ONE_MODEL = ("model", "base_url", "request", "system_prompt", "processor")  # tables of one name must agree in these


@dataclass(frozen=True)
class RenderStep:
    """One call of `render`, and the modalities of it that are asked."""

    settings: RenderSettings
    modalities: list[str]


@dataclass(frozen=True)
class StudyFile:
    renders: list[RenderStep]
    models: list[EvaluateSettings]  # their `configs` are patterns, which choose among those of the renders

    @classmethod
    def read(cls, path: Path, out: Path, **overrides: Any) -> "StudyFile":
        """Return the settings of every step of the study, which writes into `out`. Nothing is loaded or written."""
        with _within(f"{path}"):
            top = _parse(path) | overrides
            refuse_unknown(top, [*_RENDER_KEYS, *_MODEL_KEYS, "models", "renders"])
            model_tables, render_tables = _tables(top, "models"), _tables(top, "renders")
            if not model_tables:
                raise UsageError('it names no model. Add a table [[models]], with a line such as model = "NAME".')
        models = []
        for number, table in enumerate(model_tables, 1):
            with _within(f"{path}, model {number}"):
                shared = {name: top[name] for name in _MODEL_KEYS if name in top and name != "limit"}
                for name in table.keys() & _WHOLE_STUDY:
                    raise UsageError(f"{name} is a setting of the whole study. Put it above the first [[models]].")
                models.append(_model(shared | table, path.parent, out))
                _check_name(models[-1], models[:-1])
        splits = ["test", "train"] if any(model.shots or model.split == "train" for model in models) else ["test"]
        renders: list[RenderStep] = []
        for number, table in enumerate(render_tables or [{}], 1):
            with _within(f"{path}, render {number}" if table else f"{path}"):
                shared = {name: top[name] for name in _RENDER_KEYS if name in top}
                renders += _render_steps({"splits": splits} | shared | table, path.parent, out)
        return cls(renders, models)


def _parse(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise UsageError(f"it cannot be read ({error.strerror}). Name a study's TOML file.") from None
    except UnicodeError:
        raise UsageError("it is not UTF-8 text. Save it as such.") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"it is not valid TOML: {error}. Mend that line.") from None


def _tables(top: Mapping[str, Any], name: str) -> list[dict[str, Any]]:
    tables = top.get(name, [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise UsageError(f"{name} must be a list of tables. Begin each with the line [[{name}]].")
    return tables


def _model(table: dict[str, Any], folder: Path, out: Path) -> EvaluateSettings:
    if holds_a_credential(table):
        raise UsageError(
            "it holds a credential. Put the key in an environment variable, and name that with api_key_env."
        )
    refuse_unknown(table, _MODEL_KEYS)
    label = table.get("name", table.get("model"))
    paths = ("system_prompt", "profile") if "base_url" in table else ("system_prompt", "profile", "model")
    table |= {name: _beside(table[name], folder) for name in paths if name in table}
    run = re.sub(r"[^\w.-]+", "-", str(label))[-80:].strip(".-") or "model"
    return EvaluateSettings.from_keywords(
        {"name": label, "configs": "*", "release": out / RELEASE, "out": out / RUNS / run} | table
    )


def _check_name(model: EvaluateSettings, others: list[EvaluateSettings]) -> None:
    """Refuse a table whose run is another model's. Tables of one model, asked in several ways, share theirs."""
    for number, other in enumerate(others, 1):
        shares_run = str(other.out).casefold() == str(model.out).casefold()
        if shares_run and any(getattr(model, name) != getattr(other, name) for name in ("name", *_ONE_MODEL)):
            raise UsageError(f'it would be taken for model {number}. Tell them apart with a line name = "...".')


def _render_steps(table: dict[str, Any], folder: Path, out: Path) -> Iterator[RenderStep]:
    refuse_unknown(table, _RENDER_KEYS)
    if "tasks" not in table:
        raise UsageError('it names no task. Add a line such as tasks = ["gsm8k", "arc"] above the first [[models]].')
    if "prompt" in table and "prompts" in table:
        raise UsageError("it has both prompt and prompts. Keep one.")
    modalities = to_list(table.pop("modalities", MODALITIES))
    if not modalities or not all(modality in MODALITIES for modality in modalities):
        raise UsageError(f"modalities is {modalities!r:.80}. Choose among {', '.join(MODALITIES)}.")
    prompts = to_list(table.pop("prompts", None)) or [table.get("prompt")]
    tasks = to_names(table["tasks"]) if isinstance(table["tasks"], str) else to_list(table["tasks"])
    table["tasks"] = [_beside(task, folder) if str(task).endswith((".py", ".yaml")) else task for task in tasks]
    if str(table.get("style")).endswith(".toml"):
        table["style"] = _beside(table["style"], folder)
    if table.get("source", "hub") not in ("hub", "sample"):
        table["source"] = _beside(table["source"], folder)
    for prompt in prompts:
        settings = RenderSettings.from_keywords(table | {"prompt": prompt, "out": out / RELEASE})
        choose_tasks(settings.tasks, settings.subsets, str(settings.source))
        _ = settings.page_style, open_source(str(settings.source), settings.revision)  # refused now, if wrong
        yield RenderStep(settings, modalities)


def _beside(value: Any, folder: Path) -> Any:
    """Return the path of that name beside the study's file, if there is one, and else the value as it is."""
    if not isinstance(value, str):
        return value
    prefix = "lm-eval:" if value.startswith("lm-eval:") else ""
    path = folder / value.removeprefix(prefix)
    return f"{prefix}{path.resolve()}" if value and os.path.exists(path) else value  # noqa: PTH110 - takes any text


@contextmanager
def _within(place: str) -> Iterator[None]:
    """Say where in the file a fault is, and name its settings as the file does."""
    try:
        yield
    except PixelWorldError as error:
        message = re.sub(r"(?<![\w-])--([a-z][a-z-]*)", lambda flag: flag[1].replace("-", "_"), str(error))
        raise UsageError(f"{place}: {message}") from None
