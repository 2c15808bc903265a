# FORWARD
from .names import gold_fault  # noqa: F401
