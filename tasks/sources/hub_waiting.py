# FORWARD
from .hub_client import RateLimitError, Waiter, describe_error, http_status  # noqa: F401
