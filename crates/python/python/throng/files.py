"""Checkpoints and takes."""

from __future__ import annotations

import os
from collections.abc import Callable

from . import _throng
from .scene import Scene


class Checkpoint:
    """A moment of a run. A world of the same scene, on any device, goes on from it exactly as the run did.

    `World.checkpoint` makes one. It can be pickled, to send it to another process.
    """

    def __init__(self, native: _throng.Checkpoint) -> None:
        self._native = native

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Checkpoint:
        """Reads a checkpoint's file. A damaged one is refused."""
        return cls(_throng.Checkpoint.load(path))

    @classmethod
    def from_bytes(cls, data: bytes) -> Checkpoint:
        """Reads the contents of a checkpoint's file."""
        return cls(_throng.Checkpoint.from_bytes(data))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file, which appears only when it is whole."""
        self._native.save(path)

    def to_bytes(self) -> bytes:
        """Returns the contents of the checkpoint's file."""
        return self._native.to_bytes()

    @property
    def tick(self) -> int:
        """Ticks since time 0."""
        return self._native.tick()

    def __reduce__(self) -> tuple[Callable[[bytes], Checkpoint], tuple[bytes]]:
        return Checkpoint.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<throng.Checkpoint at tick {self.tick}>"


class Take:
    """Commands with their ticks. `World.take` makes one, and `World.play` repeats it exactly, on any device."""

    def __init__(self, native: _throng.Take) -> None:
        self._native = native

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Take:
        """Reads a take's file."""
        return cls(_throng.Take.load(path))

    @classmethod
    def parse(cls, text: str) -> Take:
        """Reads a take's text."""
        return cls(_throng.Take.parse(text))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file, which appears only when it is whole."""
        self._native.save(path)

    def to_text(self) -> str:
        """Returns the text of the take's file."""
        return self._native.to_text()

    @property
    def ticks(self) -> int:
        """The tick that the run reached."""
        return self._native.ticks()

    def seconds(self, tick_rate: int) -> float:
        """Returns the length of a film that shows all of the take."""
        return self._native.seconds(tick_rate)

    def scene(self, scene: Scene) -> Scene:
        """Returns the scene that the take started from, with its files where `scene` has them."""
        return Scene._of(self._native.scene(scene._native))

    def __reduce__(self) -> tuple[Callable[[str], Take], tuple[str]]:
        return Take.parse, (self.to_text(),)

    def __repr__(self) -> str:
        return f"<throng.Take of {self.ticks} ticks>"
