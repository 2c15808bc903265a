# FORWARD
from ..release.gallery import gallery  # noqa: F401
