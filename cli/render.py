# FORWARD
from ..build.api import demo_folder, render  # noqa: F401
from .build_output import add_build_arguments  # noqa: F401
