"""Shaping, line breaking and bidi."""
