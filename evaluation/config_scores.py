# FORWARD
from .score import SPLIT, caveats, versions  # noqa: F401
