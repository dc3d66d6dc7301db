"""Scenes."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _throng
from .errors import InputError


def png_of(picture: ArrayLike) -> bytes:
    """Returns a PNG file of rows of grey, RGB or RGBA: bytes, or booleans or floats from 0 to 1."""
    pixels = np.asarray(picture)
    if pixels.ndim == 2:
        pixels = np.dstack([pixels] * 3)
    if pixels.ndim != 3 or pixels.shape[2] not in (3, 4) or pixels.size == 0:
        raise InputError(
            f"a picture's shape is {np.shape(picture)}, but must be (rows, columns), with 3 or 4 channels or none"
        )
    levels = pixels if np.issubdtype(pixels.dtype, np.integer) else np.rint(pixels * 255.0)
    if not np.all((levels >= 0) & (levels <= 255)):
        raise InputError("a picture's values must be whole numbers from 0 to 255, or floats from 0 to 1")
    rows, columns, channels = levels.shape
    rgba = np.full((rows, columns, 4), 255, np.uint8)
    rgba[..., :channels] = levels
    return _throng.encode_png((columns, rows), rgba.tobytes())


class Scene:
    """The description of a world, with the keys of a scene file.

    `Scene({"world": {"size": [800, 600]}, "flock": {"birds": {"count": 1000}}})` makes one from its tables.
    `scene["flock.birds.count"]` reads or sets one parameter.
    """

    def __init__(self, tables: Mapping[str, Any]) -> None:
        if not isinstance(tables, Mapping):
            raise TypeError("Scene() takes a dict; for a file, a text or a name, use `load`, `parse` or `built_in`")
        self._native = _throng.Scene.from_dict(dict(tables))

    @classmethod
    def _of(cls, native: _throng.Scene) -> Scene:
        scene = cls.__new__(cls)
        scene._native = native
        return scene

    @classmethod
    def from_dict(cls, tables: Mapping[str, Any]) -> Scene:
        """Does what `Scene(tables)` does. File names are relative to the working directory."""
        return cls(tables)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Scene:
        """Reads a scene file. File names inside it are relative to its folder."""
        return cls._of(_throng.Scene.load(path))

    @classmethod
    def parse(cls, toml: str) -> Scene:
        """Reads a scene from TOML. File names inside it are relative to the working directory."""
        return cls._of(_throng.Scene.parse(toml))

    @classmethod
    def built_in(cls, name: str) -> Scene:
        """Returns a built-in scene, such as `murmuration`."""
        return cls._of(_throng.Scene.built_in(name))

    @staticmethod
    def built_in_names() -> list[str]:
        """Returns the names of the built-in scenes."""
        return _throng.Scene.built_in_names()

    def __getitem__(self, path: str) -> Any:
        """Returns what was set at a dotted path, or `None` if it has its default. A `World` knows the defaults too."""
        return self._native.get(path)

    def __setitem__(self, path: str, value: Any) -> None:
        """Sets the parameter at a dotted path to a value, or to a curve such as `{"keys": [[0, 1], [2, 3]]}`."""
        self._native.set(path, value)

    # Without this, Python would iterate by asking for the paths 0, 1 and so on.
    __iter__ = None

    def attach(self, name: str, contents: bytes | str | ArrayLike) -> None:
        """Supplies a file that the scene names, so that it is not read from disk. An array stands for a PNG of it."""
        if isinstance(contents, str):
            contents = contents.encode()
        self._native.attach(name, contents if isinstance(contents, bytes) else png_of(contents))

    def copy(self) -> Scene:
        """Returns a scene that can be changed without changing this one."""
        return self._of(self._native.copy())

    def __copy__(self) -> Scene:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Scene:
        return self.copy()

    def freeze(self) -> Scene:
        """Returns this scene with every default written out, so that a change of count changes nothing else."""
        return self._of(self._native.freeze())

    def to_toml(self) -> str:
        """Returns the text of the scene's file."""
        return self._native.to_toml()

    def __str__(self) -> str:
        return self.to_toml()
