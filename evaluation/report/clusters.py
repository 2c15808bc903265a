"""Which rows share a passage, table or picture, and so are resampled together."""

import re
from collections import Counter
from collections.abc import Mapping

from ...release.sampling import unit_name
from ...scoring.grading import Row, read_meta

_SHORTEST_PASSAGE = 200  # characters
_TABLE = re.compile(r"(?:^\|.*\n?){2,}", re.MULTILINE)


def find_clusters(rows: Mapping[str, Row]) -> dict[str, str]:
    """Return the name of each row's cluster, by id. A row that shares nothing is a cluster by itself."""
    metas = {row_id: read_meta(row) for row_id, row in rows.items()}
    stored = {row_id: str(meta["cluster"]) for row_id, meta in metas.items() if "cluster" in meta}
    shared = stored or _guessed(rows)
    return {i: shared.get(i) or unit_name(i, rows[i]["subset"], meta) for i, meta in metas.items()}


def _guessed(rows: Mapping[str, Row]) -> dict[str, str]:
    """Older rows name no cluster, but equal pixels show one, and so does an equal table or longest paragraph."""
    parts = {row_id: _parts(row) for row_id, row in rows.items()}
    sizes = Counter(row["subset"] for row in rows.values())
    in_subset = Counter((rows[row_id]["subset"], part) for row_id, own in parts.items() for part in set(own))
    anywhere = Counter(part for own in parts.values() for part in set(own))
    clusters = {}
    for row_id, (pixels, *texts) in parts.items():
        subset = rows[row_id]["subset"]
        # What every row of a subset holds is its instruction.
        text = next((part for part in texts if in_subset[subset, part] < sizes[subset]), "")
        if shared := [part for part in (pixels, text) if part and anywhere[part] > 1]:
            clusters[row_id] = shared[0]
    return clusters


def _parts(row: Row) -> list[str]:
    """Return the hash of the row's pixels, then its tables, then its long lines from the longest."""
    lines = [line for line in row["text"].splitlines() if len(line) >= _SHORTEST_PASSAGE]
    return [row.get("pixel_hash") or "", *_TABLE.findall(row["text"]), *sorted(lines, key=len, reverse=True)]
