# FORWARD
from .settings import Options  # noqa: F401
