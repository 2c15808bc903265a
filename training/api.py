# FORWARD
from .export import export  # noqa: F401
