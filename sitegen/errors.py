"""The exceptions that users see."""


class SitegenError(Exception):
    """A fault that the user can fix. The message says what is wrong and what to do."""


class SitegenWarning(UserWarning):
    """What a command would print as a warning, such as a file that could not be read."""


class Unmatched(SitegenError):
    """A setting names something that no run has."""

    def __init__(self, setting: str, message: str) -> None:
        super().__init__(message)
        self.setting = setting
