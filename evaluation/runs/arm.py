# FORWARD
from .condition import Condition as Arm  # noqa: F401
from .condition import Subset  # noqa: F401
