"""A parameter study: how much alignment does a flock need to fly as one, when its birds also wander?

Run `python order_study.py`, with matplotlib installed. It writes `order.png`.
"""

from concurrent.futures import ThreadPoolExecutor

import matplotlib.pyplot as plt
import numpy as np

import throng

ALIGNMENTS = np.linspace(0, 1.2, 9)
WANDERS = [0.5, 1.0, 2.0]
TICKS = 900


def polarisation(alignment: float, wander: float) -> float:
    """Returns the length of the birds' mean heading at the end of a run: 0 in disorder, and 1 if all fly one way."""
    birds = {"count": 1000, "perception_radius": 30, "separation": 1, "alignment": alignment, "wander": wander}
    world = throng.World(throng.Scene({"world": {"size": [400, 400]}, "flock": {"birds": birds}}))
    world.step(TICKS)
    velocities = world.velocities("birds")
    headings = velocities / np.linalg.norm(velocities, axis=1, keepdims=True).clip(min=1e-9)
    return float(np.linalg.norm(headings.mean(axis=0)))


def main() -> None:
    figure, axes = plt.subplots(figsize=(6, 4), layout="constrained")
    # A step releases the GIL, so threads run their worlds side by side.
    with ThreadPoolExecutor() as pool:
        for wander in WANDERS:
            orders = list(pool.map(polarisation, ALIGNMENTS, [wander] * len(ALIGNMENTS)))
            axes.plot(ALIGNMENTS, orders, marker="o", label=f"wander = {wander}")
    axes.set(xlabel="alignment", ylabel="polarisation", ylim=(0, 1.02), title="The onset of flocking")
    axes.legend()
    figure.savefig("order.png", dpi=150)


if __name__ == "__main__":
    main()
