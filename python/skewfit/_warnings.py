"""Warnings that point at the caller's line."""

import inspect
import warnings


class FitWarning(UserWarning):
    """A fit did not converge, or something about it or its data may mislead."""

    __module__ = "skewfit"


def warn(message: str) -> None:
    level = 1
    frame = inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, FitWarning, stacklevel=level)
