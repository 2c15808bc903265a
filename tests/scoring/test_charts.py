import math

import pytest
from matplotlib.figure import Figure

from pixelworld import grade
from pixelworld.errors import UsageError
from pixelworld.scoring.charts import gold_values, same_values
from pixelworld.scoring.sandbox.plotted import READERS
from support.published import row

TABLE = {"columns": ["city", "people"], "data": [["Zürich, CH", 3], ["Bern", 1.004], ["Chur", None]]}
START = "import pandas as pd\nimport matplotlib.pyplot as plt\ndf = pd.read_csv('table.csv')\n"


def chart(code, gold="[[1, np.nan], [3]]", chart_type="bar"):
    one = row("chart", f"y_references = {gold}", table=TABLE, chart_type=chart_type)
    return grade(one, f"```python\n{code}\n```", run_code=True)


@pytest.mark.parametrize(
    "chart_type, draw, values",
    [
        ("bar", lambda axes: axes.bar([0, 1], [3, 1]), [1, 3]),
        ("waterfall", lambda axes: axes.bar([0, 1], [3, -1], bottom=[0, 3]), [-1, 3]),
        ("hbar", lambda axes: axes.barh([0, 1], [3, 1]), [1, 3]),
        ("line", lambda axes: axes.plot([[3, 4], [1, 2]]), [1, 2, 3, 4]),
        ("radar", lambda axes: axes.plot([3, 1, 3]), [1, 3]),
        ("scatter", lambda axes: axes.scatter([7, 8], [3, 1]), [1, 3]),
        ("area", lambda axes: axes.fill_between([0, 1], [3, 1]), [1, 3]),
        ("pie", lambda axes: axes.pie([3, 1]), [0.25, 0.75]),
    ],
)
def test_each_type_is_read_its_own_way(chart_type, draw, values):
    axes = Figure().subplots()
    draw(axes)
    assert sorted(READERS[chart_type](axes)) == pytest.approx(values)


def test_a_right_chart_passes_even_if_it_is_closed():
    result = chart(START + "plt.bar(df.city, df.people)\nplt.savefig('chart.png')\nplt.show()\nplt.close()")
    assert (result.score, result.metrics, result.detail) == (1, {"executed": 1}, "")


def test_a_wrong_chart_ran_but_fails():
    result = chart("import matplotlib.pyplot as plt\nplt.pie([1, 2])", "[1, 3]", "pie")
    assert (result.score, result.metrics, result.detail) == (0, {"executed": 1}, "the chart shows other values")


def test_golds_may_hold_amounts_and_gaps():
    assert gold_values("y_references = [['$1,200'], [np.nan]]") == pytest.approx([1200, math.nan], nan_ok=True)


def test_a_gold_is_never_executed():
    with pytest.raises(UsageError, match="y_references"):
        gold_values("y_references = print(1)")


def test_values_are_compared_to_two_decimals_in_any_order():
    assert same_values([2.005, math.nan, 1.004], [1, 2.01, math.nan])
    assert not any(same_values(plotted, [1, 2]) for plotted in ([1, 2.01], [1, 2, 2], [1, math.nan], [1]))
