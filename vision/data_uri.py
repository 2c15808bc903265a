# FORWARD
from .pictures import data_uri, stored_image_uri

__all__ = ["data_uri", "stored_image_uri"]
