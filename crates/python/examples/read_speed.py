"""Times reading a million positions, in turns with a tick of the same flock. Name a device, or leave it to `auto`."""

import statistics
import sys
import time
from collections.abc import Callable

import throng

ROUNDS = 9
#: With this many birds in this square, each sees about 20 others.
BIRDS = {"count": 1_000_000, "perception_radius": 10, "separation": 1.5, "alignment": 1, "cohesion": 1}
SIDE = 3963


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - began)


def main(device: str = "auto") -> None:
    world = throng.World(throng.Scene({"world": {"size": [SIDE, SIDE]}, "flock": {"birds": BIRDS}}), device)

    def tick() -> None:
        world.step()
        # This waits for the device, and reads a few bytes.
        world.stats()

    rounds = [(milliseconds(tick), milliseconds(lambda: world.positions("birds"))) for _ in range(ROUNDS)]
    tick_ms, read_ms = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(
        f"{world.device}: a tick takes {tick_ms:.1f} ms, and a read {read_ms:.1f} ms, or {read_ms / tick_ms:.2f} ticks"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
