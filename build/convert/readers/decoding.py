# FORWARD
from ...decoding import open_text  # noqa: F401
