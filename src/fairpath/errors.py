"""The one exception that users are meant to see."""


class InputError(ValueError):
    """Input that fairpath cannot use. The message names the cause and the remedy."""
