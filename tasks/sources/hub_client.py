"""Requests to the Hub that fail soon, with a cause and a remedy. A dead host is waited for only once."""

import queue
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from huggingface_hub import constants, get_session
from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, RepositoryNotFoundError, RevisionNotFoundError

from ...errors import SourceError

FIRST_ANSWER_SECONDS = 6.0
REQUEST_SECONDS = 30.0
RETRY_PAUSES = (0.5, 2.0)

WITHOUT_HUB = (
    "Without the Hub, `make demo` (--source sample) renders the built-in sample, "
    "and --source DIR reads a folder of copies."
)
TOKEN_ADVICE = "run `hf auth login` or set HF_TOKEN"

Result = TypeVar("Result")


class UnreachableError(SourceError):
    """The host gave no usable answer, so what is cached may stand in."""


class HubClient:
    def __init__(self) -> None:
        self.endpoint: str = constants.ENDPOINT
        self._answered = False
        self._outage: str | None = None
        if constants.HF_HUB_OFFLINE:
            self._outage = "offline mode is on; unset HF_HUB_OFFLINE to download"

    def ask(self, request: Callable[[], Result], task: str, repo: str, revision: str) -> Result:
        """Make a small request, again if the host is busy."""
        for pause in (*RETRY_PAUSES, None):
            self._require_host(task, repo)
            try:
                return request()
            except Exception as error:  # the client's HTTP library, and so its exceptions, differ between versions
                if refusal := self._refusal(error, task, repo, revision):
                    raise refusal from error
                # A timeout has used up the user's patience already.
                if pause is None or "Timeout" in type(error).__name__:
                    self._outage = f"{describe_error(error)}; check the connection, or try again later"
                    break
                time.sleep(pause)
        raise self.unreachable(task, repo)

    def download(self, request: Callable[[], object], task: str, repo: str, revision: str) -> None:
        """Make a download, which `huggingface_hub` retries by itself."""
        self._require_host(task, repo)
        try:
            request()
        except Exception as error:
            self._answered = False
            raise self._refusal(error, task, repo, revision) or SourceError(
                f"{task}: the download from {repo} failed ({describe_error(error)}). Check the connection and "
                f"the free space in {constants.HF_HUB_CACHE}, then run again; finished files are kept."
            ) from error

    def unreachable(self, task: str, repo: str) -> UnreachableError:
        return UnreachableError(
            f"{task}: cannot reach {self.endpoint} for {repo}, whose files are not cached: {self._outage}. "
            + WITHOUT_HUB
        )

    def _require_host(self, task: str, repo: str) -> None:
        if not self._answered and self._outage is None:
            self._outage = self._probe()
            self._answered = self._outage is None
        if self._outage is not None:
            raise self.unreachable(task, repo)

    def _probe(self) -> str | None:
        """Why the host does not answer. In a thread, as a socket's timeout spans neither DNS nor several addresses."""
        outcome: queue.SimpleQueue[str | None] = queue.SimpleQueue()

        def knock() -> None:
            try:
                get_session().head(self.endpoint, timeout=FIRST_ANSWER_SECONDS)
                outcome.put(None)
            except Exception as error:
                outcome.put(describe_error(error))

        threading.Thread(target=knock, daemon=True).start()
        try:
            cause = outcome.get(timeout=FIRST_ANSWER_SECONDS)
        except queue.Empty:
            cause = f"no answer in {FIRST_ANSWER_SECONDS:g} s"
        return cause and f"{cause}; check the connection, the proxy and HF_ENDPOINT"

    def _refusal(self, error: Exception, task: str, repo: str, revision: str) -> SourceError | None:
        """The message for an answer that asking again would not change."""
        status = http_status(error)
        if status is None or status in (408, 429) or status >= 500:
            return None
        if isinstance(error, GatedRepoError):
            return SourceError(
                f"{task}: {repo} is gated. Accept its terms at {self.endpoint}/datasets/{repo}, then {TOKEN_ADVICE}."
            )
        if isinstance(error, RevisionNotFoundError):
            return SourceError(
                f"{task}: {repo} has no revision {revision}. Choose another with --revision {task}=REV "
                f"(--revision {task}=main is the newest), or a folder of copies with --source DIR."
            )
        if isinstance(error, RepositoryNotFoundError):
            return SourceError(
                f"{task}: {self.endpoint} has no data set {repo}, or it is private; if so, {TOKEN_ADVICE}. "
                + WITHOUT_HUB
            )
        advice = f"If your token is wrong or expired, {TOKEN_ADVICE}. " if status in (401, 403) else ""
        return SourceError(f"{task}: {self.endpoint} refused {repo} ({describe_error(error)}). {advice}{WITHOUT_HUB}")


def http_status(error: Exception) -> int | None:
    return getattr(error.response, "status_code", None) if isinstance(error, HfHubHTTPError) else None


def describe_error(error: Exception) -> str:
    if status := http_status(error):
        detail = getattr(error, "server_message", None)
        return f"HTTP {status}: {detail.splitlines()[0][:200]}" if detail else f"HTTP {status}"
    lines = str(error).strip().splitlines()
    return f"{type(error).__name__}: {lines[0].rstrip('.')}" if lines else type(error).__name__
