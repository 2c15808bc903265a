import shutil
import sys

import pytest

from pixelworld import RenderError
from pixelworld.renderers.fonts import loading
from pixelworld.renderers.fonts.faces import FONT_FILES


@pytest.fixture
def planted(tmp_path, monkeypatch):
    """A copy of one font's package, every module of which fails if it is run."""
    original = loading.packaged_path("fira-mono")
    package = tmp_path / FONT_FILES["fira-mono"].package
    package.mkdir()
    shutil.copy(original, package)
    for name in ("__init__.py", original.name):
        with (package / name).open("a") as module:
            module.write("\nraise SystemExit('it ran')\n")
    monkeypatch.delitem(sys.modules, package.name, raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    assert loading.packaged_path("fira-mono").parent == package
    return package / original.name


def test_a_font_is_read_without_running_its_package(planted):
    assert loading.load_face.__wrapped__("fira-mono").draws("a")
    assert planted.parent.name not in sys.modules


@pytest.mark.parametrize("damage", [lambda text: text.replace("AB", "BA"), lambda text: text[:5000], lambda text: ""])
def test_other_bytes_are_refused(planted, damage):
    planted.write_text(damage(planted.read_text()))
    with pytest.raises(RenderError, match="not the pinned file"):
        loading.load_face.__wrapped__("fira-mono")


def test_no_package_has_a_parent_that_finding_it_would_import():
    assert not any("." in file.package for file in FONT_FILES.values())
