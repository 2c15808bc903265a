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
    candidates = {row_id: _material(row) for row_id, row in rows.items()}
    holders = Counter(part for parts in candidates.values() for part in set(parts))
    clusters = {}
    for row_id, (pixels, *texts) in candidates.items():
        # What every row holds is the task's instruction.
        text = next((part for part in texts if holders[part] < len(rows)), "")
        if found := [part for part in (pixels, text) if part and 1 < holders[part] < len(rows)]:
            clusters[row_id] = found[0]
    return clusters


def _material(row: Row) -> list[str]:
    """Return the hash of the row's pixels, then its tables, then its long lines from the longest."""
    lines = [line for line in row["text"].splitlines() if len(line) >= _SHORTEST_PASSAGE]
    return [str(row.get("pixel_hash") or ""), *_TABLE.findall(row["text"]), *sorted(lines, key=len, reverse=True)]
