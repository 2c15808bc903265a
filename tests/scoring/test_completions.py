"""Replies to a function's stub, as HumanEval asks for."""

import ast
import textwrap

import pyarrow.parquet as pq
import pytest

from pixelworld import grade
from support.published import row

STUB = 'import math\n\n\ndef half(n):\n    """Half of n, rounded up."""\n'
BODY = "    if n < 0:\n        return 0\n    return math.ceil(n / 2)\n"
TESTS = "def check(candidate):\n    assert candidate(5) == 3\n"
TASK = row("python", STUB + BODY, stub=STUB, entry_point="half", tests=[TESTS])


def forms(stub, body, name):
    function = stub[stub.index(f"def {name}") :] + body
    fenced = (f"Here it is:\n```python\n{code}\n```\nDone." for code in (function, body, textwrap.dedent(body)))
    return [stub + body, body, body.strip(), textwrap.dedent(body), f"Answer:\n{body}", *fenced]


def test_the_whole_function_or_its_body_passes():
    assert [reply for reply in forms(STUB, BODY, "half") if not grade(TASK, reply, run_code=True).correct] == []


@pytest.mark.parametrize("reply", ["    return n // 2", STUB, "I cannot."])
def test_the_tests_are_run(reply):
    assert grade(TASK, reply, run_code=True).score == 0


def test_every_humaneval_solution_is_read_as_one_program_in_any_form(shared_data):
    """tests/extras runs them."""
    (path,) = (shared_data / "hub").glob("**/openai_humaneval/test-*.parquet")
    for record in pq.read_table(path).to_pylist():
        stub, body, name = record["prompt"], record["canonical_solution"], record["entry_point"]
        one = row("python", stub + body, stub=stub, entry_point=name, tests=[record["test"]])
        for reply in forms(stub, body, name):
            assert function_in(grade(one, reply).extracted, name) == function_in(stub + body, name), record["task_id"]


def function_in(program, name):
    function = [node for node in ast.parse(program).body if getattr(node, "name", "") == name][-1]
    return ast.unparse(function).replace("\\n", " ").split()
