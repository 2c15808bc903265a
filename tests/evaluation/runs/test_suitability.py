import pytest

from pixelworld.evaluation.runs.suitability import legibility_note
from pixelworld.vision.profiles.profile import load_profile

PAGE = {"size": 15, "sizes": [[1024, 768]], "drawn": [True]}
TWO_PAGES = {"size": 15, "sizes": [[1024, 768]] * 2, "drawn": [True] * 2}


def test_a_model_that_squeezes_pages_is_named_with_the_remedy():
    note = legibility_note(load_profile("llava-onevision"), [], [PAGE, TWO_PAGES, {}])
    assert "1 of 3 rows" in note and "5.6 px" in note and "--set model=" in note


@pytest.mark.parametrize(
    ("family", "option"),
    [
        ("smolvlm", "size.longest_edge=512"),
        ("smolvlm", "do_image_splitting=False"),
        ("qwen2.5-vl", "size.longest_edge=200704"),
        ("internvl3", "crop_to_patches=false"),
    ],
)
def test_processor_options_count(family, option):
    assert legibility_note(load_profile(family), [], [PAGE]) is None
    assert "--processor" in legibility_note(load_profile(family), [option], [PAGE])
