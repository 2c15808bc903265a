# FORWARD
from ..progress import log
from .result import BuildResult as Report  # noqa: F401


class Progress:
    def note(self, message: str) -> None:
        log.warning(message)
