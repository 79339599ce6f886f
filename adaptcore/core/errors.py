"""What the package raises and warns."""


class InputError(ValueError):
    """An argument, file or link cannot be used. The message names the cause."""


class DivergenceError(InputError):
    """The recursion blew up on these data. The estimator keeps its earlier state."""


class NotFittedError(InputError, AttributeError):
    """A result was asked for before `fit`. It is an AttributeError too, so that `hasattr` answers."""


class ConvergenceWarning(UserWarning):
    """The run ended without reaching an answer."""
