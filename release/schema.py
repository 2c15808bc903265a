"""The one schema of every config."""

import json
from typing import Any

import pyarrow as pa

Row = dict[str, Any]

_STRING = {"dtype": "string", "_type": "Value"}
_STRINGS = {"feature": _STRING, "_type": "Sequence"}

# As `datasets` 3 writes them. Later versions write "List" for "Sequence", which 3 cannot read, and read both.
FEATURES: dict[str, dict[str, Any]] = {
    "id": _STRING,
    "task": _STRING,
    "subset": _STRING,
    "source_id": _STRING,
    "text": _STRING,
    "prompt": _STRING,
    "images": {"feature": {"_type": "Image"}, "_type": "Sequence"},
    "choices": _STRINGS,
    "answers": _STRINGS,
    "answer": _STRING,
    "target": _STRING,
    "meta": _STRING,
    "render": _STRING,
}
COLUMNS = tuple(FEATURES)
IMAGE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])


def _arrow_type(feature: dict[str, Any]) -> pa.DataType:
    if feature["_type"] == "Sequence":
        return pa.list_(_arrow_type(feature["feature"]))
    return IMAGE if feature["_type"] == "Image" else pa.string()


SCHEMA = pa.schema(
    [(name, _arrow_type(feature)) for name, feature in FEATURES.items()],
    metadata={"huggingface": json.dumps({"info": {"features": FEATURES}})},
)
