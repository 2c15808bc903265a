"""What the samples with pictures share."""

from collections.abc import Sequence

import pyarrow as pa

from ...base import Record

IMAGE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])


def cell(data: bytes) -> Record:
    """A cell of an Image column."""
    return {"bytes": data, "path": None}


def stored_row(
    dataset: str, number: int, question: str, answer: str, references: str, images: Sequence[bytes]
) -> Record:
    """A row in the schema of the paper's release, whose prompts have this shape in other words."""
    asked = f"Question: {question}\n\nAnswer briefly, in the form below.\nAnswer:[TODO]"
    return {
        "ID": str(number),
        "Dataset": dataset,
        "Subset": "main",
        "Text_Prompt": f"Read the references.\n\nReferences: {references}\n\n{asked}",
        "Img_Prompt": f"Look at the pictures.\n\n{asked}",
        "Images": [cell(image) for image in images],
        "Image_Pathes": [f"{dataset}/{number}_{place}.jpg" for place in range(len(images))],
        "Answer": answer,
    }
