# FORWARD
from .redraw import word_boxes  # noqa: F401
