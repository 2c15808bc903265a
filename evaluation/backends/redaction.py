"""Keeps keys out of messages, logs and run files, wherever they come from."""

import base64
import logging
import re
from urllib.parse import quote, unquote, urlsplit

HIDDEN = "[hidden]"
# Servers echo a wrong key with its middle starred out.
_STARRED = re.compile(r"[\w-]{3,}\*{4,}[\w-]*")


def _looks_random(text: str) -> bool:
    return len(text) >= 16 or (len(text) >= 8 and any(character.isdigit() for character in text))


class Redactor(logging.Filter):
    """Knows the key, and every part of the server's URL that may be one."""

    def __init__(self, url: str, key: str) -> None:
        super().__init__()
        parts = urlsplit(url)
        found = {key, parts.username or "", parts.password or ""}
        found.update(pair.rpartition("=")[2] or pair for pair in parts.query.split("&"))
        found.update(pair.partition("=")[2] for pair in parts.query.split("&"))
        found.update(segment for segment in parts.path.split("/") if _looks_random(segment))
        if parts.username or parts.password:
            found.add(base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode())
        spellings = {form for secret in found for form in (secret, unquote(secret), quote(unquote(secret), safe=""))}
        self._secrets = sorted((secret for secret in spellings if len(secret) >= 4), key=len, reverse=True)

    def message(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        return _STARRED.sub(HIDDEN, text)

    def reply(self, text: str) -> str:
        """Placeholder keys such as "EMPTY" are words too, and an answer must keep them."""
        for secret in filter(_looks_random, self._secrets):
            text = text.replace(secret, HIDDEN)
        return text

    def guard_logs(self) -> None:
        """With OPENAI_LOG set, the client's libraries log URLs and headers."""
        for name in ("httpx", "httpx2", *logging.root.manager.loggerDict):
            if name.startswith(("openai", "httpx", "httpcore")):
                logger = logging.getLogger(name)
                logger.filters = [self, *(other for other in logger.filters if not isinstance(other, Redactor))]

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args, record.exc_info = self.message(record.getMessage()), (), None
        return True
