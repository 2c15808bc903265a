"""Self-distillation: a model's own replies to the text of a row become the targets for that row's pages."""

import json
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from ..errors import UsageError
from ..evaluation.runs.folder import Run
from ..release.schema import Row
from ..scoring.grading import CODE_METRICS, grade
from ..scoring.thoughts import split_thoughts
from .objectives import LeftOut
from .settings import TrainingSettings


class RunTargets:
    """Replies are found by a row's id and its text, so none is paired with another split or another wording."""

    def __init__(self, folder: Path, tasks: Collection[str], settings: TrainingSettings) -> None:
        run, self._settings = Run.open(folder), settings
        if run.lost_prompts:
            raise UsageError(
                f"the server behind {folder} did not give the model its whole prompts, so its replies are no targets. "
                "Mend the server, and evaluate into a new folder."
            )
        self._replies: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for task in tasks:
            conditions = [
                condition
                for condition in run.conditions.values()
                if (condition.task, condition.modality, condition.split) == (task, "text", settings.split)
                and not (condition.likelihood or condition.transcribe)
            ]
            if not conditions:
                raise UsageError(
                    f"{folder} holds no reply to the {settings.split} rows of {task} as text. Run `pixelworld "
                    f"evaluate` on its text config with --split {settings.split}, and without --likelihood."
                )
            for condition in conditions:
                rows = run.rows(condition)
                for row_id, reply in run.replies(condition).items():
                    if row_id in rows:
                        self._replies[row_id, rows[row_id].get("text", "")].append(reply)

    def target(self, row: Row) -> str:
        """Return the first whole reply to the row. Where it has a gold, that must be right, unless `unfiltered`."""
        replies = self._replies.get((row["id"], row["text"]))
        if not replies:
            raise LeftOut("that the run did not answer as text, in this wording")
        whole = [reply for reply in replies if _is_whole(reply)]
        if not whole:
            if any(reply.get("cut_off") for reply in replies):
                raise LeftOut("whose reply was cut off", "Evaluate again with a higher --max-tokens.")
            raise LeftOut("whose reply was empty, or only a thought")
        meta, settings = json.loads(row["meta"]), self._settings
        if settings.unfiltered or meta.get("unlabelled"):
            return _with_thought(whole[0])
        if meta["metric"] in CODE_METRICS and not (settings.run_code or settings.metric):
            raise UsageError(f"a reply to {row['id']} is a program. Add --run-code to run it and see if it is right.")
        for reply in whole:
            result = grade(row, reply["response"], settings.run_code, settings.metric)
            if result.correct:
                return _with_thought(reply)
        if result.score is None:
            raise LeftOut("whose program this machine failed to run")
        raise LeftOut("whose reply was wrong", "With --unfiltered, wrong replies are taken too.")


def _is_whole(reply: Row) -> bool:
    split = split_thoughts(reply["response"])
    return bool(split.answer.strip()) and not (reply.get("cut_off") or split.unfinished)


def _with_thought(reply: Row) -> str:
    thought = (reply.get("reasoning") or "").strip()
    text: str = f"<think>\n{thought}\n</think>\n\n{reply['response'].lstrip()}" if thought else reply["response"]
    return text.encode(errors="replace").decode()  # a server can send half a surrogate pair
