"""A model's own correct replies to the text of a row, as the targets for that row's pages."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..release.chats import asked_turns
from ..release.manifest import Config
from ..release.schema import Row
from ..scoring.grading import CODE_METRICS, grade, read_meta
from .lessons import LeftOut, Lesson


@dataclass(frozen=True)
class RunTargets:
    """Replies are found by a row's id and its text, so none is paired with another split or another wording."""

    replies: dict[tuple[str, str], list[Row]]
    run_code: bool

    @classmethod
    def read(cls, run: Path, config: Config, split: str, run_code: bool) -> "RunTargets":
        if not (run / "run.json").is_file():
            raise UsageError(f"--targets-from {run} is not a run. Name a folder that `pixelworld evaluate` wrote.")
        replies = defaultdict(list)
        for arm in sorted(run.glob(f"{config.task}_*")):
            name, *ways = arm.name.split("+")
            if name.endswith("_text") and "likelihood" not in ways:  # by likelihood, the model writes nothing
                texts = {row["id"]: row.get("text", "") for row in _records(arm / "rows.jsonl")}
                for reply in _records(arm / "replies.jsonl"):
                    if f"/{split}/" in reply["id"] and reply["id"] in texts and isinstance(reply.get("response"), str):
                        replies[reply["id"], texts[reply["id"]]].append(reply)
        if not replies:
            raise UsageError(
                f"{run} holds no reply to the {split} rows of {config.task} as text. Run `pixelworld evaluate` on "
                f"its text config with --split {split}, and without --likelihood."
            )
        return cls(dict(replies), run_code)

    def __call__(self, row: Row) -> list[Lesson]:
        if not (replies := self.replies.get((row["id"], row["text"]))):
            raise LeftOut("that the run did not answer as text, in this wording")
        if read_meta(row)["metric"] in CODE_METRICS and not self.run_code:
            raise UsageError(f"a reply to {row['id']} is a program. Add --run-code to run it and see if it is right.")
        reason = "whose reply was cut off"
        for reply in replies:
            if reply.get("cut_off"):
                continue
            result = grade(row, reply["response"], self.run_code)
            if result.correct:
                return [Lesson(row["id"], row["task"], asked_turns(row), _target(reply), {})]
            reason = "whose program this machine failed to run" if result.score is None else "whose reply was wrong"
        raise LeftOut(reason)


def _target(reply: Row) -> str:
    thought = (reply.get("reasoning") or "").strip()
    text: str = f"<think>\n{thought}\n</think>\n\n{reply['response'].lstrip()}" if thought else reply["response"]
    return text.encode(errors="replace").decode()  # a server can send half a surrogate pair


def _records(path: Path) -> Iterator[dict[str, Any]]:
    if not path.is_file():
        return
    with path.open("rb") as file:
        for line in file:
            try:
                record = json.loads(line)
            except ValueError:
                continue  # torn by a kill; its row counts as not answered
            if isinstance(record, dict) and isinstance(record.get("id"), str):
                yield record
