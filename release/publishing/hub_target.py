"""The Hub repository that a release is published to. The token stays with `huggingface_hub`."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.hf_api import RepoFile
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from ...errors import PixelWorldError, UsageError
from ...tasks.sources.hub_client import REQUEST_SECONDS, TOKEN_ADVICE
from ...tasks.sources.hub_waiting import RateLimitError, Waiter, describe_error, http_status

Result = TypeVar("Result")


def check_repo_name(repo: str) -> None:
    try:
        validate_repo_id(repo)
        repo.index("/")
    except ValueError as error:
        raise UsageError(f"--repo takes OWNER/NAME, such as me/pixelworld, not {repo!r}.") from error


class HubTarget:
    def __init__(self, repo: str, scratch: Path, *, private: bool, note: Callable[[str], object]) -> None:
        self.repo, self._scratch, self._private, self._waiter = repo, scratch, private, Waiter(note)
        self._api = HfApi()
        self.url = f"{self._api.endpoint}/datasets/{repo}"

    def open(self) -> dict[str, str | None]:
        """Create the repository if need be. Its files, each with its SHA-256 where the Hub knows it."""
        if not get_token():
            raise UsageError(f"publishing needs a Hub token with write access: {TOKEN_ADVICE}.")
        self._ask(lambda: self._api.create_repo(self.repo, repo_type="dataset", private=self._private, exist_ok=True))
        info = self._ask(lambda: self._api.dataset_info(self.repo, expand=["private"], timeout=REQUEST_SECONDS))
        if self._private and not info.private:
            raise UsageError(f"{self.repo} exists and is public. Make it private on the Hub, or leave out --private.")
        tree = self._ask(lambda: list(self._api.list_repo_tree(self.repo, repo_type="dataset", recursive=True)))
        return {file.path: file.lfs.sha256 if file.lfs else None for file in tree if isinstance(file, RepoFile)}

    def fetch(self, path: str) -> Path:
        return Path(
            self._ask(lambda: self._api.hf_hub_download(self.repo, path, repo_type="dataset", cache_dir=self._scratch))
        )

    def commit(self, message: str, files: Mapping[str, Path | bytes], removed: Sequence[str]) -> None:
        def request() -> object:
            operations: list[CommitOperation] = [CommitOperationAdd(path, content) for path, content in files.items()]
            operations += map(CommitOperationDelete, removed)
            return self._api.create_commit(self.repo, operations, commit_message=message, repo_type="dataset")

        self._ask(request)

    def _ask(self, request: Callable[[], Result]) -> Result:
        try:
            with self._waiter.listening(bars=True):
                return self._waiter.persist(request)
        except RateLimitError as error:
            raise PixelWorldError(f"publishing to {self.url} stopped: {error}; what is uploaded is kept.") from None
        except Exception as error:  # the client's HTTP library, and so its exceptions, differ between versions
            remedy = (
                f"Use a token that may write there: {TOKEN_ADVICE}."
                if http_status(error) in (401, 403)
                else "Check the connection and run the command again; what is uploaded is kept."
            )
            raise PixelWorldError(f"publishing to {self.url} failed ({describe_error(error)}). {remedy}") from None
