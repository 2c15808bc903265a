# FORWARD
from ..evaluation.study.api import study  # noqa: F401
