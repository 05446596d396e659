"""What the end of a console log proves."""

import re

from sitegen.model import End

_TRACEBACK = "Traceback (most recent call last):"
_EXCEPTION = re.compile(
    r"^(?:\[rank\d+\]: )?(?:\w+\.)*(\w*(?:Error|Exception|KeyboardInterrupt))\b", re.MULTILINE
)
_SLURM = re.compile(r" (?:JOB|STEP) \S+ ON \S+ CANCELLED AT \S+( DUE TO [A-Z ]{1,30}?)? \*\*\*")
_OUT_OF_MEMORY = re.compile(r"Detected \d+ oom[-_]kill event")
_LONGEST_TRACEBACK = 200_000


def crash_in(text: str) -> End | None:
    """The end that the output after the last sign of training proves, if any.

    Of a traceback, only the exception's name is published.
    """
    tail = text[-_LONGEST_TRACEBACK:]
    if _OUT_OF_MEMORY.search(tail):
        return End("failed", "Slurm killed its job for running out of memory.")
    if cancelled := _SLURM.search(tail):  # the traceback that may follow is only the signal's
        return End("incomplete", f"Slurm cancelled its job{(cancelled[1] or '').lower()}.")
    start = tail.rfind(_TRACEBACK)
    if start < 0 or "Exception ignored" in tail[max(0, start - 300) : start]:
        return None
    raised = _EXCEPTION.search(tail, start)
    if raised and raised[1] == "KeyboardInterrupt":
        return End("incomplete", "Its console output ends with an interrupt from the keyboard.")
    return End("failed", f"Its console output ends with {raised[1] if raised else 'a traceback'}.")
