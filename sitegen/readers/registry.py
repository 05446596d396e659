"""Every format, in the order in which they claim files.

Trainers come first, since they know what their event files and tables mean. Trackers follow,
and then the formats that anyone may have written. The same order settles whose facts win.
"""

from sitegen.readers import huggingface, tensorboard
from sitegen.readers.core.contract import Format

FORMATS: tuple[Format, ...] = (
    huggingface.FORMAT,
    tensorboard.FORMAT,
)
