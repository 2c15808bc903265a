"""Puts the root's files into the wheel's package. An editable install must not hold copies: they would shadow it."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BESIDE_THE_PACKAGE = ("commands.py", "errors.py", "files.py", "progress.py", "tables.py", "dataset_card.md", "py.typed")
ROOT_FILES = {"pixelworld.py": "pixelworld/__init__.py", **{name: f"pixelworld/{name}" for name in BESIDE_THE_PACKAGE}}


class RootFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "standard":
            build_data["force_include"].update(ROOT_FILES)
