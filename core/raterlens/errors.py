"""The one exception that callers need to catch."""


class InputError(ValueError):
    """The ratings or settings cannot be used. The message names the cause in plain words."""
