# FORWARD
from ..destination import check_destination  # noqa: F401
