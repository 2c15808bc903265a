"""Questions in MMLU-Pro's schema: the question, its options with ` | ` between them, and the right letter."""

from . import SampleFiles

QUESTIONS = {
    "biology": [
        (
            "Two plants of genotype Aa are crossed. What share of the offspring is expected to be aa?",
            "0 | 1/16 | 1/8 | 1/4 | 1/3 | 3/8 | 1/2 | 2/3 | 3/4 | 1",
            "D",
        ),
        ("Which structure assembles proteins?", "Lysosome | Ribosome | Vacuole | Centriole | Cell wall", "B"),
        ("Which base pairs with adenine in RNA?", "Cytosine | Guanine | Thymine | Uracil", "D"),
    ],
    "business": [
        (
            "Fixed costs are $12,000. A unit sells for $50 and costs $30 to make. How many units break even?",
            "150 | 240 | 300 | 400 | 480 | 600 | 750 | 800 | 1,200 | 2,400",
            "F",
        ),
        ("A coat costs $80 after a 20% discount. What was its price?", "$64 | $96 | $100 | $104 | $120", "C"),
        ("Which of these is a liability?", "Accounts payable | Cash | Goodwill | Inventory", "A"),
    ],
    "chemistry": [
        ("What is the pH of 0.001 M hydrochloric acid?", "0 | 1 | 2 | 3 | 4 | 5 | 7 | 9 | 11 | 13", "D"),
        ("What is the oxidation number of sulfur in H₂SO₄?", "-2 | 0 | +2 | +4 | +6 | +8", "E"),
        ("What shape is a molecule of methane?", "Linear | Tetrahedral | Bent | Square planar", "B"),
    ],
    "computer science": [
        ("What is the binary number 101101 in decimal?", "22 | 27 | 35 | 37 | 41 | 43 | 44 | 45 | 53 | 90", "H"),
        ("What does this print?\ntotal = 0\nfor n in range(4):\n    total += n\nprint(total)", "3 | 4 | 6 | 10", "C"),
        ("Which structure returns its newest item first?", "Stack | Queue | Min-heap | Hash set", "A"),
    ],
    "economics": [
        (
            "The marginal propensity to consume is 0.8. What is the simple spending multiplier?",
            "0.2 | 0.8 | 1 | 1.25 | 1.8 | 2 | 2.5 | 4 | 5 | 8",
            "I",
        ),
        ("A binding price ceiling leads to what?", "A surplus | A shortage | A higher price | More supply", "B"),
        ("Interest is 7% and inflation is 3%. About what is the real rate?", "2.3% | 3% | 4% | 10% | 21%", "C"),
    ],
    "engineering": [
        (
            "Resistors of 6 Ω and 3 Ω are in parallel across 12 V. What is the total current?",
            "0.5 A | 0.75 A | 1 A | 1.33 A | 2 A | 3 A | 4 A | 4.5 A | 6 A | 9 A",
            "I",
        ),
        ("A rod of 200 mm² carries 10 kN. What is the stress?", "5 MPa | 20 MPa | 50 MPa | 500 MPa", "C"),
        ("What is the Carnot efficiency between 600 K and 300 K?", "25% | 50% | 67% | 100%", "B"),
    ],
    "health": [
        ("Scurvy comes from a lack of which vitamin?", "A | B1 | B2 | B3 | B6 | B12 | C | D | E | K", "G"),
        ("Which organ makes insulin?", "Pancreas | Liver | Spleen | Kidney | Thyroid", "A"),
        ("Which chamber pumps blood into the aorta?", "Left atrium | Right atrium | Left ventricle", "C"),
    ],
    "history": [
        (
            "In which year was the Bastille stormed?",
            "1648 | 1688 | 1715 | 1776 | 1789 | 1799 | 1804 | 1815 | 1830 | 1848",
            "E",
        ),
        ("Which people built Machu Picchu?", "The Aztecs | The Maya | The Olmecs | The Inca", "D"),
        ("Which script did the Sumerians press into clay?", "Cuneiform | Linear B | Runes | Ogham", "A"),
    ],
    "law": [
        (
            "What is the term for what each party gives in exchange under a contract?",
            "Estoppel | Consideration | Novation | Laches | Privity | Rescission | Bailment | Duress | Lien | Waiver",
            "B",
        ),
        (
            "Which term means the mental element of a crime?",
            "Actus reus | Habeas corpus | Mens rea | Res judicata",
            "C",
        ),
        ("Defamation in writing is called what?", "Slander | Battery | Nuisance | Libel", "D"),
    ],
    "math": [
        (r"Evaluate $\int_0^3 x^2 \, dx$.", "0 | 1 | 3 | 4.5 | 6 | 8 | 12 | 18 | 27 | 9", "J"),
        ("In how many ways can 2 of 6 books be chosen?", "12 | 15 | 30 | 36 | 720", "B"),
        ("What is the determinant of [[2, 1], [5, 4]]?", "3 | 8 | 13 | -3", "A"),
    ],
    "other": [
        ("How many minutes are in a day?", "360 | 600 | 720 | 1,000 | 1,200 | 1,440 | 1,800 | 2,400 | 3,600", "F"),
        ("Which is the largest ocean?", "Arctic | Atlantic | Indian | Pacific | Southern", "D"),
        ("Which instrument measures air pressure?", "Barometer | Hygrometer | Anemometer | Sextant", "A"),
    ],
    "philosophy": [
        (
            "Which form is this? If P then Q; not Q; therefore not P.",
            "Modus ponens | Modus tollens | Affirming the consequent | Denying the antecedent | Disjunctive syllogism",
            "B",
        ),
        ("Which field studies the nature of knowledge?", "Aesthetics | Ethics | Epistemology | Ontology", "C"),
        ("Which theory judges acts by the total welfare they bring?", "Utilitarianism | Deontology | Egoism", "A"),
    ],
    "physics": [
        (
            "A 2 kg ball moves at 3 m/s. What is its kinetic energy?",
            "1.5 J | 3 J | 4.5 J | 5 J | 6 J | 8 J | 9 J | 12 J | 18 J | 36 J",
            "G",
        ),
        ("A 170 Hz sound travels at 340 m/s. What is λ?", "0.5 m | 1 m | 2 m | 4 m", "C"),
        ("What share of an isotope is left after three half-lives?", "1/3 | 1/6 | 1/9 | 1/8", "D"),
    ],
    "psychology": [
        (
            "A dog salivates at a bell that has often come before food. What is the bell?",
            "An unconditioned stimulus | A conditioned response | A punisher | A conditioned stimulus | A reflex",
            "D",
        ),
        ("Favouring evidence for one's own beliefs is called what?", "Confirmation bias | Anchoring | Priming", "A"),
        ("Which structure is vital for forming memories of events?", "Medulla | Hippocampus | Pons | Retina", "B"),
    ],
}


def files() -> SampleFiles:
    rows = [(category, *row) for category, questions in QUESTIONS.items() for row in questions]
    return {
        "data/test-00000-of-00001.parquet": [
            {
                "question_id": number,
                "question": question,
                "options": options.split(" | "),
                "answer": answer,
                "answer_index": ord(answer) - ord("A"),
                "cot_content": "",
                "category": category,
                "src": "sample",
            }
            for number, (category, question, options, answer) in enumerate(rows)
        ]
    }
