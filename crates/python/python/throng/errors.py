"""What can go wrong. Each message is the one that the `throng` command prints."""

import warnings
from collections.abc import Iterable


class Error(Exception):
    """Any of throng's errors."""


class InputError(Error, ValueError):
    """A scene, a file that it names or an argument is wrong, or asks for more than the device holds."""


class DeviceError(Error, RuntimeError):
    """There is no such adapter, or it failed."""


class EncoderError(Error, RuntimeError):
    """ffmpeg is missing, or failed."""


class WriteError(Error, OSError):
    """A file could not be written."""


class ThrongWarning(UserWarning):
    """Something has been ignored, dropped or guessed."""


def warn_all(messages: Iterable[str]) -> None:
    """Gives each message as a warning, from the line that called this function's caller."""
    for message in messages:
        warnings.warn(message, ThrongWarning, stacklevel=3)
