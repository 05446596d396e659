"""What the end of a console log proves."""

import re

from sitegen.model import End

_TRACEBACK = "Traceback (most recent call last):"
_EXCEPTION = re.compile(
    r"^(?:\[rank\d+\]: )?(?:\w+\.)*(\w*(?:Error|Exception|KeyboardInterrupt))\b", re.MULTILINE
)
_LONGEST_TRACEBACK = 200_000


def crash_in(text: str) -> End | None:
    """`text` is what follows the last sign of training. Only the exception's name is published."""
    tail = text[-_LONGEST_TRACEBACK:]
    start = tail.rfind(_TRACEBACK)
    if start < 0 or "Exception ignored" in tail[max(0, start - 300) : start]:
        return None
    raised = _EXCEPTION.search(tail, start)
    if raised and raised[1] == "KeyboardInterrupt":
        return End("incomplete", "Its console output ends with an interrupt from the keyboard.")
    return End("failed", f"Its console output ends with {raised[1] if raised else 'a traceback'}.")
