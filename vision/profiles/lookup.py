# FORWARD
from .profile import Model, families, find_profile, load_profile

__all__ = ["Model", "families", "find_profile", "load_profile"]
