# FORWARD
from ..thoughts import closes_unopened_thought, template_opens_thoughts, visible, within_thought  # noqa: F401
