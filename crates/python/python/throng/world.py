"""Running worlds."""

import operator
import os
from collections.abc import Callable
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _throng
from .errors import InputError, warn_all
from .exporting import Exported, ExportOptions, Fit, Progress, native_options
from .files import Checkpoint, Take
from .scene import Scene, png_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

#: The longer side of a world's picture in a notebook, in pixels.
NOTEBOOK_SIDE = 960


class Material(IntEnum):
    """What a cell of terrain holds."""

    EMPTY = 0
    WALL = 1
    SAND = 2
    WATER = 3


class Agents(NamedTuple):
    """The living agents of a flock, in order of id. A row has two numbers, or in a 3D world three."""

    ids: NDArray[np.uint32]
    positions: NDArray[np.float64]
    """In points, with y down and z away from the viewer."""
    velocities: NDArray[np.float64]
    """In points a second."""


def _count(name: str, value: int) -> int:
    """Returns `value`, unless it is not a whole number from 0 up."""
    if not 0 <= operator.index(value) < 2**32:
        raise InputError(f"`{name}` is {value}, but must be from 0 to {2**32 - 1}")
    return value


def _whole_numbers(name: str, values: ArrayLike, most: int) -> NDArray[Any]:
    """Returns `values` as an array, unless any is not a whole number from 0 to `most`."""
    array = np.asarray(values)
    if not np.all((array >= 0) & (array <= most) & (array % 1 == 0)):
        raise InputError(f"`{name}` must be whole numbers from 0 to {most}")
    return array


def _records(rows: NDArray[np.uint32], names: list[str]) -> NDArray[np.void]:
    """Returns rows of whole numbers as an array whose columns have these names."""
    return rows.view([(name, np.uint32) for name in names]).reshape(-1)


class World:
    """A scene that runs on a device.

    `world["flock.birds.cohesion"]` reads a parameter, or sets a live one to a value or a curve. Every change is
    recorded, so that `take` can repeat it. A call that may take long releases the GIL, and Ctrl-C stops it between two
    ticks. Threads that share a world take turns.
    """

    def __init__(
        self, scene: Scene, device: str = "auto", *, trails: tuple[int, int] | None = None, fit: Fit = "contain"
    ) -> None:
        """Builds the world.

        Args:
            scene: What to run. Later changes to it do not reach the world.
            device: `auto` (a hardware GPU, else the CPU), `gpu`, `cpu`, or part of a name from `devices`.
            trails: The width and height of the frames that are to have trails. They are laid on every tick, which
                takes time.
            fit: What `frame` does with another aspect ratio than the world's.
        """
        if not isinstance(scene, Scene):
            raise TypeError("World() takes a Scene, such as `Scene.load(path)` or `Scene.built_in(name)`")
        self._native = _throng.World(scene._native, device, trails, fit)
        facts = self._native.facts()
        self.device: str = facts["device"]
        """The name of the device that the world runs on."""
        self.tick_rate: int = facts["tick_rate"]
        """Ticks in a second."""
        self.size: tuple[float, ...] = tuple(facts["size"])
        """The width and height in points, and the depth of a 3D world."""
        self.flocks: list[str] = facts["flocks"]
        """The names of the flocks."""
        self.paths: list[str] = facts["paths"]
        """The dotted path of every parameter."""
        width, height = facts["picture_shape"]
        scale = NOTEBOOK_SIDE / max(width, height)
        self._picture_size = trails or (max(round(width * scale), 1), max(round(height * scale), 1))
        self._warnings: list[str] = facts["warnings"]
        self._take: Take | None = None
        self._is_recording = True
        warn_all(self._warnings)

    @property
    def tick(self) -> int:
        """Ticks since time 0."""
        return self._native.tick()

    def step(self, ticks: int = 1) -> None:
        """Advances the world. After Ctrl-C it stands at a whole tick, and can go on."""
        self._native.step(_count("ticks", ticks))

    def digest(self) -> str:
        """Returns a hash of the simulation's state: the sixteen hex digits that `throng run` prints."""
        return self._native.digest()

    def stats(self) -> dict[str, int]:
        """Returns the counters of the last tick, under the names that `throng run --json` gives them."""
        return self._native.stats()

    def __getitem__(self, path: str) -> Any:
        return self._native.get(path)

    def __setitem__(self, path: str, value: Any) -> None:
        self._native.set(path, value)

    # Without this, Python would iterate by asking for the paths 0, 1 and so on.
    __iter__ = None

    def apply(self, **commands: Any) -> None:
        """Applies commands now. They are written as in a scene's events: `apply(paint={"disc": [40, 30, 5]})`."""
        self._native.apply(commands)

    def show(self, mask: str, picture: ArrayLike) -> None:
        """Puts a picture in a live mask. It has rows and columns, and perhaps three channels (RGB) or four (RGBA).

        Its values are whole numbers from 0 to 255, floats from 0 to 1, or booleans.
        """
        array = np.asarray(picture)
        if array.ndim < 2 or array.shape[2:] not in ((), (1,), (3,), (4,)):
            raise InputError(f"the picture's shape is {array.shape}, but must be (rows, columns) and perhaps 3 or 4")
        if array.dtype.kind in "bf":
            if not np.all((array >= 0) & (array <= 1)):
                raise InputError("a picture of floats must be from 0 to 1")
            array = np.rint(array * 255.0)
        elif array.dtype != np.uint8:
            array = _whole_numbers("picture", array, 255)
        rows, columns = array.shape[:2]
        self._native.show(mask, (columns, rows), array.astype(np.uint8, copy=False).tobytes())

    def hear(self, samples: ArrayLike, rate: int) -> None:
        """Gives the curves that follow audio the next piece of a live sound, at `rate` samples a second.

        The samples are floats from -1 to 1, or 16-bit integers. Several channels, as columns, are mixed.
        """
        array = np.asarray(samples)
        if array.ndim not in (1, 2) or not (array.dtype.kind == "f" or array.dtype == np.int16):
            raise InputError("the samples must be floats or 16-bit integers, with a column for each channel")
        scaled = array.astype(np.float32) / (2**15 if array.dtype == np.int16 else 1)
        mono = scaled.mean(axis=1) if scaled.ndim == 2 else scaled
        self._native.hear(mono.astype(np.float32), _count("rate", rate))

    def stop_recording(self) -> None:
        """Forgets the changes so far, and records no more, so that a world that runs all day stays the same size."""
        self._native.stop_recording()
        self._is_recording = False

    def count(self, flock: str) -> int:
        """Returns how many of a flock's agents are alive."""
        return self._native.count(flock)

    def agents(self, flock: str) -> Agents:
        """Returns a copy of a flock's living agents, with every digit that the state holds."""
        ids, rows = self._native.agents(flock)
        dimensions = len(self.size)
        return Agents(ids, rows[:, :dimensions], rows[:, dimensions:])

    def positions(self, flock: str) -> NDArray[np.float64]:
        """Returns the positions of `agents`."""
        return self.agents(flock).positions

    def velocities(self, flock: str) -> NDArray[np.float64]:
        """Returns the velocities of `agents`."""
        return self.agents(flock).velocities

    def set_agents(
        self, flock: str, positions: ArrayLike, velocities: ArrayLike = 0.0, ids: ArrayLike | None = None
    ) -> None:
        """Sets the positions and velocities of these `ids`, or of 0, 1 and so on. A free id comes to life."""
        positions = np.asarray(positions, np.float64)
        if positions.shape[1:] != (len(self.size),):
            raise InputError(f"the positions' shape is {positions.shape}, but must be (agents, {len(self.size)})")
        if np.shape(velocities) not in (positions.shape, positions.shape[1:], ()):
            raise InputError(
                f"the velocities' shape is {np.shape(velocities)}, but the positions' is {positions.shape}"
            )
        ids = _whole_numbers("ids", np.arange(len(positions)) if ids is None else ids, 2**32 - 1)
        if ids.shape != positions.shape[:1]:
            raise InputError(f"the ids' shape is {ids.shape}, but there are {len(positions)} positions")
        rows = np.hstack([positions, np.broadcast_to(np.asarray(velocities, np.float64), positions.shape)])
        self._native.set_agents(flock, ids.astype(np.uint32), rows)

    def terrain(self) -> NDArray[np.uint8]:
        """Returns the `Material` of each cell, by row and column."""
        return self._native.grid("terrain", "")

    def set_terrain(self, cells: ArrayLike) -> None:
        """Makes the terrain equal to an array like the one that `terrain` returns."""
        cells = _whole_numbers("cells", cells, max(Material))
        if cells.ndim != 2:
            raise InputError(f"the array's shape is {cells.shape}, but must be (rows, columns)")
        self._native.set_terrain(cells.astype(np.uint8))

    def route(self, name: str) -> NDArray[np.float64]:
        """Returns each cell's distance from a route's goal, in cells. It is infinite where there is no way."""
        return self._native.grid("route", name)

    def scent(self, name: str) -> NDArray[np.float64]:
        """Returns the amount of a scent in each cell."""
        return self._native.grid("scent", name)

    def food(self, ants: str) -> NDArray[np.uint16]:
        """Returns the food in each cell of a colony of ants."""
        return self._native.grid("food", ants)

    def pheromone(self, ants: str) -> NDArray[np.uint8]:
        """Returns the pheromone in each cell of a colony of ants."""
        return self._native.grid("pheromone", ants)

    def ants(self, name: str) -> NDArray[np.void]:
        """Returns a colony's ants, with the columns of `--dump`: `id`, `cell_x`, `cell_y`, `nest` and `load`."""
        return _records(self._native.colony("ants", name), ["id", "cell_x", "cell_y", "nest", "load"])

    def mites(self, name: str) -> NDArray[np.void]:
        """Returns a swarm's mites, with these columns of `--dump`: `id`, `cell_x`, `cell_y`, `slot` and `mode`."""
        return _records(self._native.colony("mites", name), ["id", "cell_x", "cell_y", "slot", "mode"])

    def frame(self, width: int, height: int) -> NDArray[np.uint8]:
        """Draws the world, as rows of sRGB and straight alpha. It has trails only at the size that `trails` gave."""
        return self._native.frame((_count("width", width), _count("height", height)))

    def checkpoint(self) -> Checkpoint:
        """Returns a checkpoint of the world now, with any trails."""
        return Checkpoint(self._native.checkpoint())

    def restore(self, checkpoint: Checkpoint) -> None:
        """Goes to a checkpoint of the same scene, earlier or later. If it is refused, the world is as it was."""
        self._native.restore(checkpoint._native)

    def take(self) -> Take:
        """Returns the scene, and every command so far with its tick."""
        if not self._is_recording:
            raise InputError("there is no take, since the world has stopped recording")
        return Take(self._native.take())

    def play(self, take: Take) -> None:
        """Has each of a take's commands applied when its tick comes."""
        warn_all(self._native.play(take._native))
        self._take = take

    def export(
        self,
        path: str | os.PathLike[str],
        *,
        progress: Callable[[Progress], object] | None = None,
        **options: "Unpack[ExportOptions]",
    ) -> Exported:
        """Writes a film, a still, a sequence, a plot or a particle cache, from where the world stands.

        The name's ending picks the format, as for `throng render`. Unless a length is given, it is the rest of any
        take that is being played. The world is left at the last frame's tick.
        `progress` is called at each frame. If it raises, or Ctrl-C comes, the frames so far are finished as a shorter
        film, and the exception is passed on.
        """
        if self._take is not None and self._take.ticks > self.tick and not options.keys() & {"seconds", "frames"}:
            options["seconds"] = self._take.seconds(self.tick_rate) - self.tick / self.tick_rate
        report = None if progress is None else lambda *counts: progress(Progress(*counts))
        frames, (width, height), warnings = self._native.export(native_options(path, options), report)
        warn_all([warning for warning in warnings if warning not in self._warnings])
        return Exported(frames, (width, height))

    def _repr_png_(self) -> bytes:
        """Returns the picture that a notebook shows."""
        return png_of(self.frame(*self._picture_size))

    def __repr__(self) -> str:
        return f"<throng.World on {self.device} at tick {self.tick}>"
