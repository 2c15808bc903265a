"""Functions to complete, in HumanEval's schema."""

from . import SampleFiles

# The name, the stub, the body and a test.
PROBLEMS = [
    (
        "longest_word",
        'from typing import List\n\n\ndef longest_word(words: List[str]) -> str:\n    """Return the first of the '
        "longest words.\n    >>> longest_word(['a', 'bcd', 'efg'])\n    'bcd'\n    \"\"\"\n",
        "    return max(words, key=len)\n",
        "candidate(['to', 'the', 'sea']) == 'the'",
    ),
    (
        "count_even",
        '\n\ndef is_even(n):\n    return n % 2 == 0\n\n\ndef count_even(numbers):\n    """Count the even numbers."""\n',
        "    total = 0\n    for n in numbers:\n        total += is_even(n)\n    return total\n",
        "candidate([1, 2, 4, 7]) == 2",
    ),
]


def files() -> SampleFiles:
    return {
        "openai_humaneval/test-00000-of-00001.parquet": [
            {
                "task_id": f"HumanEval/{number}",
                "prompt": stub,
                "canonical_solution": body,
                "test": f"\n\ndef check(candidate):\n    assert {test}\n",
                "entry_point": name,
            }
            for number, (name, stub, body, test) in enumerate(PROBLEMS)
        ]
    }
