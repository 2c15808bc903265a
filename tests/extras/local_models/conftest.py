import functools

import pytest


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a small random checkpoint of the given architecture."""
    from support.tiny_models import save_tiny_model

    return functools.cache(lambda model_type: save_tiny_model(model_type, tmp_path_factory.mktemp(model_type)))
