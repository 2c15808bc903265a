"""`pixelworld.convert`: the user's own data becomes a release."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from pygments.lexers import find_lexer_class_by_name
from pygments.util import ClassNotFound

from ...errors import UsageError
from ...renderers.style import Style
from ...scoring.names import Metric
from ...tasks.wording import PromptName
from ..flags import StyleChanges, make_options
from ..progress import Progress, Report
from .conversion import convert_data
from .questions.answers import FORMS, SPELLINGS
from .questions.columns import Columns
from .questions.recipe import Recipe
from .questions.template import Template
from .readers.decoding import open_text
from .readers.files import FORMATS
from .readers.plain import PIECES
from .records import Reading


def convert(
    file: str | Path,
    *,
    name: str,
    out: str | Path,
    split: str = "test",
    licence: str | None = None,
    text_column: str | None = None,
    template: str | None = None,
    template_file: str | Path | None = None,
    context_column: str | None = None,
    answer_column: str | None = None,
    choices_column: str | Iterable[str] | None = None,
    target_column: str | None = None,
    id_column: str | None = None,
    table_column: str | None = None,
    image_column: str | None = None,
    code: str | None = None,
    language: str | None = None,
    ocr: bool = False,
    skip_incomplete: bool = False,
    metric: Metric | None = None,
    answer_is: str | None = None,
    prompt: PromptName | None = None,
    instruction: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    columns: str | Iterable[str] | None = None,
    quoting: bool = False,
    no_quoting: bool = False,
    rows: str | None = None,
    part: str | None = None,
    config: str | None = None,
    revision: str | None = None,
    limit: int | None = None,
    seed: int = 0,
    style: str | Path | Style = "paper",
    set: StyleChanges = (),
    table_engine: str | None = None,
    workers: int | None = None,
    shard: str | tuple[int, int] | None = None,
    executor: Literal["local", "ray"] = "local",
    strict: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Build a file, a folder of pictures or "hub:OWNER/NAME" into the release at `out`, as the task `name`.

    The keywords are the command's flags. `columns` and `choices_column` are lists, or names joined by commas. A fault
    in the data raises `UsageError`, which names its line. Nothing is printed: the result's `notes` say how the file
    was read, and `progress` hears what happens.
    """
    _check_values(locals())
    options = make_options(
        out=out,
        splits=[split],
        prompt=prompt,
        limit=limit,
        seed=seed,
        style=style,
        set=set,
        table_engine=table_engine,
        workers=workers,
        shard=shard,
        executor=executor,
        strict=strict,
        dry_run=dry_run,
    )
    reading = Reading(
        file_format=format,
        encoding=encoding,
        quoting=quoting if quoting or no_quoting else None,
        header=_names(columns) or (),
        rows=rows or ("file" if code else "line"),
        part=part,
        config=config,
        revision=revision,
    )
    choices = _names(choices_column)
    roles = Columns(
        text=text_column,
        template=_template(template, template_file),
        context=context_column,
        choices=None if choices is None else list(filter(None, choices)),
        answer=answer_column,
        target=target_column,
        id=id_column,
        table=table_column,
        image=image_column,
    )
    recipe = Recipe(
        columns=roles,
        metric=metric,
        answer_is=answer_is,
        instruction=instruction,
        prompt=prompt or "direct",
        code=code and code.lower(),
        language=language,
        ocr=ocr,
        skip_incomplete=skip_incomplete,
    )
    origin = os.path.expanduser(file)  # noqa: PTH111 - a Path would respell "hub:..." and the name in messages
    return convert_data(origin, name, licence, reading, recipe, options, progress or Progress())


_ONE_OF = {"metric": FORMS, "answer_is": SPELLINGS, "format": FORMATS, "rows": PIECES}
_EXCLUSIVE = (("text_column", "template", "template_file"), ("prompt", "instruction"), ("quoting", "no_quoting"))
_TEXTS = ("name", "licence", "template", "instruction", "code", "language", "encoding", "part", "config", "revision")


def _check_values(given: Mapping[str, object]) -> None:
    def flag(name: str) -> str:
        return "--" + name.replace("_", "-")

    if not isinstance(given["file"], str | os.PathLike) or not given["file"]:
        raise UsageError(f"Name the file to convert by its path, not {given['file']!r:.60}.")
    for name, value in given.items():
        is_text = name in _TEXTS or name in _ONE_OF or (name.endswith("_column") and name != "choices_column")
        if is_text and (value is not None or name == "name") and not isinstance(value, str):
            raise UsageError(f"{flag(name)} must be a text, not {value!r:.60}.")
        if is_text and re.search(r"[\ud800-\udfff]", str(value)):
            raise UsageError(f"{flag(name)} is not UTF-8 text. Set the terminal to UTF-8, and type it again.")
        if name in _ONE_OF and value is not None and value not in _ONE_OF[name]:
            raise UsageError(f"{flag(name)} must be one of {', '.join(_ONE_OF[name])}, not {value!r}.")
    for names in _EXCLUSIVE:
        if len(used := [flag(name) for name in names if given[name] not in (None, False)]) > 1:
            raise UsageError(f"{' and '.join(used)} do not go together. Leave one out.")
    if given["executor"] == "ray":
        raise UsageError("convert keeps its rows on this machine, where Ray's workers may not see them. Use --workers.")
    if given["language"] is not None and not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})*", str(given["language"])):
        raise UsageError(f"--language {given['language']!r} is not a language tag. Use one such as de or zh-Hans.")
    if given["code"] is not None:
        try:
            find_lexer_class_by_name(str(given["code"]))
        except ClassNotFound:
            raise UsageError(
                f"--code {given['code']!r} is not a language that Pygments knows. Use one such as python, cpp or text."
            ) from None


def _names(given: str | Iterable[str] | None) -> list[str] | None:
    if given is None:
        return None
    names = given.split(",") if isinstance(given, str) else list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(name, str) for name in names):
        raise UsageError(f"The names of columns must be texts, not {names!r:.60}.")
    return [name.strip() for name in names] if any(map(str.strip, names)) else []


def _template(text: str | None, file: str | Path | None) -> Template | None:
    if file is None:
        return None if text is None else Template(text)
    if not (path := Path(file).expanduser()).is_file():
        raise UsageError(f"--template-file {path} is not a file.")
    with open_text(path, None) as (stream, _):
        return Template(stream.read().removesuffix("\n"))
