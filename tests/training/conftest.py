import pytest


@pytest.fixture
def stored_leaks(monkeypatch):
    """Make builds leave test questions in stored train splits, as those of an older PixelWorld did."""
    monkeypatch.setattr("pixelworld.build.pipeline.decontaminated", lambda release: release.manifest)
