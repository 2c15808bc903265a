"""The rows that `--limit` takes."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any


def question(row: Mapping[str, Any]) -> str:
    """What is taken or left as a whole: a MultiRC question with all its candidates, or else the row."""
    meta = json.loads(row["meta"])
    return json.dumps([row["subset"], meta["group"]]) if "group" in meta else str(row["id"])


def rank(name: str, seed: int) -> bytes:
    return hashlib.sha256(f"{seed}/{name}".encode()).digest()


def choose(rows: Iterable[Mapping[str, Any]], limit: int | None, seed: int) -> set[str]:
    """The ids of `limit` rows a subset, or as few more as keep the last question whole.

    Questions are ranked by a hash of their name and the seed. So the sample is the same in every modality and
    variant, and a larger one contains a smaller.
    """
    subsets: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        subsets[row["subset"]][question(row)].append(row["id"])
    chosen: set[str] = set()
    for questions in subsets.values():
        before = len(chosen)
        for name in sorted(questions, key=lambda name: rank(name, seed)):
            if limit is not None and len(chosen) - before >= limit:
                break
            chosen.update(questions[name])
    return chosen
