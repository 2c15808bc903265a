"""What worker processes in the transform's tests must be able to import."""

import hashlib


def look(pages):
    return hashlib.sha256(b"".join(page.tobytes() for page in pages)).hexdigest()


def serve_looks(draw, pipe):
    for text in iter(pipe.recv, None):
        pipe.send(look(draw({"text": text})["images"]))


def collate_looks(rows):
    return [(row["text"], look(row["images"])) for row in rows]
