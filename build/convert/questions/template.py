"""A prompt with {column} in it. Names are only looked up, and values only pasted in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ....errors import UsageError

MARK = re.compile(r"\{\{|\}\}|\{([^{}\n]+)\}|[{}]")


@dataclass(frozen=True)
class Template:
    text: str

    def __post_init__(self) -> None:
        for mark in MARK.finditer(self.text):
            if mark[0] in ("{", "}"):
                raise UsageError(
                    f"The template has a lone {mark[0]} at character {mark.start() + 1}. Write {{column}} for a "
                    "column, and {{ or }} for a brace."
                )

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(mark[1] for mark in MARK.finditer(self.text) if mark[1]))

    def fill(self, values: Mapping[str, str]) -> str:
        return MARK.sub(lambda mark: values[mark[1]] if mark[1] else mark[0][0], self.text)
