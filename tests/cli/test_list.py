import pytest

from support import runs

quiz = runs.quiz


def first_words(done):
    assert done.returncode == 0, done.stderr
    return [line.split()[0] for line in done.stdout.partition("\n\n")[0].splitlines()[1:]]


def test_tasks_are_chosen_by_name_group_and_pattern(cli):
    assert first_words(cli("list", "gsm8k", "glue_sst2", "reading")) == ["gsm8k", "glue", "lookup", "needle", "xquad"]
    assert first_words(cli("list", "*glue", "arc_easy_*")) == ["glue", "superglue", "arc"]


def test_a_release_lists_its_configs_with_their_styles(cli, quiz):
    done = cli("list", quiz)
    assert {"sums_text", "sums_cot_peap", "dots_semi"} <= set(first_words(done)) and "sums: odd, even" in done.stdout
    [line] = [line.split() for line in done.stdout.splitlines() if line.startswith("sums_clean_peap")]
    assert (line[1], line[-3:]) == ("24", ["direct", "0", "clean"])
    assert first_words(cli("list", quiz, "sums_c*_peap", "sums_odd_text")) == [
        "sums_clean_peap",
        "sums_cot_peap",
        "sums_odd_text",
    ]
    assert first_words(cli("list", quiz, "dots")) == ["dots_clean_semi", "dots_cot_semi", "dots_semi"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["gsm8"], "Did you mean gsm8k"),
        (["z*"], "no task or config matches"),
        (["some/where"], "is not a release"),
        (["QUIZ", "z*"], "no config in"),
        (["QUIZ", "sums_pep"], "The nearest: sums_peap"),
    ],
)
def test_what_is_not_there_is_named(cli, quiz, names, message):
    done = cli("list", *(quiz if name == "QUIZ" else name for name in names))
    assert done.returncode == 2 and message in done.stderr
