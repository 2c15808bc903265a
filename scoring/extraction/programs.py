"""The program in a reply, which may hold drafts, helpers, usage examples and printed output as well."""

import ast
import re
import textwrap
import threading
import warnings
from collections.abc import Sequence

_FENCE = re.compile(r"(?:```|~~~) ?([\w+-]{0,20})[ \t]*$|^[ \t]{0,20}(?:```|~~~)")
_ONE_LINE = re.compile(r"```(?:python )?([^`\n]{1,2000})```")
_OTHER_FENCES = re.compile(r"^[ \t]{0,8}(?:\[/?PYTHON\]|\[BEGIN\]|\[DONE\]|</?code>|</?answer>)", re.M)
_CODE_LINE = re.compile(r"(?:def|class|import|from|async def) \w|@\w|[A-Za-z_][\w.]{0,60} ?[=(]")
_DEFINED = re.compile(r"^(?:(?:def|class) (\w+)|(\w{1,80}) ?=)", re.M)
_PYTHON = {"", "python", "python3", "py", "py3"}
_LAST_BLOCKS = 30
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
_parsing = threading.Lock()  # the warning filters belong to all threads


def read_solution(text: str, tests: Sequence[str]) -> str | None:
    """The last block that defines what the tests call, after what it needs from the blocks before it."""
    blocks = _blocks(text)
    called = set(re.findall(r"(?<![\w.])(\w+) ?\(", "\n".join(tests)))
    defining = [place for place, block in enumerate(blocks) if _names(block) & called]
    # A call in a later usage example may bind the name too, and a block that does not parse is a sketch.
    whole = [place for place in defining if re.search(r"^(?:def|class) ", blocks[place], re.M) and parse(blocks[place])]
    places = whole or defining or [place for place, block in enumerate(blocks) if _names(block)] or range(len(blocks))
    if not places:
        return None
    main = blocks[places[-1]]
    return "\n\n".join([*_needed(main, blocks[: places[-1]] + blocks[places[-1] + 1 :]), main])


def read_plot(text: str) -> str | None:
    """The last block that plots; where that does not stand alone, with the steps before it."""
    blocks = [block for block in _blocks(text) if parse(block)] or _blocks(text)
    plotting = [place for place, block in enumerate(blocks) if re.search(r"\b(?:plt|ax|sns)\.|\.plot\b", block)]
    if not plotting:
        return blocks[-1] if blocks else None
    last = plotting[-1]
    first = max((place for place in range(last + 1) if re.search(r"\bimport\b", blocks[place])), default=0)
    if first and not re.search(r"read_csv|\bdf ?=", "\n".join(blocks[first : last + 1])) and "df" in blocks[last]:
        first = 0
    return "\n\n".join(blocks[first : last + 1])


def _blocks(text: str) -> list[str]:
    blocks = [textwrap.dedent(block).strip("\n") for block in fenced(text)]
    return blocks if any(map(_has_code, blocks)) else _unfenced(_with_plain_fences(text))


def _with_plain_fences(text: str) -> str:
    text = _ONE_LINE.sub(r"\n```\n\1\n```\n", text)
    return text if "```" in text else _OTHER_FENCES.sub("\n```\n", text)


def fenced(text: str) -> list[str]:
    """The last blocks of Python, with their indentation."""
    blocks: list[str] = []
    lines: list[str] = []
    language: str | None = None
    for line in _with_plain_fences(text).split("\n"):
        if not (fence := _FENCE.search(line)):
            lines.append(line)
            continue
        if language in _PYTHON:
            blocks.append("\n".join([*lines, line[: fence.start()]]))
        # A fence that names a language opens a block, even if the last one was never closed.
        named = (fence[1] or "").lower()
        language, lines = named if named or language is None else None, []
    if language in _PYTHON:
        blocks.append("\n".join(lines))
    return [block for block in blocks[-_LAST_BLOCKS:] if block.strip()]


def _has_code(block: str) -> bool:
    return any(_CODE_LINE.match(line.lstrip()) for line in block.split("\n")) or bool(
        re.search(r"^while ", block, re.M)
    )


def _unfenced(text: str) -> list[str]:
    """From the first line of code to where the prose resumes."""
    lines = textwrap.dedent(re.sub(r"(?im)^\**(?:final )?answer:\** ?", "", text)).split("\n")
    start = next((place for place, line in enumerate(lines) if _CODE_LINE.match(line)), None)
    if start is None:
        return []
    lines = lines[start:]
    ends = [place for place, line in enumerate(lines) if re.match(r"[A-Z][a-z']*,? [a-z]|```|[A-Z]\w+:$|\*\*", line)]
    for end in (len(lines), *ends[:3]):
        if parse(code := "\n".join(lines[:end])):
            return [code]
    return ["\n".join(lines)] if re.match(r"def \w+\(|import ", lines[0]) else []


def _names(block: str) -> set[str]:
    return {function or variable for function, variable in _DEFINED.findall(block)}


def _needed(main: str, others: Sequence[str]) -> list[str]:
    """The imports, helpers and constants of other blocks that `main` uses and does not define."""
    available: dict[str, str] = {}
    for block in others:
        tree, lines = parse(block), block.split("\n")
        for node in tree.body if tree else ():
            if isinstance(node, _DEFINITIONS) or (isinstance(node, ast.Assign) and _is_constant(node)):
                start = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
                available |= dict.fromkeys(_bound(node), "\n".join(lines[start - 1 : node.end_lineno]))
    tree = parse(main)
    own = {name for node in (tree.body if tree else ()) for name in _bound(node)}
    used: set[str] = set()
    waiting = [main]
    while waiting:
        fresh = (set(re.findall(r"(?<![\w.])\w+", waiting.pop())) & set(available)) - own - used
        used |= fresh
        waiting += [available[name] for name in fresh]
    return list(dict.fromkeys(source for name, source in available.items() if name in used))


def _is_constant(node: ast.Assign) -> bool:
    return all(isinstance(target, ast.Name) and target.id.isupper() for target in node.targets)


def _bound(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [(alias.asname or alias.name).split(".")[0] for alias in node.names]
    if isinstance(node, ast.Assign):
        return [target.id for target in node.targets if isinstance(target, ast.Name)]
    return [node.name] if isinstance(node, ast.FunctionDef | ast.ClassDef) else []


def parse(code: str) -> ast.Module | None:
    with _parsing, warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(code)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
