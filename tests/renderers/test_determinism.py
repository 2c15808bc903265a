"""If a golden hash changes, pixels moved: raise RENDERER_VERSION, then record the new hashes."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pixelworld import Style, render_table, render_text
from pixelworld.renderers.rendering import RENDERER_VERSION

GOLDEN = Path(__file__).with_name("golden.json")
PROSE = "Natalia's AVA café sold 48 clips (and 1,024 pins).\n\n\tHow many in all? " * 3
SCRIPTS = "שלום (1) مرحبا हिन्दी বাংলা ภาษาไทย 中文 ı İ Ӂб ∮ 👍🏽 \x07"
MARKED = "# Title\n**Find** $\\sqrt{x^2 \\over 10}$ in \"'a'\":\n#..東#\n######"
RENDERINGS = {
    **{f"paper {seed}": lambda seed=seed: render_text(PROSE, seed) for seed in range(12)},
    "clean": lambda: render_text(PROSE, 1, "clean"),
    "scripts": lambda: render_text(SCRIPTS, 2),
    "code": lambda: render_text("def f(x):\n    return 'a'", 3, Style(highlight=True), language="python"),
    "colours": lambda: render_text(PROSE, 4, Style(text_color="navy", background="#fed", scale=1.5)),
    "budget": lambda: render_text(PROSE, 5, Style(token_budget=60)),
    "table": lambda: render_table(["a", "b"], [["007", PROSE], [None, 1.5]], 6),
    **{name: lambda name=name: render_text(MARKED, 7, name) for name in ("document", "scan", "handwriting", "dense")},
}


def hashes(names):
    pages = {name: RENDERINGS[name]().pages for name in names}
    return {name: hashlib.sha256(b"".join(p.tobytes() for p in pages[name])).hexdigest()[:16] for name in names}


def golden():
    return json.loads(GOLDEN.read_text())[str(RENDERER_VERSION)]


def test_pixels_are_the_golden_ones_in_any_order():
    assert hashes(list(RENDERINGS)) == hashes(list(RENDERINGS)[::-1]) == golden()


@pytest.mark.parametrize(
    "variables",
    [
        {"PYTHONHASHSEED": "1", "LC_ALL": "C", "PYTHONUTF8": "0", "OPENBLAS_CORETYPE": "Nehalem"},
        {
            "PYTHONHASHSEED": "2",
            "LC_ALL": "tr_TR.UTF-8",
            "LANG": "sr_RS.UTF-8",
            "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4",
        },
    ],
    ids=["C locale, old BLAS", "other locale, no AVX"],
)
def test_pixels_are_the_golden_ones_in_another_process(variables):
    done = subprocess.run([sys.executable, __file__], env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0 and json.loads(done.stdout) == golden(), done.stderr


def test_the_recorded_hash_follows_the_pixels():
    recorded = [
        render_text(text, seed).record()["pixel_hash"] for text, seed in [("a", 0), ("a", 0), ("a", 1), ("b", 0)]
    ]
    assert recorded[0] == recorded[1] and len(set(recorded)) == 3


if __name__ == "__main__":
    print(json.dumps(hashes(list(RENDERINGS)), indent=1))
