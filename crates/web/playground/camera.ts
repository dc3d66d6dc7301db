// Panning and zooming, and in 3D orbiting and dollying. They move the scene's own camera, so a take
// and a film show what was on the screen.

import type { Point } from "throng";

import { byId } from "./dom.js";
import { Overrides } from "./overrides.js";
import type { Run, Stage } from "./stage.js";

const ZOOM_STEP = 1.5;
const [LEAST_ZOOM, MOST_ZOOM] = [0.25, 200];
/** The pixels of scrolling that double the zoom. */
const SCROLL_TO_DOUBLE = 400;
/** How far a drag of one CSS pixel carries a 3D camera, in degrees. */
const DEGREES_A_PIXEL = 0.25;
/** The steepest that a 3D camera is made to look up or down, in radians. */
const MOST_TILT = 1.5;

/** Returns where a 3D camera stands once it is raised round its subject by `tilt` radians, and `closer` times as near. */
async function movedPosition({ world, canvas }: Run, tilt: number, closer: number): Promise<number[]> {
  const { left, top, right, bottom } = canvas.getBoundingClientRect();
  const middle = { clientX: (left + right) / 2, clientY: (top + bottom) / 2 };
  const [subject, position] = await Promise.all([world.pointAt(middle), world.get("camera.position")]);
  const [x = 0, y = 0, z = 0] = subject.map((at, axis) => Number((position as number[])[axis]) - at);
  const elevation = Math.min(Math.max(Math.atan2(-y, Math.hypot(x, z)) + tilt, -MOST_TILT), MOST_TILT);
  const bearing = Math.atan2(x, z);
  const level = Math.cos(elevation);
  const way = [level * Math.sin(bearing), -Math.sin(elevation), level * Math.cos(bearing)];
  return subject.map((at, axis) => at + ((way[axis] ?? 0) * Math.hypot(x, y, z)) / closer);
}

export class Camera {
  readonly #stage: Stage;
  readonly #resetButton = byId("reset-camera", HTMLButtonElement);
  #overrides?: Overrides;
  /** The zooming that waits for the world, as a factor. */
  #owedZoom = 1;
  #isZooming = false;

  constructor(stage: Stage) {
    this.#stage = stage;
    stage.onStart(({ world }) => {
      this.#overrides = new Overrides(world);
      this.#resetButton.hidden = true;
    });
    this.#resetButton.onclick = () => {
      this.#resetButton.hidden = true;
      void stage.change(async () => this.#overrides?.putBack());
    };
    byId("zoom-in", HTMLButtonElement).onclick = () => void this.zoom(ZOOM_STEP);
    byId("zoom-out", HTMLButtonElement).onclick = () => void this.zoom(1 / ZOOM_STEP);
    stage.element.onwheel = (event) => {
      event.preventDefault();
      void this.zoom(2 ** (-event.deltaY / SCROLL_TO_DOUBLE));
    };
  }

  async lookAt(position: Point): Promise<void> {
    this.#resetButton.hidden = false;
    await this.#overrides?.set({ "camera.position": position });
  }

  /** Carries a 3D camera round its subject, as a drag of so many CSS pixels does. */
  async orbit([across, down]: Point): Promise<void> {
    this.#resetButton.hidden = false;
    await this.#stage.use(async (run) => {
      const orbit = Number(await run.world.get("camera.orbit")) + across * DEGREES_A_PIXEL;
      const position = await movedPosition(run, (down * DEGREES_A_PIXEL * Math.PI) / 180, 1);
      await this.#overrides?.set({ "camera.orbit": orbit, "camera.position": position });
    });
  }

  async zoom(factor: number): Promise<void> {
    this.#owedZoom *= factor;
    if (this.#isZooming) {
      return;
    }
    this.#isZooming = true;
    this.#resetButton.hidden = false;
    while (this.#owedZoom !== 1) {
      const owed = this.#owedZoom;
      this.#owedZoom = 1;
      await this.#stage.change(async (run) => {
        if (run.world.facts.depth !== undefined) {
          await this.#overrides?.set({ "camera.position": await movedPosition(run, 0, owed) });
          return;
        }
        const zoom = owed * Number(await run.world.get("camera.zoom"));
        await this.#overrides?.set({ "camera.zoom": Math.min(Math.max(zoom, LEAST_ZOOM), MOST_ZOOM) });
      });
    }
    this.#isZooming = false;
  }
}
