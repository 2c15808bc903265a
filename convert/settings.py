"""Everything that `convert` can be told."""

import os
import re
from typing import Literal

from ..build.settings import BuildSettings
from ..commands import GivenPath, UserPath, flag, setting
from ..errors import UsageError
from ..release.manifest import slug
from ..tasks.registry import GROUPS, TASKS
from .problems import Recipe
from .records import Reading


class ConvertSettings(Recipe, Reading, BuildSettings):
    """The user's data, and the task that it becomes."""

    file: GivenPath = setting("a data file, pictures or PDFs, or hub:OWNER/NAME", metavar="FILE", kw_only=False)
    name: str = setting("the task's name, which starts the names of its configs")
    out: UserPath = setting("the release to make, or to add to", metavar="DIR")
    split: Literal["test", "train"] = setting("the split to make", default="test")
    licence: str | None = setting("of the data; `publish` needs it", default=None, aliases=["--license"])

    def check(self) -> None:
        if not os.fspath(self.file):
            raise UsageError("Name the file to convert by its path.")
        for name, value in vars(self).items():
            if name not in ("file", "style") and isinstance(value, str) and re.search(r"[\ud800-\udfff]", value):
                raise UsageError(f"{flag(name)} is not UTF-8 text. Set the terminal to UTF-8, and type it again.")
        if self.executor == "ray":
            raise UsageError("convert keeps its rows on this machine, where Ray may not see them. Use --workers.")
        if self.name in TASKS or self.name in GROUPS:
            raise UsageError(f"--name {self.name} is taken by a built-in task. Choose one such as my_{self.name}.")
        if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", self.name):
            example = slug(self.name) if re.fullmatch(r"[a-z]\w*", slug(self.name), re.ASCII) else "my_data"
            raise UsageError(
                f"--name {self.name!r} cannot start the name of a config. Use lower-case letters, digits and single "
                f"underscores, with a letter first, as in {example}."
            )

    @property
    def origin(self) -> str:
        """The path, or "hub:OWNER/NAME", as messages show it."""
        return os.path.expanduser(self.file)  # noqa: PTH111 - a Path would respell "hub:..."
