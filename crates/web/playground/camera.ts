// Panning and zooming. They move the scene's own camera, so a take and a film show what was on the screen.

import type { Point } from "throng";

import { byId } from "./dom.js";
import { Overrides } from "./overrides.js";
import type { Stage } from "./stage.js";

const ZOOM_STEP = 1.5;
const [LEAST_ZOOM, MOST_ZOOM] = [0.25, 200];
/** The pixels of scrolling that double the zoom. */
const SCROLL_TO_DOUBLE = 400;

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
      await this.#stage.change(async ({ world }) => {
        const zoom = owed * Number(await world.get("camera.zoom"));
        await this.#overrides?.set({ "camera.zoom": Math.min(Math.max(zoom, LEAST_ZOOM), MOST_ZOOM) });
      });
    }
    this.#isZooming = false;
  }
}
