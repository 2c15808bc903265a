"""Records that are made from a seed. Each depends on its seed, subset, split and position alone."""

import random
from collections.abc import Iterator, Sequence
from typing import TypeVar

from .base import Files, Part, Record

T = TypeVar("T")

SAMPLE_ROWS = 3


class Dice:
    """Built on `random()` alone, the one method whose results Python promises to keep across versions."""

    def __init__(self, label: str) -> None:
        self._random = random.Random(label).random

    def below(self, stop: int) -> int:
        return int(self._random() * stop)

    def one(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def several(self, items: Sequence[T], count: int) -> list[T]:
        """Different items, in a random order."""
        places: dict[int, None] = {}
        while len(places) < min(count, len(items)):
            places[self.below(len(items))] = None
        return [items[place] for place in places]


class SeedReader:
    """Gives each record its `dice`, its `index`, and whether it is of the `sample`."""

    def count(self, files: Files, part: Part) -> int:
        return SAMPLE_ROWS if files.sample else part.expected or 0

    def read(self, files: Files, part: Part, start: int, stop: int) -> Iterator[tuple[str, Record]]:
        for index in range(start, min(stop, self.count(files, part))):
            dice = Dice(f"{files.seed} {part.subset} {part.split} {index}")
            # The seed is in the id, so that replies to one seed's rows cannot be scored against another's.
            yield f"{files.seed}-{index}", {"dice": dice, "index": index, "sample": files.sample}


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Model-written lists of common words. A change changes rows, so raise the versions of `lookup` and `needle`.
THINGS = _words("""
    anchor apron barrel basket bell bench bicycle blanket bottle bowl broom bucket button candle carpet chair chisel
    clock compass cushion desk drum easel engine fence flag flute funnel glove guitar hammer helmet jacket kettle
    ladder lamp lantern magnet mirror napkin oven paddle pencil piano pillow plate pump radio ribbon rope saddle
    scarf shelf shovel sofa spoon stool teapot tent towel trumpet umbrella wagon wallet whistle
""")
ANIMALS = _words("""
    badger beaver bison camel cheetah cobra crane dolphin donkey eagle falcon ferret gecko giraffe goose heron hyena
    jaguar koala lemur leopard lizard llama lobster magpie moose otter panda parrot pelican penguin pigeon rabbit
    raven salmon shark spider squirrel swan tiger turtle walrus weasel whale wolf zebra
""")
CITIES = _words("""
    Accra Athens Bangkok Berlin Boston Cairo Chicago Dakar Delhi Denver Dublin Geneva Hanoi Havana Jakarta Kyoto Lagos
    Lima Lisbon London Madrid Manila Milan Munich Nairobi Osaka Oslo Paris Perth Prague Quito Riga Rome Seoul Sydney
    Tokyo Toronto Tunis Vienna Warsaw
""")
NAMES = _words("""
    Ali Amir Anna Carlos Chen David Elena Emma Fatima Felix Grace Hugo Ivan Julia Kenji Laura Leo Lucy Maria Maya Nina
    Omar Oscar Paul Priya Rosa Sam Sara Tom Victor
""")
COLORS = _words("""
    amber beige black blue bronze brown copper coral cream crimson gold gray green indigo ivory khaki lilac lime maroon
    navy olive orange peach pink purple red scarlet silver teal violet white yellow
""")
WORKERS = _words("baker builder captain clerk cook doctor driver farmer gardener miller painter porter sailor tailor")
DEEDS = _words("borrowed bought carried cleaned counted dropped found mended moved packed painted sold weighed wrapped")
QUALITIES = _words("broken cheap dusty heavy large light narrow new old plain round small spare wide wooden")
PLACES = _words("barn bridge cellar garden gate harbor kitchen market mill river school square station tower")
TIMES = ("at dawn", "at noon", "after lunch", "before dark", "in the rain", "last week", "on Monday", "that evening")
