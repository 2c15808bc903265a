# FORWARD
from ..evaluation.score import score  # noqa: F401
