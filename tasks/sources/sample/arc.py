"""Science questions in ARC's schema: the question, its options with ` | ` between them, and the key."""

from . import SampleFiles

QUESTIONS = {
    "ARC-Easy/test": [
        ("Which part of a plant takes in water from the soil?", "flower | leaf | root | seed", "C"),
        ("Which object does a magnet attract?", "an iron nail | a glass bead | a rubber band | a paper cup", "A"),
        ("What does water become when it freezes?", "a gas | a solid | a mixture", "2"),
        ("Which tool measures temperature?", "ruler | balance | stopwatch | thermometer", "D"),
    ],
    "ARC-Easy/train": [
        ("Which animal is a mammal?", "trout | whale | frog | eagle", "B"),
        ("Which source of energy is renewable?", "coal | oil | natural gas | wind", "D"),
    ],
    "ARC-Challenge/test": [
        (
            "Drops form on the outside of a glass of iced water. Where does the water in the drops come from?",
            "It seeps through the glass. | It condenses from the air. | It melts off the ice. | The glass makes it.",
            "B",
        ),
        (
            "10 g of salt dissolves in 200 g of water in a sealed jar. What is the mass of the solution?",
            "190 g | 200 g | 205 g | 210 g",
            "4",
        ),
        (
            "Why is it summer in Australia while it is winter in Canada?",
            "Earth's axis is tilted. | Australia is nearer the Moon. | Earth spins once a day. | The Sun cools down.",
            "A",
        ),
        (
            "Hawks eat snakes, snakes eat mice, and mice eat seeds. What is likely soon after most snakes die?",
            "fewer mice | more seeds | more mice | more hawks | no change",
            "C",
        ),
    ],
    "ARC-Challenge/train": [
        ("Which of these is a chemical change?", "ice melting | iron rusting | glass breaking | sand drying", "B"),
        ("What is the same for a rock on Earth and on the Moon?", "its mass | its weight | how fast it falls", "A"),
    ],
}


def files() -> SampleFiles:
    return {
        f"{name}-00000-of-00001.parquet": [
            {
                "id": f"{name.replace('/', '_')}_{number}",
                "question": question,
                "choices": {
                    "text": options.split(" | "),
                    "label": list("12345" if key.isdigit() else "ABCDE")[: options.count(" | ") + 1],
                },
                "answerKey": key,
            }
            for number, (question, options, key) in enumerate(rows)
        ]
        for name, rows in QUESTIONS.items()
    }
