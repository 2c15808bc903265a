"""A cell as text, as a passage, as a list of texts or as a table. Nothing in a cell is run or guessed at."""

import ast
import json
import math
import re
import warnings
from collections import Counter
from datetime import datetime, time
from numbers import Number
from typing import Any

from .records import Numeral, RowError, Unreadable

QUOTED = r"""(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
# How pandas writes a list into CSV; without the commas if it was a NumPy array.
PYTHON_LIST = re.compile(rf"\[\s*(?:{QUOTED}(?:,\s*|\s+))*{QUOTED}\s*\]")
BODY_KEYS = ("text", "sentences", "paragraph_text", "passage_text", "content")  # of a passage with a title


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} stands twice in one object")
    return record


def _constant(word: str) -> str | float:
    """A bare NaN is how Python writes a missing value, so it is kept apart from the text "NaN"."""
    return float(word) if word == "NaN" else word


AS_TYPED = json.JSONDecoder(parse_int=Numeral, parse_float=Numeral, parse_constant=_constant, object_pairs_hook=_object)


def text_of(cell: Any) -> str:
    if isinstance(cell, str):
        if not cell.isascii() and (half := re.search(r"[\ud800-\udfff]", cell)):
            raise RowError(f"holds U+{ord(half[0]):04X}, half of a character that was cut in two. Remove it")
        return cell
    if cell is None:
        return ""
    if isinstance(cell, Unreadable):
        raise RowError(cell.reason)
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, list | dict | bytes):
        kind = {list: "a list", dict: "an object", bytes: "binary data"}[type(cell)]
        raise RowError(f"holds {kind} where text is needed. Choose another column, or store it as text")
    if isinstance(cell, datetime) and cell.tzinfo is None and cell.time() == time():
        return cell.date().isoformat()  # pandas stores dates so
    return "NaN" if is_nan(cell) else Numeral(cell) if isinstance(cell, Number) else str(cell)


def is_nan(cell: Any) -> bool:
    return isinstance(cell, float) and math.isnan(cell)


def first_of(item: dict[str, Any], *keys: str) -> Any:
    """Returns the first value that is filled under these keys, or None."""
    return next(filter(None, map(item.get, keys)), None)


def json_of(value: Any) -> str:
    """Returns a value as JSON, with its numbers as they were spelt."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json_of(str(key))}: {json_of(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(json_of, value))}]"
    if isinstance(value, Numeral):
        return str(value)
    return json.dumps(value if isinstance(value, int | float | None) else text_of(value), ensure_ascii=False)


def objects_of(cell: Any) -> Any:
    """Returns an object of equally long lists, as `datasets` stores a list of objects, as that list; else the cell."""
    lists = {key: value for key, value in cell.items() if isinstance(value, list)} if isinstance(cell, dict) else {}
    if len(set(map(len, lists.values()))) != 1:
        return cell
    return [dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True)]


def passage_of(cell: Any) -> str:
    """Returns a text, a list of texts with a line for each, or titled parts with an empty line between them."""
    if isinstance(cell, str) and re.match(r"""\[\[["'].+?["'], ?\[|\{["']title["']: ?\[""", cell):
        cell = unpacked(cell)  # HotpotQA's two shapes, in CSV
    if isinstance(cell, dict):
        cell = objects_of(cell) if isinstance(cell.get("title"), list) else [cell]
    if not isinstance(cell, list):
        return text_of(cell)
    return ("\n\n" if any(isinstance(part, list | dict) for part in cell) else "\n").join(map(_titled_part, cell))


def _titled_part(part: Any) -> str:
    title, body = None, part
    if isinstance(part, dict) and part.keys() & BODY_KEYS:
        title, body = part.get("title"), first_of(part, *BODY_KEYS)
    elif isinstance(part, list) and len(part) == 2 and isinstance(part[1], list):
        title, body = part
    text = " ".join(text_of(sentence).strip() for sentence in body) if isinstance(body, list) else text_of(body)
    return "\n".join(filter(None, (text_of(title), text)))


def list_of(cell: Any) -> list[str] | None:
    """Returns the texts of a list, or of an object's values (its `text` alone, as SQuAD and ARC have it); else None."""
    if isinstance(cell, dict):
        cell = cell["text"] if "text" in cell else list(cell.values())
        cell = cell if isinstance(cell, list) else [cell]
    if not isinstance(cell, list):
        return None
    return [text_of(item["text"] if isinstance(item, dict) and "text" in item else item) for item in cell]


def unpacked(cell: Any) -> Any:
    """Returns the list or object that a cell of text spells, or else the cell."""
    if not isinstance(cell, str) or not (text := cell.strip()).startswith(("[", "{")):
        return cell
    try:
        return AS_TYPED.decode(text)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about escapes such as \d, which stay as they are
            if re.match(r"""\[\s*[\[{]|\{["']""", text):  # an object or a nested list, as pandas writes it
                value = ast.literal_eval(re.sub(r"\}\n +\{", "}, {", text))
                return value if isinstance(value, list | dict) else cell
            items = [ast.literal_eval(item) for item in re.findall(QUOTED, text)] if PYTHON_LIST.fullmatch(text) else []
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return cell
    return items or cell


def table_of(cell: Any) -> list[list[str | None]] | None:
    """Returns the header and the rows, or None for an empty cell."""
    table = unpacked(cell)
    if not isinstance(table, list | dict) and not text_of(table).strip():
        return None
    if isinstance(table, dict):
        body = table.get("data", table.get("rows"))
        table = [table.get("columns", table.get("header")), *body] if isinstance(body, list) else None
    elif isinstance(table, list) and table and all(isinstance(row, dict) for row in table):
        names = list(dict.fromkeys(name for row in table for name in row))
        table = [names, *([row.get(name, "") for name in names] for row in table)]
    if not isinstance(table, list) or not table or not all(isinstance(row, list) and row for row in table):
        raise RowError(
            'is not a table. Give JSON: {"columns": [...], "data": [[...], ...]}, a list of objects, or a list of '
            "rows with the header first"
        )
    for number, row in enumerate(table[1:], 1):
        if len(row) != len(table[0]):
            raise RowError(f"holds a table of {len(table[0])} columns whose row {number} has {len(row)} cells")
    return [[None if value is None else text_of(value) for value in row] for row in table]
