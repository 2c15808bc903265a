"""The names by which a row asks to be graded and measured."""

from typing import Literal

# How one reply is graded. Stored as meta["metric"], so that a row can be graded without its task.
Metric = Literal[
    "choice",  # `choices` are the options' texts, and `answer` is the right one's letter, or "A, C" for a set
    "label",  # `choices` are the words that the prompt offers, and `answer` is one of them
    "similarity",  # a real number from 0 to 5
    "number",  # equal as numbers; meta["language"] settles "70.000"
    "exact",  # equal to one of `answers`, but for case, outer spaces, Unicode form and a closing full stop
    "span",  # F1, with exact match beside it, the best over `answers`; meta["language"] names the articles
    "entity",  # ReCoRD's exact match and F1 over `answers`; `choices` are the candidates
    "rouge_l",  # the best over `answers`
    "tablebench",  # its leaderboard's, by meta["qsubtype"], with ROUGE-L beside it
    "anls",  # the best over `answers`
    "math",  # a choice where `choices` is filled, else an expression; meta["rounding"] = False for exact golds
    "python",  # meta: "imports" (run before the reply), "setup" (after it), "tests"; or "stub" and "entry_point"
    "chart",  # `answer` assigns y_references; meta: "table" ({"columns", "data"}), "chart_type"
]

# How a subset's grades become its score. Stored as meta["measure"].
Measure = Literal[
    "mean",
    "matthews",  # meta["positive"] names class 1
    "accuracy_f1",  # likewise
    "accuracy_macro_f1",
    "pearson_spearman",
    "multirc",  # meta["positive"], and meta["group"] for the question that a candidate belongs to
]
