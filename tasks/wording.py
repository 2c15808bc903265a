# FORWARD
from .prompts import PLAIN, PROMPTS, PromptName, Wording  # noqa: F401
