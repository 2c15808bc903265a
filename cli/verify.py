# FORWARD
from ..release.verify import verify  # noqa: F401
