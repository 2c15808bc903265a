"""The version of the grading rules. Scores of different versions are not comparable, so results record it."""

SCORER_VERSION = 3  # raise it whenever some reply's grade changes
FIRST_SCORER_VERSION = 1  # of results that record none
