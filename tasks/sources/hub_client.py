"""Requests to the Hub that wait when it is busy, say so, and fail with a cause and a remedy.

`huggingface_hub` repeats its listings, ranges and downloads, and waits out their rate limit. It does neither for a
commit or a look-up, and it lists with no timeout. `Waiter` fills those gaps.
"""

import logging
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import chain, repeat
from typing import TypeVar

from huggingface_hub import constants, get_session, get_token
from huggingface_hub.errors import (
    GatedRepoError,
    HfHubHTTPError,
    LocalEntryNotFoundError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)
from huggingface_hub.utils.tqdm import are_progress_bars_disabled, disable_progress_bars, enable_progress_bars

from ...errors import SourceError
from ...progress import log

WITHOUT_HUB = (
    "Without the Hub, `make demo` (--source sample) renders the built-in sample, "
    "and --source DIR reads a folder of copies."
)
TOKEN_ADVICE = "run `hf auth login` or set HF_TOKEN"

FIRST_ANSWER_SECONDS = 5.0  # for each of two tries
REQUEST_SECONDS = 60.0  # a listing may be many pages
FAILURE_PAUSES = (2, 10)  # seconds
LIMIT_PAUSES = (5, 30, 120, 300)  # where a 429 does not say how long to wait; the last is repeated
LONGEST_LIMIT = 3600  # that on commits. The others end within five minutes
LONGEST_WAIT = LONGEST_LIMIT + LIMIT_PAUSES[-1]

_LIBRARY_WAIT = re.compile(r"(Rate limited\. Waiting|Retrying in) ([\d.]+)s")
_LIBRARY_CHATTER = re.compile("thrown while requesting|No files matched")

Result = TypeVar("Result")


class RateLimitError(Exception):
    """The limit lasts longer than we wait. The message says when to try again."""

    @classmethod
    def lasting(cls, seconds: float, answer: str) -> "RateLimitError":
        return cls(f"its rate limit is reached ({answer}). Run the command again after {_clock(seconds)}")


class Waiter(logging.Handler):
    """Hears the library's log, which would go to standard error, and logs one note for each wait."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._told: set[str] = set()
        self._waits_until = 0.0
        self._library_retries = 0

    @contextmanager
    def listening(self, bars: bool = False) -> Iterator[None]:
        """`bars` lets the library show its progress bars, if there is a terminal to see them."""
        bars = bars and sys.stderr.isatty()
        logger = logging.getLogger("huggingface_hub")
        handlers, level, propagate = logger.handlers, logger.level, logger.propagate
        hide = not bars and constants.HF_HUB_DISABLE_PROGRESS_BARS is None and not are_progress_bars_disabled()
        logger.handlers, logger.propagate = [self, *handlers] if level < logging.WARNING else [self], False
        logger.setLevel(min(level, logging.WARNING))
        if hide:
            disable_progress_bars()
        try:
            yield
        finally:
            logger.handlers, logger.propagate = handlers, propagate
            logger.setLevel(level)
            if hide:
                enable_progress_bars()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if pause := _LIBRARY_WAIT.match(message):
            if float(pause[2]) > LONGEST_WAIT:  # the library sleeps after this line, for as long as it was told
                raise RateLimitError.lasting(float(pause[2]), "HTTP 429")
            self._library_retries += 1
            cause = "The Hub's rate limit is reached" if pause[1].startswith("Rate") else "The Hub is busy or silent"
            self._announce(cause, float(pause[2]))
        elif not _LIBRARY_CHATTER.search(message) and message not in self._told:
            self._told.add(message)
            log.warning(" ".join(message.split()))

    def persist(self, request: Callable[[], Result]) -> Result:
        """Make the request again after a rate limit, and after a failure that the library did not repeat itself."""
        failure_pauses, limit_pauses = iter(FAILURE_PAUSES), chain(LIMIT_PAUSES, repeat(LIMIT_PAUSES[-1]))
        waited = 0
        while True:
            retries = self._library_retries
            try:
                return request()
            except RateLimitError:
                raise
            except Exception as error:  # the client's HTTP library, and so its exceptions, differ between versions
                if http_status(error) == 429:
                    named = _named_wait(error)
                    pause = named or next(limit_pauses)
                    waited += pause
                    if waited > LONGEST_WAIT:
                        raise RateLimitError.lasting(named or LONGEST_LIMIT, describe_error(error)) from error
                    cause = "The Hub's rate limit is reached" + ("" if named else ", and may last up to an hour")
                elif is_refusal(error) or retries != self._library_retries or not (pause := next(failure_pauses, 0)):
                    raise
                else:
                    cause = f"The Hub is busy or silent ({describe_error(error)})"
            self._announce(cause, pause)
            time.sleep(pause)

    def within(self, seconds: float, request: Callable[[], Result]) -> Result:
        """The answer, or a TimeoutError. In a thread, as a socket's timeout spans neither DNS nor several addresses."""
        answer: Future[Result] = Future()

        def run() -> None:
            try:
                answer.set_result(request())
            except Exception as error:
                answer.set_exception(error)

        began = time.monotonic()
        threading.Thread(target=run, daemon=True).start()
        while (left := max(began, self._waits_until) + seconds - time.monotonic()) > 0:
            if wait([answer], left).done:
                return answer.result()
        raise TimeoutError(f"no answer in {seconds:g} s")

    def _announce(self, cause: str, seconds: float) -> None:
        """Downloads that run side by side meet the same limit, and it is told once."""
        end = time.monotonic() + seconds
        if end > self._waits_until + seconds / 4:
            log.warning(f"{cause}. Waiting {seconds:,.0f} s{f', until {_clock(seconds)}' if seconds > 60 else ''}.")
        self._waits_until = max(self._waits_until, end)


def _clock(seconds: float) -> str:
    """The local time after so many seconds, rounded up to a minute."""
    moment = datetime.now() + timedelta(seconds=seconds + 59)
    return f"{moment:%H:%M}" if seconds < 12 * 3600 else f"{moment:%H:%M on %Y-%m-%d}"


def _named_wait(error: Exception) -> int | None:
    """`RateLimit` comes with every answer, and describes this limit only if no request remains (r=0)."""
    headers = getattr(underlying(error), "response").headers  # noqa: B009 - a 429 has one
    named = re.search(r"\br\s*=\s*0\s*;\s*t\s*=\s*(\d{1,8})\b", headers.get("RateLimit", ""))
    named = named or re.fullmatch(r"\s*(\d{1,8})\s*", headers.get("Retry-After", ""))
    return int(named[1]) + 1 if named else None


def underlying(error: BaseException) -> BaseException:
    """The library wraps some answers in "not in the cache", "no such file" or "the upload failed"."""
    wrapped = isinstance(error, LocalEntryNotFoundError) or type(error) in (FileNotFoundError, RuntimeError)
    return underlying(error.__cause__) if wrapped and error.__cause__ else error


def http_status(error: Exception) -> int | None:
    cause = underlying(error)
    return cause.response.status_code if isinstance(cause, HfHubHTTPError) else None


def is_refusal(error: Exception) -> bool:
    """Whether asking again would get the same answer."""
    status = http_status(error)
    return status is not None and status < 500 and status not in (408, 429)


def describe_error(error: Exception) -> str:
    cause = underlying(error)
    if status := http_status(error):
        detail = getattr(cause, "server_message", None)
        text = f"HTTP {status}: {detail.splitlines()[0][:200]}" if detail else f"HTTP {status}"
    else:
        text = ": ".join([type(cause).__name__, *str(cause).strip().splitlines()[:1]])
    return text.rstrip(".").replace(get_token() or "\0", "<token>")


class UnreachableError(SourceError):
    """The host gave no usable answer, so what is cached may stand in."""


class HubClient:
    """A failed request fails its own task. Only a host whose front page fails too is given up for the others."""

    def __init__(self) -> None:
        self.endpoint: str = constants.ENDPOINT
        self.waiter = Waiter()
        self._answered = False
        self._failure: str | None = None  # of the last request that failed
        self._outage: str | None = None
        if constants.HF_HUB_OFFLINE:
            self._outage = "offline mode is on; unset HF_HUB_OFFLINE to download"

    def ask(self, request: Callable[[], Result], task: str, repo: str, revision: str) -> Result:
        """Make a small request."""
        self._require_host(task, repo)
        try:
            with self.waiter.listening():
                return self.waiter.persist(request)
        except Exception as error:  # the client's HTTP library, and so its exceptions, differ between versions
            raise self._refusal(error, task, repo, revision) or self.unreachable(task, repo) from error

    def download(self, request: Callable[[], object], task: str, repo: str, revision: str) -> None:
        """Make a download, which may take any time."""
        self._require_host(task, repo)
        try:
            self.waiter.persist(request)
        except Exception as error:
            raise self._refusal(error, task, repo, revision) or SourceError(
                f"{task}: the download from {repo} failed ({describe_error(error)}). Check the connection and "
                f"the free space in {constants.HF_HUB_CACHE}, then run again; finished files are kept."
            ) from error

    def unreachable(self, task: str, repo: str) -> UnreachableError:
        return UnreachableError(
            f"{task}: cannot reach {self.endpoint} for {repo}, whose files are not cached: "
            f"{self._outage or self._failure}. {WITHOUT_HUB}"
        )

    def _require_host(self, task: str, repo: str) -> None:
        if not self._answered and self._outage is None:
            self._outage = self._probe() and self._probe()
            self._answered = self._outage is None
        if self._outage is not None:
            raise self.unreachable(task, repo)

    def _probe(self) -> str | None:
        """Why the host does not answer."""
        try:
            status = self.waiter.within(FIRST_ANSWER_SECONDS, lambda: get_session().head(self.endpoint).status_code)
        except Exception as error:
            return f"{describe_error(error)}; check the connection, the proxy and HF_ENDPOINT"
        return self._failure if status >= 500 else None

    def _refusal(self, error: Exception, task: str, repo: str, revision: str) -> SourceError | None:
        """The message for an answer that asking again now would not change."""
        if isinstance(error, RateLimitError):
            return SourceError(f"{task}: {self.endpoint} does not serve {repo} now: {error}; finished files are kept.")
        if not is_refusal(error):
            self._answered, self._failure = False, f"{describe_error(error)}; check the connection, or try again later"
            return None
        cause = underlying(error)
        if isinstance(cause, GatedRepoError):
            return SourceError(
                f"{task}: {repo} is gated. Accept its terms at {self.endpoint}/datasets/{repo}, then {TOKEN_ADVICE}."
            )
        if isinstance(cause, RevisionNotFoundError):
            return SourceError(
                f"{task}: {repo} has no revision {revision}. Choose another with --revision {task}=REV "
                f"(--revision {task}=main is the newest), or a folder of copies with --source DIR."
            )
        if isinstance(cause, RepositoryNotFoundError):
            return SourceError(
                f"{task}: {self.endpoint} has no data set {repo}, or it is private; if so, {TOKEN_ADVICE}. "
                + WITHOUT_HUB
            )
        advice = f"If your token is wrong or expired, {TOKEN_ADVICE}. " if http_status(error) in (401, 403) else ""
        return SourceError(f"{task}: {self.endpoint} refused {repo} ({describe_error(error)}). {advice}{WITHOUT_HUB}")
