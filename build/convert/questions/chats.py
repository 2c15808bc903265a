# FORWARD
from ....convert.chats import PICTURE, chat_of, is_chat  # noqa: F401
from ....release.messages import Message as Turn  # noqa: F401
