# FORWARD
from ..evaluation.harnesses.lmms_tasks import harness  # noqa: F401
