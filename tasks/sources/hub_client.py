"""Requests to the Hub that fail with a cause and a remedy. A dead host is waited for only once."""

from collections.abc import Callable
from typing import TypeVar

from huggingface_hub import constants, get_session
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError, RevisionNotFoundError

from ...errors import SourceError
from .hub_waiting import RateLimitError, Waiter, describe_error, http_status, is_refusal, underlying

FIRST_ANSWER_SECONDS = 5.0  # for each of two tries
REQUEST_SECONDS = 60.0  # a listing may be many pages

WITHOUT_HUB = (
    "Without the Hub, `make demo` (--source sample) renders the built-in sample, "
    "and --source DIR reads a folder of copies."
)
TOKEN_ADVICE = "run `hf auth login` or set HF_TOKEN"

Result = TypeVar("Result")


class UnreachableError(SourceError):
    """The host gave no usable answer, so what is cached may stand in."""


class HubClient:
    """A failed request fails its own task. Only a host whose front page fails too is given up for the others."""

    def __init__(self, waiter: Waiter) -> None:
        self.endpoint: str = constants.ENDPOINT
        self.waiter = waiter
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
