# FORWARD
from ..model_pages import BudgetError  # noqa: F401
