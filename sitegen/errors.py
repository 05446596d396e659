"""The one exception that users see."""


class SitegenError(Exception):
    """A fault that the user can fix. The message says what is wrong and what to do."""
