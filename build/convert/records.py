# FORWARD
from ...convert.records import RowError  # noqa: F401
