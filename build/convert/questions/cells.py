# FORWARD
from ....convert.cells import table_of, text_of  # noqa: F401
