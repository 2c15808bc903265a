"""CPU time, summed by name."""

import contextlib
import time
from collections import Counter, defaultdict
from collections.abc import Iterator


class Clock:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self.rows: Counter[str] = Counter()

    @contextlib.contextmanager
    def measure(self, name: str, rows: int = 1) -> Iterator[None]:
        start = time.process_time()
        yield
        self.seconds[name] += time.process_time() - start
        self.rows[name] += rows

    def __getitem__(self, name: str) -> float:
        """Milliseconds a row."""
        return 1000 * self.seconds[name] / self.rows[name]
