"""Programming problems in MBPP's two schemas: the description, a solution, the assertions and their preparation."""

from . import SampleFiles

FULL = {
    "test": [
        (
            "Write a function to count the words in a sentence that are longer than n letters.",
            "def count_long(sentence, n):\r\n\treturn sum(len(word) > n for word in sentence.split())",
            ["count_long('a big brown bear', 3) == 2", "count_long('', 1) == 0", "count_long('to be', 1) == 2"],
            "",
        ),
        (
            "Write a function to return the running totals of a list of numbers.",
            "def running(numbers):\n    totals = []\n    for number in numbers:\n"
            "        totals.append(number + (totals[-1] if totals else 0))\n    return totals",
            ["running([1, 2, 3]) == [1, 3, 6]", "running([]) == []", "running([5, -5]) == [5, 0]"],
            "",
        ),
        (
            "Write a class Link(value, rest) for a linked list, and a function to find the length of such a list.",
            "class Link:\n    def __init__(self, value, rest):\n        self.value, self.rest = value, rest\n\n"
            "def length(link):\n    return 0 if link is None else 1 + length(link.rest)",
            ["length(None) == 0", "length(chain) == 2", "length(Link(0, chain)) == 3"],
            "chain = Link(1, Link(2, None))",
        ),
    ],
    "train": [
        (
            "Write a function to swap the two halves of a string of even length.",
            "def swap_halves(text):\n    middle = len(text) // 2\n    return text[middle:] + text[:middle]",
            ["swap_halves('abcd') == 'cdab'", "swap_halves('') == ''", "swap_halves('no') == 'on'"],
            "",
        ),
        (
            "Write a function to find the gap between the largest and the smallest number in a list.",
            "def spread(numbers):\n    return max(numbers) - min(numbers)",
            ["spread([3, 9, 4]) == 6", "spread([7]) == 0", "spread([-2, 2]) == 4"],
            "",
        ),
    ],
}

SANITIZED = {
    "test": [
        (
            "Write a function to find the length of the diagonal of a rectangle.",
            "def diagonal(width, height):\n    return (width ** 2 + height ** 2) ** 0.5",
            ["math.isclose(diagonal(3, 4), 5)", "math.isclose(diagonal(1, 1), math.sqrt(2))", "diagonal(0, 2) == 2"],
            "import math",
        ),
        (
            "Write a function to return the initials of a phrase in capitals.",
            "def initials(phrase):\n    return ''.join(word[0].upper() for word in phrase.split())",
            ["initials('as soon as possible') == 'ASAP'", "initials('pixel') == 'P'", "initials('') == ''"],
            "",
        ),
        (
            "Write a function to check whether each number in a list is larger than the one before it.",
            "def rising(numbers):\n    return all(a < b for a, b in zip(numbers, numbers[1:]))",
            ["rising([1, 4, 9]) == True", "rising([2, 2]) == False", "rising([]) == True"],
            "",
        ),
    ],
    "train": [
        (
            "Write a function to turn minutes into a tuple of whole hours and remaining minutes.",
            "def hours(minutes):\n    return divmod(minutes, 60)",
            ["hours(135) == (2, 15)", "hours(59) == (0, 59)", "hours(60) == (1, 0)"],
            "",
        ),
        (
            "Write a function to keep a number between a lower and an upper bound.",
            "def clamp(number, low, high):\n    return max(low, min(number, high))",
            ["clamp(5, 0, 3) == 3", "clamp(-1, 0, 3) == 0", "clamp(2, 0, 3) == 2"],
            "",
        ),
    ],
}

FIRST_ID = {"test": 11, "train": 601}


def files() -> SampleFiles:
    found = {}
    for split, first_id in FIRST_ID.items():
        found[f"full/{split}-00000-of-00001.parquet"] = [
            {
                "task_id": task_id,
                "text": text,
                "code": code,
                "test_list": [f"assert {test}" for test in tests],
                "test_setup_code": setup,
                "challenge_test_list": [],
            }
            for task_id, (text, code, tests, setup) in enumerate(FULL[split], first_id)
        ]
        found[f"sanitized/{split}-00000-of-00001.parquet"] = [
            {
                "source_file": "sample",
                "task_id": task_id,
                "prompt": text,
                "code": code,
                "test_imports": imports.splitlines(),
                "test_list": [f"assert {test}" for test in tests],
            }
            for task_id, (text, code, tests, imports) in enumerate(SANITIZED[split], first_id + len(FULL[split]))
        ]
    return found
