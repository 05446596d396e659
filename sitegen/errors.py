"""The exceptions that users see."""


class SitegenError(Exception):
    """A fault that the user can fix. The message says what is wrong and what to do."""


class SitegenWarning(UserWarning):
    """What a command would print as a warning, such as a file that could not be read."""
