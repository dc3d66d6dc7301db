"""What an export takes, reports and returns."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Literal, TypedDict

from .errors import InputError
from .files import Checkpoint

Fit = Literal["contain", "cover", "stretch"]
WHOLE_OPTIONS = ["frames", "size", "samples", "quality", "depth", "paths", "tile_rows", "range"]


class ExportOptions(TypedDict, total=False):
    """The settings of `World.export`. They are the flags of `throng render`, with the same defaults."""

    seconds: float
    frames: int
    fps: float | str | Fraction
    size: tuple[int, int]
    fit: Fit
    shutter: float
    samples: int
    cross_fade: float
    """The flag `--loop`."""
    codec: str
    encoder: str
    quality: int
    max_bitrate: float
    depth: int
    aovs: Sequence[Literal["flocks", "motion", "depth"]]
    alpha: Literal["straight", "premultiplied"]
    mute: bool
    paper: tuple[float, float]
    """In millimetres."""
    dpi: float
    margin: float
    pen_widths: Sequence[float]
    paths: int
    tile_rows: int
    range: tuple[int, int]
    """The first frame, and the one after the last."""
    start_from: Checkpoint
    """The flag `--from`."""
    save_checkpoint: str | os.PathLike[str]
    checkpoint_every: float
    resume: bool
    audit: bool


@dataclass(frozen=True)
class Progress:
    """How far an export has got. The ticks include the preroll."""

    ticks: int
    total_ticks: int
    frames: int
    total_frames: int

    @property
    def fraction(self) -> float:
        """The share of the work that is done, from 0 to 1, where a tick counts as much as a frame."""
        return (self.ticks + self.frames) / max(self.total_ticks + self.total_frames, 1)


@dataclass(frozen=True)
class Exported:
    """What an export wrote."""

    frames: int
    size: tuple[int, int]


def native_options(path: str | os.PathLike[str], options: ExportOptions) -> dict[str, object]:
    """Returns every option as the extension takes it, with `None` for those that were not given."""
    known = ExportOptions.__optional_keys__
    if "transparent" in options:
        raise TypeError('export() has no option `transparent`; set the scene\'s `look.background` to "transparent"')
    if unknown := options.keys() - known:
        raise TypeError(f"export() has no option `{min(unknown)}`; it has {', '.join(sorted(known))}")
    native: dict[str, object] = {**dict.fromkeys(known), **options, "path": path}
    for name in WHOLE_OPTIONS:
        value = native[name]
        numbers = value if isinstance(value, tuple | list) else [value]
        if value is not None and not all(
            isinstance(number, Integral) and 0 <= int(number) < 2**32 for number in numbers
        ):
            raise InputError(f"`{name}` is {value!r}, but takes only whole numbers from 0 to {2**32 - 1}")
    if isinstance(names := native["aovs"], str):
        native["aovs"] = names.split(",")
    if (rate := options.get("fps")) is not None:
        native["fps"] = str(rate)
    if (checkpoint := options.get("start_from")) is not None:
        native["start_from"] = checkpoint._native
    return native
