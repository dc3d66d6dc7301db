"""GPU swarms of a million agents and more, with the same bits on every device.

A `Scene` describes a world, and a `World` runs it, reads it as NumPy arrays, and exports it.
"""

from ._throng import VERSION as __version__
from ._throng import devices
from .errors import DeviceError, EncoderError, Error, InputError, ThrongWarning, WriteError
from .exporting import Exported, ExportOptions, Progress
from .files import Checkpoint, Take
from .scene import Scene
from .world import Agents, Material, World

__all__ = [
    "Agents",
    "Checkpoint",
    "DeviceError",
    "EncoderError",
    "Error",
    "ExportOptions",
    "Exported",
    "InputError",
    "Material",
    "Progress",
    "Scene",
    "Take",
    "ThrongWarning",
    "World",
    "WriteError",
    "__version__",
    "devices",
]
