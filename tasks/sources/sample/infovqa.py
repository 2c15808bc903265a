"""Questions about two invented infographics, in InfographicVQA's schema."""

import json

from . import SampleFiles
from .art.documents import infographic
from .pictures import cell


def files() -> SampleFiles:
    travel = infographic(
        "How Fernhill commutes",
        "green",
        {"24": "minutes for the average trip", "85": "kilometres of cycle lanes", "12": "bus routes"},
        "Main way to work",
        {"Car": 38, "Bicycle": 27, "Bus": 21, "Walking": 14},
        "Source: an invented survey of 1,200 residents",
    )
    water = infographic(
        "Water in the home",
        "blue",
        {"140": "litres per person each day", "9": "litres per minute in a shower", "6": "litres for one flush"},
        "Where the water goes",
        {"Shower": 35, "Toilet": 25, "Laundry": 17, "Kitchen": 15, "Garden": 8},
        "Invented figures for the year 2022",
    )
    questions = [
        (travel, "What is the second most common way to get to work?", ["bicycle", "by bicycle"], []),
        (travel, "How many residents were surveyed?", ["1,200", "1200"], []),
        (water, "How many litres does one flush use?", ["6", "6 litres"], []),
        (water, "What percentage of the water goes to the laundry and the kitchen?", ["32%", "32"], ["arithmetic"]),
    ]
    rows = [
        {
            "questionId": str(number),
            "question": question,
            "answers": answers,
            "answer_type": ["non-extractive" if operations else "single span"],
            "image": cell(poster.picture),
            "image_url": "",
            "operation/reasoning": operations,
            "ocr": repr([json.dumps({"LINE": [{"BlockType": "LINE", "Text": line} for line in poster.lines]})]),
            "data_split": "val",
        }
        for number, (poster, question, answers, operations) in enumerate(questions, 1)
    ]
    return {"InfographicVQA/validation-00000-of-00001.parquet": rows}
