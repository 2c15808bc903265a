# FORWARD
from .rendering import render_table, render_text  # noqa: F401
