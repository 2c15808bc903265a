# FORWARD
from .rendering import RENDERER_VERSION, Rendering, render  # noqa: F401
