"""Each profile's count against the image processor that `transformers` has for its family."""

import random
from types import SimpleNamespace

import pytest
import transformers
from PIL import Image

from pixelworld import image_tokens

CHANCE = random.Random(0)
SIZES = [(512, 256), (1024, 768), (800, 3000), (30, 30), (2148, 300)]
SIZES += [(CHANCE.randint(40, 1500), CHANCE.randint(40, 1100)) for _ in range(5)]


def by_grid(processor):
    return lambda image: int(processor(images=[image])["image_grid_thw"][0].prod()) // processor.merge_size**2


def qwen(patch, fewest):
    size = {"shortest_edge": fewest * (2 * patch) ** 2, "longest_edge": 16_384 * (2 * patch) ** 2}
    return by_grid(transformers.Qwen2VLImageProcessor(patch_size=patch, size=size))


def glm():
    return by_grid(transformers.Glm4vImageProcessor(size={"shortest_edge": 112 * 112, "longest_edge": 9_633_792}))


def by_tiles(kind, longest, tile, tokens):
    processor = kind(size={"longest_edge": longest}, max_image_size={"longest_edge": tile}, do_normalize=False)
    return lambda image: tokens * len(processor(images=[[image]])["pixel_values"][0])


def internvl():
    processor = transformers.GotOcr2ImageProcessor(size={"height": 448, "width": 448})
    return lambda image: 256 * len(processor(images=[image], crop_to_patches=True)["pixel_values"])


def gemma_3():
    processor = transformers.Gemma3ImageProcessor(size={"height": 896, "width": 896})
    return lambda image: 256 * len(processor(images=[image])["pixel_values"])


def gemma_4():
    processor = transformers.Gemma4ImageProcessor()
    return lambda image: int(processor(images=[image])["num_soft_tokens_per_image"][0])


def llava():
    kind = transformers.LlavaOnevisionProcessor
    whole = SimpleNamespace(
        image_processor=transformers.LlavaOnevisionImageProcessor(),
        num_image_tokens=729,
        vision_aspect_ratio="anyres_max_9",
    )
    whole._get_unpadded_features = lambda *args: kind._get_unpadded_features(whole, *args)
    return lambda image: kind._get_number_of_features(whole, image.height, image.width, 384, 384)


COUNTERS = {
    "qwen2.5-vl": lambda: qwen(14, 4),
    "qwen3-vl": lambda: qwen(16, 64),
    "glm-4.1v": glm,
    "smolvlm": lambda: by_tiles(transformers.SmolVLMImageProcessor, 2048, 512, 64),
    "idefics3": lambda: by_tiles(transformers.Idefics3ImageProcessor, 1456, 364, 169),
    "internvl3": internvl,
    "gemma-3": gemma_3,
    "gemma-4": gemma_4,
    "llava-onevision": llava,
}


@pytest.mark.parametrize("family", COUNTERS)
def test_the_count_is_the_real_processors(family):
    count = COUNTERS[family]()
    assert [image_tokens(size, family) for size in SIZES] == [count(Image.new("RGB", size)) for size in SIZES]
