"""Making text safe for a terminal."""

import re

from bpnn.messages import say


def printable(text: str) -> str:
    """In the current language, and with nothing that could move the cursor or break a table."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", say(text))
