"""Asks a back end about a condition's unanswered rows, and saves each reply as it arrives."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict

from ...errors import PixelWorldError
from ...release.reader import Release
from ..backends.base import Backend, Reply, RequestError
from . import journal
from .conversation import COLUMNS, Conversation
from .folder import FAILURES, REPLIES, TURNS, Run
from .journal import Journal, Record
from .plan import Work
from .shots import read_examples

MAX_FAILURES_IN_A_ROW = 20


class Runner:
    """`on_row` is called whenever a row is answered or fails. `errors` holds the failures by id."""

    def __init__(
        self, backend: Backend, release: Release, run: Run, work: Work, on_row: Callable[[], object] = lambda: None
    ) -> None:
        self.errors: dict[str, str] = {}
        self._backend, self._run, self._condition, self._on_row = backend, run, work.condition, on_row
        self._replies, self._failures, self._turns = (
            Journal(run.path(work.condition, name)) for name in (REPLIES, FAILURES, TURNS)
        )
        self._earlier_turns: dict[str, list[Record]] = defaultdict(list)
        for turn in journal.read(self._turns.path, "reply"):
            self._earlier_turns[turn["id"]].append(turn)
        self._examples = read_examples(release, work.condition)
        self._rows = self._read(release, set(work.pending))
        self._reading, self._counting = threading.Lock(), threading.Lock()
        self._failures_in_a_row = 0
        self._stop: BaseException | None = None

    def run(self) -> None:
        """Raises what made going on pointless, after the requests under way have been saved."""
        if self._backend.concurrency == 1:
            self._work()
        else:
            # Daemons, so that Ctrl-C does not wait for a slow server.
            threads = [threading.Thread(target=self._work, daemon=True) for _ in range(self._backend.concurrency)]
            try:
                for thread in threads:
                    thread.start()
                for thread in threads:
                    thread.join()
            except BaseException as interrupt:
                self._stop = interrupt
        if self._stop:
            raise self._stop
        if self._turns.path.exists():
            unfinished = {turn["id"] for turn in journal.read(self._turns.path)} - set(
                self._run.replies(self._condition)
            )
            if not unfinished:
                self._turns.path.unlink()

    def _read(self, release: Release, pending: set[str]) -> Iterator[Record]:
        # Rows that failed before go last, or a stretch of hopeless ones would stop every run at the same place.
        failed = pending & set(self._run.failures(self._condition))
        for ids in filter(None, (pending - failed, failed)):
            yield from release.rows(self._condition.config, self._condition.split, COLUMNS, ids)

    def _work(self) -> None:
        batch: list[Conversation] = []
        try:
            while not self._stop:
                while len(batch) < self._backend.batch_size and not self._stop and (row := self._next_row()):
                    batch += self._start(row)
                if not batch:
                    return
                batch = self._ask(batch)
        except BaseException as error:
            self._stop = self._stop or error

    def _next_row(self) -> Record | None:
        with self._reading:
            return next(self._rows, None)

    def _start(self, row: Record) -> list[Conversation]:
        try:
            conversation = Conversation(self._condition, row, self._examples[row["subset"]])
            for turn in self._earlier_turns.pop(row["id"], ()):
                if turn.get("content_hash") in (None, conversation.content_hash):
                    conversation.advance(Reply(**turn["reply"]))
        except OSError as error:
            self._fail(row["id"], error)
            return []
        return [conversation]

    def _ask(self, batch: Sequence[Conversation]) -> list[Conversation]:
        """One turn of each. Returns those that go on."""
        try:
            replies = self._backend.generate([conversation.request() for conversation in batch])
        except Exception as error:
            if isinstance(error, PixelWorldError) and not isinstance(error, RequestError):
                raise
            if len(batch) > 1:
                return [going for conversation in batch for going in self._ask([conversation])]
            self._fail(batch[0].id, error)
            return []
        return [one for one, reply in zip(batch, replies, strict=True) if self._goes_on(one, reply)]

    def _goes_on(self, conversation: Conversation, reply: Reply) -> bool:
        try:
            record = conversation.advance(reply)
        except OSError as error:  # a picture that cannot be decoded
            self._fail(conversation.id, error)
            return False
        if record is None:
            self._turns.add({"id": conversation.id, "reply": asdict(reply), "content_hash": conversation.content_hash})
            return True
        self._replies.add(record)
        with self._counting:
            self._failures_in_a_row = 0
            self._on_row()
        return False

    def _fail(self, row_id: str, error: Exception) -> None:
        reason = str(error) if isinstance(error, RequestError) else f"{type(error).__name__}: {error}"
        self._failures.add({"id": row_id, "error": reason})
        with self._counting:
            self.errors[row_id] = reason
            self._failures_in_a_row += 1
            self._on_row()
            if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
                self._stop = self._stop or PixelWorldError(
                    f"{self._failures_in_a_row} requests in a row failed, the last with: {reason}. Mend that first."
                )
