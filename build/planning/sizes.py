# FORWARD
from ..estimate import row_bytes  # noqa: F401
