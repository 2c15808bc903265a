"""Questions about cartoons, in MVBench's schema. A video is a folder of frames, so no decoder is needed."""

import json
from functools import cache

from ...benchmarks.mvbench import FOLDERS
from ...multimodal.video import FRAMES
from . import clips
from .clips import Clip

BALL, BOX, STAR = THINGS = ["red ball", "blue box", "purple star"]
LIFTED = [f"Picked up the {thing}." for thing in THINGS]
DIRECTIONS = ["Up and to the left.", "Up and to the right.", "Down and to the left.", "Down and to the right."]
MOMENTS = ["At the beginning.", "In the middle.", "At the end.", "Throughout."]
PLACES = ["On the left.", "In the middle.", "On the right."]
JOURNEYS = ["From a beach to a forest.", "From a forest to a street.", "From a street to a beach."]
MOVES = ["Waving a hand.", "Kicking.", "Squatting.", "Jumping."]
MOTIONS = ["Falling.", "Bouncing.", "Sliding.", "Rising."]
TURNS = ["Turn left.", "Turn right.", "Turn back.", "Stop."]
YES_NO, COUNTS = ["yes", "no"], ["0", "1", "2", "3"]
SURPRISES = ["The ball floats up by itself.", "The ball turns into a star.", "The ball vanishes."]
HIT = ["The blue square would stay still.", "The blue square would still move.", "The green triangle would move."]

TIDYING = [clips.collecting(order) for order in ([BALL, STAR, BOX], [BOX, BALL, STAR], [BOX, STAR])]
CROSSING = clips.moving(
    ("red", "circle", [(30, 160), (130, 40)]),
    ("blue", "square", [(225, 35), (150, 155)]),
    ("green", "triangle", [(40, 45)]),
)
PASSING = clips.moving(
    ("yellow", "star", [(30, 30), (220, 120)]), ("purple", "square", [(50, 150)]), ("red", "circle", [(210, 40)])
)
COLLISION = clips.moving(
    ("red", "circle", [(20, 110), (112, 110), (112, 110)]),
    ("blue", "square", [(140, 110), (140, 110), (232, 110)]),
    ("green", "triangle", [(128, 40)]),
)
RAIN = clips.dialogue("Tom: Look, it has started to rain.", "Mia: Then I will take the bus.", "Tom: I will walk.")
CAKE = clips.dialogue(
    "Mia: It is Dad's birthday today.", "Tom: We have no eggs for a cake.", "Mia: I'm off to the shop."
)


def _ball(*path: tuple[int, int]) -> Clip:
    return clips.moving(("red", "circle", path), floor=True)


def _sized(*radii: int) -> Clip:
    return clips.changing(*([("red", "circle", radius)] if radius else [] for radius in radii))


# For each subset: the clip, the question, the candidates and the place of the right one.
QUESTIONS: dict[str, list[tuple[Clip, str, list[str], int]]] = {
    "action_sequence": [
        (TIDYING[0], "What did the person do right after picking up the red ball?", LIFTED, 2),
        (TIDYING[1], "What did the person do right before picking up the red ball?", LIFTED, 1),
        (TIDYING[1], "What did the person do right after picking up the blue box?", LIFTED, 0),
    ],
    "action_prediction": [
        (clips.collecting(order, until=0.79), "What will the person pick up next?", THINGS, THINGS.index(order[1]))
        for order in ([BOX, STAR], [BOX, BALL], [STAR, BOX])
    ],
    "action_antonym": [
        (_sized(10, 20, 30, 45), "What does the ball do?", ["It shrinks.", "It grows."], 1),
        (_sized(45, 30, 20, 10), "What does the ball do?", ["It shrinks.", "It grows."], 0),
        (_ball((225, 150), (30, 150)), "Which way does the ball go?", ["Left to right.", "Right to left."], 1),
    ],
    "fine_grained_action": [
        (_ball(*path), "Which word best describes the ball's motion?", MOTIONS, right)
        for path, right in (
            ([(30, 40), (70, 150), (110, 60), (150, 150), (190, 85), (230, 150)], 1),
            ([(128, 20), (128, 55), (128, 150)], 0),
            ([(30, 150), (225, 150)], 2),
        )
    ],
    "unexpected_action": [
        (clip, "What is surprising in the video?", SURPRISES, right)
        for clip, right in (
            (clips.changing([("red", "circle", 25)], [("red", "star", 25)]), 1),
            (_sized(25, 0), 2),
            (_ball((128, 150), (128, 150), (128, 25)), 0),
        )
    ],
    "object_existence": [
        (CROSSING, "Is there a moving blue object?", YES_NO, 0),
        (CROSSING, "Is there a moving triangle?", YES_NO, 1),
        (PASSING, "Is there a purple object that stays still?", YES_NO, 0),
    ],
    "object_interaction": [
        (TIDYING[0], "Which object did the person pick up last?", THINGS, 1),
        (TIDYING[2], "Which object did the person leave on the floor?", THINGS, 0),
        (TIDYING[2], "Which object did the person pick up second?", THINGS, 2),
    ],
    "object_shuffle": [
        (clips.shell_game(start, *swaps), "Where is the ball at the end?", PLACES, end)
        for start, swaps, end in ((0, [(0, 1), (1, 2)], 2), (2, [(1, 2), (0, 1)], 0), (2, [(0, 1), (1, 2)], 1))
    ],
    "moving_direction": [
        (CROSSING, "In which direction does the red circle move?", DIRECTIONS, 1),
        (CROSSING, "In which direction does the blue square move?", DIRECTIONS, 2),
        (PASSING, "In which direction does the yellow star move?", DIRECTIONS, 3),
    ],
    "action_localization": [
        (clips.exercising(move, 1, third / 3, (third + 1) / 3), f"When does the person {move}?", MOMENTS, third)
        for move, third in (("jump", 1), ("squat", 0), ("kick", 2))
    ],
    "scene_transition": [
        (clips.travelling(*places), "How does the scene change?", JOURNEYS, right)
        for places, right in ((("forest", "street"), 1), (("beach", "forest"), 0), (("street", "beach"), 2))
    ],
    "action_count": [
        (clips.exercising(move, times), f"How many times does the person {move}?", COUNTS, times)
        for move, times in (("jump", 3), ("squat", 2), ("kick", 1))
    ],
    "moving_count": [
        (CROSSING, "How many objects move?", COUNTS, 2),
        (PASSING, "How many objects move?", COUNTS, 1),
        (PASSING, "How many red objects move?", COUNTS, 0),
    ],
    "moving_attribute": [
        (PASSING, "What colour is the object that moves?", ["purple", "red", "yellow"], 2),
        (CROSSING, "What shape is the object that stays still?", ["triangle", "circle", "square"], 0),
        (COLLISION, "What colour is the object that is moving at the end?", ["red", "blue", "green"], 1),
    ],
    "state_change": [
        (clips.lamp(False, True), "What happens to the lamp?", ["It goes off.", "It comes on.", "Nothing."], 1),
        (clips.lamp(True, False), "What happens to the lamp?", ["It goes off.", "It comes on.", "Nothing."], 0),
        (clips.lamp(False, True, False), "Is the lamp on at any point?", YES_NO, 0),
    ],
    "fine_grained_pose": [
        (clips.exercising(move, 2), "What is the person doing?", MOVES, right)
        for move, right in (("squat", 2), ("wave", 0), ("kick", 1))
    ],
    "character_order": [
        (clips.letters("TEA"), "In which order are the letters shown?", ["EAT", "ATE", "TEA"], 2),
        (clips.letters("POTS"), "In which order are the letters shown?", ["POTS", "STOP", "SPOT"], 0),
        (clips.letters("WORD"), "Which letter is shown second?", ["R", "O", "D"], 1),
    ],
    "egocentric_navigation": [
        (clips.corridor(left, right), f"You were told to go to the {goal}. What should you do next?", TURNS, turn)
        for left, right, goal, turn in (
            ("Kitchen", "Garden", "garden", 1),
            ("Library", "Office", "library", 0),
            ("Stairs", "Exit", "exit", 1),
        )
    ],
    "episodic_reasoning": [
        (RAIN, "Why will Mia take the bus?", ["She is late.", "It is raining.", "She is tired."], 1),
        (RAIN, "What does Tom decide after Mia has spoken?", ["To walk.", "To drive.", "To stay at home."], 0),
        (CAKE, "Why is Mia going to the shop?", ["To meet Dad.", "To return a cake.", "To buy eggs."], 2),
    ],
    "counterfactual_inference": [
        (COLLISION, "What would happen without the red circle?", HIT, 0),
        (COLLISION, "What would happen without the green triangle?", HIT, 1),
        (COLLISION, "Without the blue square, would the red circle have gone farther?", YES_NO, 0),
    ],
}


def files() -> dict[str, bytes]:
    """The content of each file, by its path in the repository."""

    @cache
    def frames(clip: Clip) -> list[bytes]:
        return [clip(index / (FRAMES - 1)).jpeg() for index in range(FRAMES)]

    pictures, indexes = {}, {}
    names: dict[Clip, str] = {}
    for subset, questions in QUESTIONS.items():
        records = []
        for clip, question, candidates, right in questions:
            name = names.setdefault(clip, f"clip_{len(names)}")
            records.append({"video": name, "question": question, "candidates": candidates, "answer": candidates[right]})
            for number, frame in enumerate(frames(clip), 1):
                pictures[f"{FOLDERS[subset]}/{name}/{number:05}.jpg"] = frame
        indexes[f"json/{subset}.json"] = json.dumps(records).encode()
    return {**indexes, **pictures}
