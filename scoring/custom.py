"""A metric of the user's own. A release holds only its name, and only the user's keyword or flag imports a module."""

import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points
from numbers import Real

from ..errors import UsageError
from .metrics import Grade
from .names import METRICS, MetricFunction, OwnMetric, Row

GROUP = "pixelworld.metrics"
OWN_RULE = "own metric"
_HOW_TO_NAME = "Write MODULE:FUNCTION, without .py, and put the module's folder on PYTHONPATH."


def metric_name(metric: OwnMetric) -> str:
    """Return the name under which a release or a run records a metric. One that cannot be found is refused."""
    if metric in METRICS:
        return str(metric)
    function = own_function(metric)
    name = metric.rpartition(":")[2] if isinstance(metric, str) else getattr(function, "__name__", "metric")
    return f"own_{name}" if name in METRICS else name


def own_function(metric: OwnMetric) -> MetricFunction:
    """Return the function that the user gave, or named as an entry point or as "module:function"."""
    if isinstance(metric, str) and ":" not in metric:
        return installed(metric)
    try:
        function = pkgutil.resolve_name(metric) if isinstance(metric, str) else metric
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(f"the metric {metric} cannot be imported ({error}). {_HOW_TO_NAME}") from error
    if not callable(function):
        raise UsageError(f"the metric {metric!r:.60} is not a function. Give one that takes a row and a reply.")
    return function


@cache
def installed(name: str) -> MetricFunction:
    """Return the metric that an installed package offers under this name."""
    for entry in entry_points(group=GROUP, name=name):
        return own_function(f"{entry.module}:{entry.attr}")
    raise UsageError(
        f"unknown metric {name!r}. If it is your own, pass its function as metric= or --metric MODULE:FUNCTION, or "
        f"install it as an entry point of the group {GROUP}. Built in are: {', '.join(METRICS)}."
    )


def own_grade(function: MetricFunction, row: Row, reply: str) -> Grade:
    """Grade a reply by the user's function. One that is empty, or only a thought, scores 0 without a call."""
    where = f"the metric {metric_name(function)}, on the row {row.get('id', 'given')},"
    try:
        result = function(row, reply) if reply.strip() else 0.0
    except Exception as error:
        raise UsageError(f"{where} raised {error!r:.200}. Mend it: it is called with a row and a reply.") from error
    given = result if isinstance(result, Mapping) else {"score": result}
    # NumPy's booleans are no `Real`, but have no dimensions.
    figures = {name: float(one) for name, one in given.items() if isinstance(one, Real) or getattr(one, "ndim", 1) == 0}
    if figures.keys() != {"score", *given} or not all(0 <= value <= 1 for value in figures.values()):
        raise UsageError(f'{where} gave {result!r:.80}. Return a number from 0 to 1, or a dict of them with a "score".')
    return Grade(reply.strip() or None, figures.pop("score"), figures, rule=OWN_RULE)
