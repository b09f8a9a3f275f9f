"""What can go wrong. Callers need to catch only `InputError`."""


class InputError(ValueError):
    """The ratings or settings cannot be used. The message names the cause in plain words."""


class NotEstimableError(Exception):
    """The ratings cannot support a statistic. An analysis turns this into a stated reason."""


def require_one_of(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; {value!r} is not.")
