# FORWARD
from ...convert.api import convert  # noqa: F401
