"""Asks a model the rows of a plan, and records each reply as it arrives."""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, replace

from ...errors import PixelWorldError, UsageError
from ...progress import log
from ..backends.base import Backend, Reply, RequestError
from ..backends.local import LocalBackend
from ..backends.prompt_check import PromptLostError
from ..backends.server import ServerBackend
from . import journal
from .condition import Condition
from .conversation import Conversation, Conversations, Row
from .folder import FAILURES, REPLIES, TURNS, Run
from .journal import Journal, Record
from .plan import RunPlan, Work
from .settings import Asking, ServerOptions
from .thoughts import as_thoughts, may_be_a_thought, server_opens_thoughts

MAX_FAILURES_IN_A_ROW = 20
_ONLY_REASONING = "the server has sent only reasoning, and never an answer. Check that its reasoning parser fits"


def open_backend(settings: Asking) -> Backend:
    """Return the client of the server, or load the local model."""
    if settings.base_url is not None:
        return ServerBackend(settings.model, fields=settings.request, **settings.keywords(ServerOptions))
    return LocalBackend(
        settings.model,
        fast=settings.fast,
        prune_random=settings.prune_random,
        fast_encoder=settings.fast_encoder,
        batch_size=settings.batch_size,
        device=settings.device,
        processor_options=settings.processor,
        dtype=settings.dtype,
        fields=settings.request,
        cache=settings.cache,
    )


def ask(backend: Backend, plan: RunPlan) -> list[str]:
    """Ask all that the plan holds, and return the errors of the rows that failed."""
    errors: list[str] = []
    for work in plan.work:
        try:
            errors += _ask_with_each_limit(backend, plan, work) if work.pending else []
        except PixelWorldError as error:
            kept = " The replies so far are kept, and the same command goes on from them."
            kind = UsageError if isinstance(error, UsageError) else PixelWorldError
            raise kind(f"{error}{kept if plan.run.was_asked(work.condition) else ''}") from None
        finally:
            _settle_thoughts(plan.run)
    return errors


def _ask_with_each_limit(backend: Backend, plan: RunPlan, work: Work) -> list[str]:
    run, errors = plan.run, dict[str, str]()
    for limit in work.limits:
        replies = run.replies(work.condition)
        ids = [row_id for row_id in work.to_ask(replies, limit) if row_id not in errors]
        if not ids:
            continue
        if is_raised := limit != work.limits[0]:
            log.info(f"{work.condition.name}: asking {len(ids):,} cut-off replies again, with up to {limit:,} tokens")
        runner = _Runner(backend, plan, replace(work.condition, max_tokens=limit), ids, gives_up=not is_raised)
        try:
            runner.ask()
        finally:
            run.forget(work.condition, TURNS, run.replies(work.condition).keys() - runner.unfinished)
            if not replies.keys().isdisjoint(ids):
                run.rewrite(work.condition, REPLIES, run.replies(work.condition).values())  # one line a row
        if is_raised and runner.errors:
            # These rows still have their cut-off replies, and a report treats them as such.
            run.note(f"some cut-off replies could not be asked again with {limit:,} tokens")
            break
        errors |= runner.errors
    return list(errors.values())


def _settle_thoughts(run: Run) -> None:
    """Mark the cut-off replies that were thoughts, in every condition, since the evidence may arrive after them."""
    begun_by_the_model = [one for one in run.conditions.values() if one.prefill is None] if run.server else []
    replies = {one.name: run.replies(one) for one in begun_by_the_model}
    for condition in begun_by_the_model:
        alike = [one for one in begun_by_the_model if one.request == condition.request]
        if any(map(may_be_a_thought, replies[condition.name].values())) and server_opens_thoughts(
            [reply for one in alike for reply in replies[one.name].values()], condition.request, run.model
        ):
            run.rewrite(condition, REPLIES, as_thoughts(replies[condition.name]).values())


class _Runner:
    """Asks rows of one condition, in batches or in threads as the back end likes.

    If it `gives_up`, it stops after many failures in a row.
    """

    def __init__(
        self, backend: Backend, plan: RunPlan, condition: Condition, ids: Collection[str], gives_up: bool
    ) -> None:
        run = plan.run
        self.errors: dict[str, str] = {}
        self.unfinished, self._total, self._gives_up = set(ids), len(ids), gives_up
        self._backend, self._run, self._condition, self._progress = backend, run, condition, plan.settings.progress
        self._conversations = Conversations(plan, condition)
        self._replies, self._failures, self._turns = (
            Journal(run.path(condition, name)) for name in (REPLIES, FAILURES, TURNS)
        )
        self._earlier_turns: dict[str, list[Record]] = defaultdict(list)
        for turn in journal.read(self._turns.path, "reply"):
            self._earlier_turns[turn["id"]].append(turn)
        self._has_answered = run.server is None or any(one["response"] for one in run.replies(condition).values())
        self._reading, self._recording = threading.Lock(), threading.Lock()
        self._done = self._failures_in_a_row = 0
        self._stop: BaseException | None = None

    def ask(self) -> None:
        """Ask the rows. What makes going on pointless is raised after the requests under way have been saved."""
        rows = self._read(set(self.unfinished))
        if self._backend.concurrency == 1:
            self._work(rows)
        else:
            # Daemons, so that Ctrl-C does not wait for a slow server.
            threads = [
                threading.Thread(target=self._work, args=[rows], daemon=True) for _ in range(self._backend.concurrency)
            ]
            try:
                for thread in threads:
                    thread.start()
                for thread in threads:
                    thread.join()
            except BaseException as interrupt:
                self._stop = interrupt
        if self._stop:
            raise self._stop

    def _read(self, pending: set[str]) -> Iterator[Row]:
        # Rows that failed before go last, or a stretch of hopeless ones would stop every run at the same place.
        failed = pending & set(self._run.failures(self._condition))
        for ids in filter(None, (pending - failed, failed)):
            yield from self._conversations.rows(ids)

    def _work(self, rows: Iterator[Row]) -> None:
        batch: list[Conversation] = []
        try:
            while not self._stop:
                while len(batch) < self._backend.batch_size and not self._stop and (row := self._next(rows)):
                    batch += self._start(row)
                if not batch:
                    return
                batch = self._ask(batch)
        except BaseException as error:
            self._stop = self._stop or error

    def _next(self, rows: Iterator[Row]) -> Row | None:
        with self._reading:
            return next(rows, None)

    def _start(self, row: Row) -> list[Conversation]:
        try:
            conversation = self._conversations.start(row)
            for turn in self._earlier_turns.pop(row["id"], ()):
                if turn.get("content_hash") in (None, conversation.content_hash):
                    conversation.advance(Reply(**turn["reply"]))
        except OSError as error:
            self._fail(row["id"], error)
            return []
        return [conversation]

    def _ask(self, batch: Sequence[Conversation]) -> list[Conversation]:
        """Ask one turn of each conversation, and return those that go on."""
        try:
            replies = self._backend.generate([conversation.request() for conversation in batch])
        except Exception as error:
            if isinstance(error, PromptLostError):
                self._fail(batch[0].id, error)
            if isinstance(error, PixelWorldError) and not isinstance(error, RequestError):
                raise
            if len(batch) > 1:
                return [going for conversation in batch for going in self._ask([conversation])]
            self._fail(batch[0].id, error)
            return []
        return [one for one, reply in zip(batch, replies, strict=True) if self._goes_on(one, reply)]

    def _goes_on(self, conversation: Conversation, reply: Reply) -> bool:
        try:
            self._admit(reply)
            record = conversation.advance(reply)
        except (RequestError, OSError) as error:  # or a picture that cannot be decoded
            self._fail(conversation.id, error)
            return False
        if record is None:
            self._turns.add({"id": conversation.id, "reply": asdict(reply), "content_hash": conversation.content_hash})
            return True
        self._replies.add(record)
        with self._recording:
            self.unfinished.discard(conversation.id)
            self._failures_in_a_row = 0
            self._count_row()
        return False

    def _admit(self, reply: Reply) -> None:
        """Raise if the reply is not this model's own, and else store what it shows of the server."""
        with self._recording:
            self._run.bind_to(reply.model)
            for note in reply.notes:
                self._run.note(note)
            self._has_answered |= bool(reply.text.strip())
            if reply.reasoning and not reply.cut_off and not self._has_answered:
                raise RequestError(_ONLY_REASONING)

    def _fail(self, row_id: str, error: Exception) -> None:
        reason = str(error) if isinstance(error, PixelWorldError) else f"{type(error).__name__}: {error}"
        self._failures.add({"id": row_id, "error": reason})
        with self._recording:
            self.errors[row_id] = reason
            self._failures_in_a_row += 1
            self._count_row()
            if self._gives_up and self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
                self._stop = self._stop or PixelWorldError(
                    f"{self._failures_in_a_row} requests in a row failed, the last with: {reason}. Mend that first."
                )

    def _count_row(self) -> None:
        self._done += 1
        self._progress(self._condition.name, self._done, self._total)
