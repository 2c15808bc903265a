"""The program in a reply, which may hold drafts, helpers, usage examples and printed output as well."""

import ast
import keyword
import re
import textwrap
import threading
import warnings
from collections.abc import Sequence

# A fence that names a language opens a block, even if the last one was never closed.
_FENCED = re.compile(
    r"(?:`{3,6}|~~~) ?([\w+-]{0,20})(?: \w+=\S+)?[ \t]*\n(.*?)(?:(?:`{3,6}|^~~~)[ \t]*$|^[ \t]*(?=```)|\Z)", re.S | re.M
)
_ONE_LINE = re.compile(r"```(?:python )?([^`\n]{1,2000})```")
_PYTHON = {"", "python", "python3", "py", "py3"}
_LABEL = re.compile(r"(?im)^\**(?:final )?answer:\**(?: (?! ))?|\[(?:/?PYTHON|BEGIN|DONE)\]|</?(?:code|answer)>")
_PROSE_LINE = re.compile(
    rf"(?m)^(?:(?!(?:{'|'.join(keyword.kwlist)}|match) )[A-Za-z']+ [A-Za-z`]|[A-Z][a-z]+[,:.!]|\d+[.)] |[-*`]).*"
)
_CODE_LINE = re.compile(r"(?m)^[ \t]*(?:(?:def|class|import|from|while|return|yield) |[A-Za-z_][\w.]{0,60} ?[=(])")
_DEFINED = re.compile(r"(?m)^(?:(?:async )?def |class |(?=\w+ ?= ?lambda))(\w+)")
_VALUE_MARKER = re.compile(r"(?im)\[ANSWER\]|<answer>|(?:^|(?<=\. ))[#* ]*(?:\w+,? ){0,3}answer(?:\**:\**| is\b:?)")
_LONGEST_VALUE = 100_000
_LAST_BLOCKS = 30
_parsing = threading.Lock()  # the warning filters belong to all threads


def read_solution(text: str, tests: str) -> str | None:
    """Return the last block that defines what the tests call, after what it needs from the other blocks."""
    called = set(re.findall(r"(?<![\w.])(\w+) ?\(", tests))

    def merit(block: str) -> tuple[bool, bool, bool]:
        defined = set(_DEFINED.findall(block))
        return bool(defined & called), bool(defined), bool(parse(block))  # one that does not parse is a sketch

    blocks = [textwrap.dedent(block) for block in _blocks(text)]
    return _with_helpers(max(reversed(blocks), key=merit), blocks) if blocks else None


def read_completion(text: str, stub: str, entry_point: str) -> str | None:
    """Return a program that stands alone: the stub's imports and helpers, and the function as the reply writes it."""
    whole = read_solution(text, f"{entry_point}()")
    if whole is None:
        return None
    if entry_point not in _DEFINED.findall(whole) or whole.strip() in stub:
        for block in reversed(_blocks(text)):
            if program := _continued(stub.rstrip() + "\n", block):
                return program
    future = re.compile(r"^from __future__ .*\n", re.M)  # which must come first in a program
    return "".join(future.findall(whole)) + closed(stub) + "\n\n" + future.sub("", whole)


def closed(stub: str) -> str:
    """Return a function's stub as a program that can be run."""
    return stub.rstrip() + ("\n" if parse(stub) else "\n    pass\n")


def read_expression(text: str, call: str = "") -> ast.expr | None:
    """Return the Python expression that a reply gives or asserts. With `call`, it is a call of that function."""
    *before, said = [text] if parse(text.strip()) and not _VALUE_MARKER.match(text) else _VALUE_MARKER.split(text)
    said = re.split(r"(?i)\[/ANSWER\]|</answer>", said)[0].strip()[:_LONGEST_VALUE]
    said = (_fenced(said) or [said])[0 if before else -1].strip()
    line = said.split("\n")[0 if before else -1].strip()
    for source in filter(None, (said, line, line.removesuffix(".").strip("`* "))):
        is_bare = call and not re.match(rf"(?:assert )?{call}\(", source)
        match getattr(parse(f"{call}({source})" if is_bare else source), "body", None):
            case [ast.Expr(found) | ast.Assert(found)]:
                if isinstance(found, ast.Compare) and isinstance(found.ops[0], ast.Eq):
                    return found.left if call else found.comparators[0]
                return found
    return None


def literal(source: ast.expr | str | None) -> list[object]:
    """Return a list of the one value that a Python literal has, or an empty list if it is no literal."""
    try:
        return [ast.literal_eval(source or "")]
    except (ValueError, TypeError, SyntaxError, RecursionError):
        return []


def read_plot(text: str) -> str | None:
    """Return the last block that plots, with those before it back to the one that reads the table."""
    blocks = [textwrap.dedent(block) for block in _blocks(text)]
    blocks = [block for block in blocks if parse(block)] or blocks
    plotting = [place for place, block in enumerate(blocks) if re.search(r"\b(?:plt|ax|sns)\.|\.plot\b", block)]
    steps = blocks[: plotting[-1] + 1] if plotting else blocks[-1:]
    first = max((place for place, block in enumerate(steps) if re.search(r"read_csv|DataFrame\(", block)), default=0)
    return _with_helpers("\n\n".join(steps[first:]), steps[:first]) or None


def parse(code: str) -> ast.Module | None:
    with _parsing, warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(code)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def _fenced(text: str) -> list[str]:
    found = _FENCED.findall(_ONE_LINE.sub(r"\n```\n\1\n```\n", text))
    return [code for language, code in found if language.lower() in _PYTHON and code.strip()]


def _blocks(text: str) -> list[str]:
    """Return the last blocks of Python, with their indentation: those in fences, or else those between prose."""
    blocks = list(filter(_CODE_LINE.search, _fenced(text)))
    if not blocks:
        bare = _LABEL.sub("", text)
        blocks = list(filter(_CODE_LINE.search, [bare] if parse(bare) else _PROSE_LINE.split(bare)))
    return [block.strip("\n") for block in blocks[-_LAST_BLOCKS:]]


def _continued(stub: str, block: str) -> str | None:
    """Return the stub with the block as its body, which may have lost its indentation, or that of its first line."""
    body, *rest = re.split(r"\n(?=\S)", block, maxsplit=1) if block[0].isspace() else [block]
    for indented in (textwrap.indent(textwrap.dedent(body), "    "), "    " + body.lstrip()):
        if re.search(r"\b(?:return|yield)\b", body) and parse(stub + indented):
            return _with_helpers(stub + indented, rest)
    return None


def _with_helpers(main: str, blocks: Sequence[str]) -> str:
    """Return `main` after the imports, helpers and constants of the blocks that it uses and does not define."""
    own = _definitions(main)
    available = {name: code for block in blocks for name, code in _definitions(block).items() if name not in own}
    used: set[str] = set()
    waiting = [main]
    while waiting:
        fresh = (set(re.findall(r"(?<![\w.])\w+", waiting.pop())) & set(available)) - used
        used |= fresh
        waiting += [available[name] for name in fresh]
    return "\n\n".join([*dict.fromkeys(code for name, code in available.items() if name in used), main])


def _definitions(block: str) -> dict[str, str]:
    """Return the source of each import, function, class and constant in a block, by the name that it binds."""
    found: dict[str, str] = {}
    lines = block.split("\n")
    for node in getattr(parse(block), "body", ()):
        match node:
            case ast.Import(aliases) | ast.ImportFrom(names=aliases):
                names = [(alias.asname or alias.name).split(".")[0] for alias in aliases]
            case ast.FunctionDef(name) | ast.ClassDef(name):
                names = [name]
            case ast.Assign([ast.Name(name)]) if name.isupper():
                names = [name]
            case _:
                continue
        start = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        found |= dict.fromkeys(names, "\n".join(lines[start - 1 : node.end_lineno]))
    return found
