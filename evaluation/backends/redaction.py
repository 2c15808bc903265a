"""Keeps credentials out of messages, logs and run files, however they were given."""

import base64
import json
import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote, quote_plus, unquote, unquote_plus, urlsplit

HIDDEN = "[hidden]"
_CREDENTIAL = re.compile(r"key|token|secret|passw|pwd|auth|credential|cookie|signature|session", re.IGNORECASE)
_KEY_NAME = re.compile(r"[\w-]*(key|token|secret|password|authorization|cookie)", re.IGNORECASE)
_CARRIERS = re.compile(r"header|query", re.IGNORECASE)  # any of their values may be a credential
_WRITTEN_AS_ONE = re.compile(r"(?i:bearer|basic) \S+|\w+://\S*[@?]\S+|sk-\S+|(?=\S*\d)(?=\S*[A-Za-z])[\w.+/=-]{20,}")
_STARRED = re.compile(r"[\w-]{3,}\*{4,}[\w-]*")  # servers echo a wrong key with its middle starred out
_PIECE = 12  # a server may also echo only a part of a key


def split_credentials(fields: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Return the fields of a request as they may be stored and shown, and the values that this hides."""
    found: list[str] = []

    def shown(value: Any, name: str, carried: bool) -> Any:
        carried = carried or bool(_CARRIERS.search(name))
        if isinstance(value, Mapping):
            inside = carried or bool(_CREDENTIAL.search(name))
            return {key: shown(one, key, inside) for key, one in value.items()}
        if isinstance(value, list):
            return [shown(one, name, carried) for one in value]
        named = carried or _CREDENTIAL.search(name)
        is_text = isinstance(value, str) and (named or _WRITTEN_AS_ONE.fullmatch(value))
        is_number = type(value) is int and named and "tokens" not in name and "ids" not in name and value > 99_999
        if (is_text or is_number) and value != HIDDEN:
            found.append(str(value))
            return HIDDEN
        return value

    return shown(fields, "", False), found


def holds_a_credential(value: Any, name: str = "") -> bool:
    """Return whether settings plainly hold a key: under a key's name, or as the login or query of a URL."""
    if isinstance(value, Mapping):
        return any(holds_a_credential(one, key) for key, one in value.items())
    if isinstance(value, list):
        return any(holds_a_credential(one, name) for one in value)
    named = _KEY_NAME.fullmatch(name) or re.search(rf"://[^/]*@|(^|[?&\"]){_KEY_NAME.pattern}(=|\":)", str(value), re.I)
    return isinstance(value, str) and bool(named)


def url_credentials(url: str) -> Iterator[str]:
    """Yield every part of a URL that may be a credential."""
    parts = urlsplit(url)
    yield from (parts.username or "", parts.password or "", parts.fragment)
    yield from (pair.partition("=")[2] or pair for pair in parts.query.split("&"))
    yield from filter(_looks_random, parts.path.split("/"))
    if parts.username or parts.password:
        yield base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()


def environment_credentials() -> Iterator[str]:
    """Yield what the client library may read from the environment and send: keys, headers and proxies' logins."""
    for name, value in os.environ.items():
        if name.upper().endswith("_PROXY"):
            with suppress(ValueError):
                yield from url_credentials(value)
        elif name == "OPENAI_CUSTOM_HEADERS":
            yield from (line.partition(":")[2].strip() for line in value.splitlines())
        elif name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID") or (_CREDENTIAL.search(name) and _looks_random(value)):
            yield value.strip()


class Redactor(logging.Filter):
    """Replaces the given secrets in a text, in each spelling that a server may echo them in."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        super().__init__()
        spellings = {spelling for secret in secrets for spelling in _spellings(secret) if len(spelling) >= 4}
        self.secrets = sorted(spellings, key=len, reverse=True)
        self._pieces = {one[at : at + _PIECE] for one in spellings for at in range(len(one) - _PIECE + 1)}

    def message(self, text: str) -> str:
        """Return an error's text without any secret, or any long part of one."""
        for secret in self.secrets:
            text = text.replace(secret, HIDDEN)
        return re.sub(rf"[\w+/=-]{{{_PIECE},}}", self._unless_a_part, _STARRED.sub(HIDDEN, text))

    def reply(self, text: str) -> str:
        """Return a model's text without secrets. Placeholder keys such as "EMPTY" are words too, and stay."""
        for secret in filter(_looks_random, self.secrets):
            text = text.replace(secret, HIDDEN)
        return text

    def guard_logs(self) -> None:
        """Filter the client's libraries, which log URLs, headers and bodies when OPENAI_LOG is set."""
        for name in ("httpx", "httpx2", *logging.root.manager.loggerDict):
            if name.startswith(("openai", "httpx", "httpcore")):
                logger = logging.getLogger(name)
                logger.filters = [self, *(other for other in logger.filters if not isinstance(other, Redactor))]

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args, record.exc_info = self.message(record.getMessage()), (), None
        return True

    def _unless_a_part(self, word: re.Match[str]) -> str:
        pieces = (word[0][at : at + _PIECE] for at in range(len(word[0]) - _PIECE + 1))
        return word[0] if self._pieces.isdisjoint(pieces) else HIDDEN


def _spellings(secret: str) -> Iterator[str]:
    # A header's value holds its secret after a scheme, or after the name of a cookie.
    for part in (secret, *re.findall(r"[ =]([^\s;=]{6,}=*)(?=;|$)", secret)):
        for plain in (part, unquote(part), unquote_plus(part)):
            escaped = json.dumps(plain)[1:-1]
            yield from (plain, quote(plain, safe=""), quote_plus(plain), escaped, escaped.replace("/", r"\/"))


def _looks_random(text: str) -> bool:
    return len(text) >= 16 or (len(text) >= 8 and not text.isalpha())
