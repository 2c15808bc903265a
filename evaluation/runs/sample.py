# FORWARD
import json
from collections.abc import Mapping
from typing import Any

from ...release.sampling import sampled_ids as choose  # noqa: F401
from ...release.sampling import unit_name


def question(row: Mapping[str, Any]) -> str:
    return unit_name(row["id"], row["subset"], json.loads(row["meta"]))
