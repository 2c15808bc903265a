# FORWARD
from .host import available_cores  # noqa: F401
