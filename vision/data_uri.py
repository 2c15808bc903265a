"""An image file inside a web page or a request."""

import base64


def data_uri(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def stored_image_uri(image: bytes) -> str:
    return data_uri("png" if image.startswith(b"\x89PNG") else "jpeg", image)  # a release holds no other
