"""The program in a reply to a stub: the whole function, or only the body that continues the stub."""

import ast
import re
import textwrap
from collections.abc import Iterator

from .programs import fenced, parse, read_solution

_HEADER = "def stub():\n"
_LABEL = re.compile(r"^\**(?:final )?answer:\**(?: (?! ))?", re.I | re.M)
_PROSE = re.compile(r"[A-Z][a-z']*,? [a-z]|[A-Z]\w+[:.!]$|\*\*|```")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
_TRIES = 4  # places at which code may start or end among prose


def read_completion(text: str, stub: str, entry_point: str) -> str | None:
    """A program that stands alone: the stub's imports and helpers, and the function as the reply writes it."""
    stub = stub.rstrip() + "\n"
    defines = re.compile(
        rf"^[ \t]*(?:(?:async )?def {re.escape(entry_point)} ?\(|{re.escape(entry_point)} ?= ?lambda)", re.M
    )
    pieces = fenced(text)
    # A reply that continues the prompt's own block closes a fence that it never opened.
    outside = _LABEL.sub("", text.partition("```")[0])
    whole = read_solution(text, [f"{entry_point}()"]) if defines.search(_LABEL.sub("", text)) else None
    if not (whole and defines.search(whole) and _does_something(whole, entry_point)):
        for piece in (*reversed(pieces), outside):
            if body := _body(piece):
                return stub + body
        whole = whole or read_solution(text, [f"{entry_point}()"])
    if whole is None:
        return None
    # `from __future__` must come first in a program.
    future = re.findall(r"^from __future__ .*\n", whole, re.M)
    closed = stub if parse(stub) else stub + "    pass\n"
    return "".join(future) + closed + "\n\n" + re.sub(r"(?m)^from __future__ .*\n", "", whole)


def _does_something(program: str, entry_point: str) -> bool:
    """False where the program only quotes the stub."""
    tree = parse(program)
    found = [node for node in tree.body if getattr(node, "name", "") == entry_point] if tree else []
    if not found or not isinstance(found[-1], ast.FunctionDef):
        return True
    return not all(
        isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        for node in found[-1].body
    )


def _body(piece: str) -> str | None:
    """The piece as the body of a function that returns something, with the definitions that follow it."""
    for code in _readings(piece):
        tree = parse(_HEADER + code)
        if tree and isinstance(function := tree.body[0], ast.FunctionDef) and any(map(_returns, function.body)):
            lines = (_HEADER + code).split("\n")
            own = "\n".join(lines[1 : function.end_lineno])
            margin = lines[function.body[0].lineno - 1][: function.body[0].col_offset]
            if margin != "    ":  # the stub's docstring has set the indentation
                own = re.sub(rf"(?m)^{re.escape(margin)}", "    ", own)
            helpers = [ast.unparse(node) for node in tree.body[1:] if isinstance(node, _DEFINITIONS)]
            return "\n\n".join([own, *helpers])
    return None


def _readings(piece: str) -> Iterator[str]:
    """The piece without the prose around it: as it is, with the first line's indentation lost, and with none."""
    lines = piece.strip("\n").split("\n")
    prose = [place for place, line in enumerate(lines) if _PROSE.match(line)]
    outdented = [place for place, line in enumerate(lines) if place and line[:1].strip()]
    for start in (0, *(place + 1 for place in prose[:_TRIES])):
        for end in (len(lines), *[place for place in prose if place > start][:_TRIES]):
            code = "\n".join(lines[start:end]).strip("\n")
            yield from (code, "    " + code.lstrip(" ")) if code[:1].isspace() else ()
            yield from (textwrap.indent(code, "    "), "    " + code)
    if lines[0][:1].isspace() and outdented:  # what follows the body was cut off
        yield "\n".join(lines[: outdented[0]])


def _returns(statement: ast.AST) -> bool:
    waiting = [statement]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Return | ast.Yield | ast.YieldFrom):
            return True
        waiting += [] if isinstance(node, _SCOPES) else ast.iter_child_nodes(node)
    return False
