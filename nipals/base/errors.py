"""The one exception and the one warning that the package raises on purpose."""


class InputError(ValueError):
    """The data or the settings cannot be used. The message names the cause."""


class NipalsWarning(UserWarning):
    """The result is right, but it is not quite what was asked for."""
