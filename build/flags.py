# FORWARD
from dataclasses import replace
from typing import Any

from .settings import Options

StyleChanges = Any


def make_options(**keywords: Any) -> Options:
    options = Options(**keywords)
    return replace(options, style=options.page_style, set=(), table_engine=None)
