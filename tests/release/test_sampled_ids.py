import json
from collections import Counter

from pixelworld.release.sampling import sampled_ids


def rows(subset, count, per_question=None):
    return [
        {
            "id": f"{subset}/{n}",
            "subset": subset,
            "meta": json.dumps({"group": [n // per_question]} if per_question else {}),
        }
        for n in range(count)
    ]


ROWS = rows("a", 100) + rows("b", 50) + rows("c", 2)


def test_the_limit_counts_rows_a_subset():
    assert Counter(row_id[0] for row_id in sampled_ids(ROWS, 5, 0)) == {"a": 5, "b": 5, "c": 2}
    assert len(sampled_ids(ROWS, None, 0)) == len(ROWS)


def test_the_seed_alone_decides_and_a_larger_sample_holds_a_smaller():
    chosen = sampled_ids(ROWS, 5, 0)
    assert chosen == sampled_ids(ROWS[::-1], 5, 0) != sampled_ids(ROWS, 5, 1)
    assert sampled_ids(rows("b", 50), 5, 0) < chosen < sampled_ids(ROWS, 6, 0)
    assert sampled_ids(rows("a", 100), 3, 0) == {
        "a/37",
        "a/50",
        "a/95",
    }  # published commands must keep drawing the same rows


def test_questions_stay_whole():
    chosen = sampled_ids(rows("multirc", 60, per_question=4), 5, 0)
    assert list(Counter(int(row_id.split("/")[1]) // 4 for row_id in chosen).values()) == [4, 4]
