"""The program in a reply, which may hold drafts, helpers, usage examples and printed output as well."""

import ast
import re
import textwrap
import threading
import warnings
from collections.abc import Iterator, Sequence

_FENCE = re.compile(r"(?:```|~~~) ?([\w+-]{0,20})[ \t]*$|^[ \t]{0,20}(?:```|~~~)")
_ONE_LINE = re.compile(r"```(?:python )?([^`\n]{1,2000})```")
_OTHER_FENCES = re.compile(r"^[ \t]{0,8}(?:\[/?PYTHON\]|\[BEGIN\]|\[DONE\]|</?code>|</?answer>)", re.M)
_CODE_LINE = re.compile(r"(?:def|class|import|from|async def) \w|@\w|[A-Za-z_][\w.]{0,60} ?[=(]")
_DEFINED = re.compile(r"^(?:(?:def|class) (\w+)|(\w{1,80}) ?=)", re.M)
_VALUE_MARKER = re.compile(r"(?im)\[ANSWER\]|<answer>|(?:^|(?<=\. ))[#* ]*(?:\w+,? ){0,3}answer(?:\**:\**| is\b:?)")
_LONGEST_VALUE = 100_000
_PYTHON = {"", "python", "python3", "py", "py3"}
_LAST_BLOCKS = 30
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
_HEADER = "def stub():\n"
_LABEL = re.compile(r"^\**(?:final )?answer:\**(?: (?! ))?", re.I | re.M)
_PROSE = re.compile(r"[A-Z][a-z']*,? [a-z]|[A-Z]\w+[:.!]$|\*\*|```")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_TRIES = 4  # places at which code may start or end among prose
_parsing = threading.Lock()  # the warning filters belong to all threads


def read_solution(text: str, tests: Sequence[str]) -> str | None:
    """Return the last block that defines what the tests call, after what it needs from the blocks before it."""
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


def read_completion(text: str, stub: str, entry_point: str) -> str | None:
    """Return a program that stands alone: the stub's imports and helpers, and the function as the reply writes it."""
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
    return "".join(future) + closed(stub) + "\n\n" + re.sub(r"(?m)^from __future__ .*\n", "", whole)


def closed(stub: str) -> str:
    """Return a function's stub as a program that can be run."""
    return stub.rstrip() + ("\n" if parse(stub) else "\n    pass\n")


def read_expression(text: str, call: str = "") -> ast.expr | None:
    """Return the Python expression that a reply gives or asserts. With `call`, it is a call of that function."""
    *before, said = [text] if parse(text.strip()) and not _VALUE_MARKER.match(text) else _VALUE_MARKER.split(text)
    said = re.split(r"(?i)\[/ANSWER\]|</answer>", said)[0].strip()[:_LONGEST_VALUE]
    said = (fenced(said) or [said])[0 if before else -1].strip()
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
    """Return the last block that plots; where that does not stand alone, with the steps before it."""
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
    """Return the last blocks of Python, with their indentation."""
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
    """Return the text from the first line of code to where the prose resumes."""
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
    """Return the imports, helpers and constants of other blocks that `main` uses and does not define."""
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


def _does_something(program: str, entry_point: str) -> bool:
    """Return False where the program only quotes the stub."""
    tree = parse(program)
    found = [node for node in tree.body if getattr(node, "name", "") == entry_point] if tree else []
    if not found or not isinstance(found[-1], ast.FunctionDef):
        return True
    return not all(
        isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        for node in found[-1].body
    )


def _body(piece: str) -> str | None:
    """Return the piece as the body of a function that returns something, with the definitions that follow it."""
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
    """Yield the piece without the prose around it: as it is, with its first indentation lost, and with none."""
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
