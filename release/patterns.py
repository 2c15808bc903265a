# FORWARD
from .reader import is_pattern, matching_configs  # noqa: F401
