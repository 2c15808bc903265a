import pytest

from pixelworld import grade
from pixelworld.errors import UsageError
from pixelworld.scoring.custom import installed, metric_name
from pixelworld.scoring.grading import grade_many
from pixelworld.scoring.measures import Sheet, mark
from support.published import row


def contains(one, reply):
    return {"score": one["answer"] in reply, "brevity": 1 / len(reply)}


@pytest.fixture
def package(tmp_path, monkeypatch):
    (tmp_path / "my_metrics.py").write_text("def half(row, reply):\n    return 0.5\n")
    (tmp_path / "mine-1.dist-info").mkdir()
    (tmp_path / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    (tmp_path / "mine-1.dist-info/entry_points.txt").write_text("[pixelworld.metrics]\nhalves = my_metrics:half\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    installed.cache_clear()


def test_a_function_replaces_the_rows_metric_and_its_measure():
    one = row("label", "yes", measure="matthews")
    grades = list(grade_many([(one, "<think>no</think>eyes"), (one, "<think>yes")], metric=contains))
    assert [(result.score, result.metrics) for result in grades] == [(1, {"brevity": 0.25}), (0, {})]
    assert Sheet([mark(one, grades[0])]).score() == 1


def test_a_metric_is_found_by_its_name(package):
    assert [grade(row("exact", "a"), "a", metric=name).score for name in ("halves", "my_metrics:half", "span")] == [
        0.5,
        0.5,
        1,
    ]
    assert grade(row("halves", "a"), "a").score == 0.5
    assert list(map(metric_name, ("halves", "my_metrics:half", contains))) == ["halves", "half", "contains"]


def test_a_release_cannot_name_a_module(package):
    with pytest.raises(UsageError, match="unknown metric 'my_metrics:half'"):
        grade(row("my_metrics:half", "a"), "a")


@pytest.mark.parametrize(
    "metric, message",
    [
        (lambda one, reply: 50, "from 0 to 1"),
        (lambda one, reply: float("nan"), "from 0 to 1"),
        (lambda one, reply: {"score": 1, "note": "good"}, "from 0 to 1"),
        (lambda one, reply: {"score": 1, "length": 12}, "from 0 to 1"),
        (lambda reply: 1, "a row and a reply"),
        ("no_such_module:f", "cannot be imported"),
        (3, "not a function"),
    ],
)
def test_a_faulty_metric_is_named(metric, message):
    with pytest.raises(UsageError, match=message):
        grade(row("exact", "a"), "a", metric=metric)
