"""The scores of the PixelWorld paper (Lyu, Ma and Chen, arXiv:2501.19339), as read from its authors' charts.

They come from other pages and prompts than ours. MathVerse is left out: the authors' scorer gives an empty reply
46.83 there, which is what four of the five models have on pixels.
"""

import re

from ..runs.condition import Condition

CREDIT = "published in the PixelWorld paper (arXiv:2501.19339), from other pages and prompts than ours"

# As servers and the Hub name them. Each row of scores below has them in this order.
_MODELS = (
    r"qwen2-?vl[-:]2b(-instruct)?",
    r"phi-3\.5-vision(-instruct)?",
    r"qwen2-?vl[-:]7b(-instruct)?",
    r"gemini-(1\.5-)?flash(-\d{3}|-latest)?",
    r"gpt-4o(-2024-\d\d-\d\d)?",
)
_SCORES = {
    ("glue", "text"): (53.24, 73.2, 76.07, 82.48, 86.14),
    ("glue", "peap"): (45.88, 38.69, 68.19, 78.59, 82.92),
    ("superglue", "text"): (49.91, 65.12, 64.92, 78.39, 81.32),
    ("superglue", "peap"): (48.13, 16.87, 57.54, 71.90, 80.41),
    ("arc", "text"): (68.61, 85.02, 87.38, 96.04, 97.68),
    ("arc", "peap"): (46.88, 3.74, 83.65, 93.22, 97.09),
    ("gsm8k", "text"): (16.91, 67.40, 66.79, 88.10, 90.52),
    ("gsm8k", "peap"): (10.24, 0.99, 56.71, 87.95, 89.46),
    ("mbpp", "text"): (20.21, 12.11, 14.28, 71.92, 78.45),
    ("mbpp", "peap"): (2.39, 0.00, 25.13, 55.06, 62.17),
    ("mmlu_pro", "text"): (12.70, 34.04, 39.24, 68.26, 69.93),
    ("mmlu_pro", "peap"): (5.66, 0.03, 31.07, 52.75, 44.83),
    ("slidevqa", "text"): (31.34, 32.45, 36.58, 39.18, 40.63),
    ("slidevqa", "peap"): (57.47, 55.27, 60.13, 73.42, 69.84),
    ("wiki_ss", "text"): (48.18, 44.88, 49.51, 49.88, 25.06),
    ("wiki_ss", "peap"): (31.47, 27.86, 28.35, 53.41, 39.08),
    ("tablebench/fact_checking", "text"): (32.51, 37.26, 54.61, 74.72, 66.89),
    ("tablebench/fact_checking", "semi"): (34.26, 31.78, 60.24, 67.49, 53.65),
    ("tablebench/fact_checking", "peap"): (40.23, 5.99, 58.09, 71.97, 59.52),
    ("tablebench/data_analysis", "text"): (23.60, 21.43, 25.32, 32.31, 33.88),
    ("tablebench/data_analysis", "semi"): (23.60, 21.77, 27.46, 29.44, 32.96),
    ("tablebench/data_analysis", "peap"): (20.08, 6.04, 25.20, 29.54, 32.39),
    ("tablebench/numerical_reasoning", "text"): (6.94, 8.89, 17.37, 31.32, 38.28),
    ("tablebench/numerical_reasoning", "semi"): (6.11, 8.34, 13.77, 28.80, 29.53),
    ("tablebench/numerical_reasoning", "peap"): (7.61, 2.43, 14.21, 29.22, 27.61),
    ("tablebench/visualization", "text"): (34.67, 28.33, 10.00, 42.00, 52.50),
    ("tablebench/visualization", "semi"): (38.00, 22.00, 23.00, 32.00, 39.00),
    ("tablebench/visualization", "peap"): (22.75, 2.00, 24.25, 31.00, 37.00),
}
# The paper's score is over all of these, so it says nothing about a run on fewer.
_SUBSETS = {"glue": 9, "superglue": 8, "arc": 2, "mbpp": 2, "mmlu_pro": 14}


def published_score(model: str, condition: Condition, subset: str | None) -> float | None:
    """Return the paper's score out of 1, if it measured this model on this task or subset, in this modality."""
    name = re.sub("[ _]", "-", model.rstrip("/").rpartition("/")[2].lower())
    place = next((place for place, pattern in enumerate(_MODELS) if re.fullmatch(pattern, name)), None)
    scores = _SCORES.get((f"{condition.task}/{subset}" if subset else condition.task, condition.modality))
    whole = len(condition.subsets) >= _SUBSETS.get(condition.task, 1) and condition.split == "test"
    return None if place is None or scores is None or not whole else round(scores[place] / 100, 4)
