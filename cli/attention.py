# FORWARD
from ..evaluation.attention.api import attention  # noqa: F401
