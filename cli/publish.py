# FORWARD
from ..release.publish import publish  # noqa: F401
