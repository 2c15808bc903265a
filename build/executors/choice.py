"""The executor that a build asks for."""

from ..options import Options
from .base import Executor
from .local import run_locally


def choose_executor(options: Options) -> Executor:
    if options.executor == "ray":
        from .on_ray import load_ray, run_on_ray

        load_ray()
        return run_on_ray
    return run_locally
