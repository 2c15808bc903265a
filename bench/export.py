"""A mixture's export at ten times the rows: its time should grow tenfold, and its memory not at all."""

import json
import operator
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pixelworld
from pixelworld.release.reader import Release
from pixelworld.tables import Table

# Small pages keep the releases quick to build, and together they still far outweigh an export's memory.
PAGE = {"style": "paper", "set": ["width=256", "height=64", "font_size=15"]}


def build(folder: Path, rows: int) -> list[str]:
    """Convert two tasks with this many rows between them, and return their configs."""
    for name, sign, work in ("sums", "+", operator.add), ("products", "x", operator.mul):
        records = ({"question": f"What is {n} {sign} 7?", "answer": work(n, 7)} for n in range(rows // 2))
        (file := folder / f"{name}.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))
        pixelworld.convert(file, name=name, split="train", out=folder / "release", **PAGE)
    return [name for name in Release.open(folder / "release").config_names() if name.endswith("_peap")]


def measure(rows: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder, out = Path(name), Path(name, "out")
        flags = [folder / "release", *build(folder, rows + 200), "--rows", rows, "--validation", 200, "--out", out]
        command = [sys.executable, "-m", "pixelworld", "export", *map(str, flags)]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        if status:
            raise SystemExit("The export failed.")
        return {
            "CPU seconds": usage.ru_utime + usage.ru_stime,
            "Peak memory, MB": usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024),
            "Size, MB": sum(path.stat().st_size for path in out.rglob("*.parquet")) / 1e6,
        }


def main() -> None:
    one, ten = measure(10_000), measure(100_000)
    rows = [[name, f"{one[name]:.0f}", f"{ten[name]:.0f}", f"{ten[name] / one[name]:.2f}x"] for name in one]
    print(Table(["Exporting a mixture", "10,000 rows", "100,000 rows", "Ratio"], rows, "Exports").markdown())


if __name__ == "__main__":
    main()
