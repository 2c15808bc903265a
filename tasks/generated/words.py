"""Model-written lists of common words. A change here changes rows, so raise the versions of `lookup` and `needle`."""


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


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
