// Turns a mouse, a finger or the arrow keys into strokes of the chosen tool.

import type { Point, WorldPoint } from "throng";

import type { Camera } from "./camera.js";
import { byId } from "./dom.js";
import { Overrides } from "./overrides.js";
import type { Run, Stage } from "./stage.js";
import type { Toolbar } from "./toolbar.js";
import type { Tool } from "./tools.js";

/** A place in the window. */
interface Place {
  clientX: number;
  clientY: number;
}

/** A tool that is down. */
interface Drag {
  tool: Tool;
  run: Run;
  held: Overrides;
  start?: WorldPoint;
  last?: WorldPoint;
  lastPlace?: Place;
  /** The latest place that the world has not been told of. A slow world skips the ones between. */
  next?: Place;
}

const ARROWS: Partial<Record<string, Point>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
/** CSS pixels that an arrow key moves the tool by. */
const KEY_STEP = 16;
/** The radius of the cursor of a tool that has none, in CSS pixels. */
const DOT_RADIUS = 4;

export class Strokes {
  readonly #stage: Stage;
  readonly #toolbar: Toolbar;
  readonly #camera: Camera;
  readonly #cursor = byId("cursor", HTMLElement);
  #drag?: Drag;
  #place?: Place;
  /** Settles when the world has had every move so far. */
  #moves = Promise.resolve();
  /** The fingers that are down. Two of them zoom. */
  readonly #fingers = new Map<number, Place>();

  constructor(stage: Stage, toolbar: Toolbar, camera: Camera) {
    this.#stage = stage;
    this.#toolbar = toolbar;
    this.#camera = camera;
    const { element } = stage;
    element.onpointerdown = (event) => {
      if (event.button === 0) {
        this.#fingers.set(event.pointerId, event);
        // The canvas keeps getting the moves, since a scene may follow the pointer.
        stage.run?.canvas.setPointerCapture(event.pointerId);
        this.#lift();
        if (this.#fingers.size === 1) {
          this.#press(event);
        }
      }
    };
    element.onpointermove = (event) => (this.#fingers.size > 1 ? this.#pinch(event) : this.#move(event));
    element.onpointerup = element.onpointercancel = (event) => {
      this.#fingers.delete(event.pointerId);
      this.#lift();
    };
    element.onpointerleave = () => (this.#cursor.hidden = true);
    element.onkeydown = (event) => this.#onKey(event);
    element.onkeyup = (event) => (event.key === "Enter" ? this.#lift() : undefined);
    element.onblur = () => this.#lift();
  }

  #onKey(event: KeyboardEvent): void {
    const { left, top, right, bottom } = this.#stage.element.getBoundingClientRect();
    const { clientX, clientY } = this.#place ?? { clientX: (left + right) / 2, clientY: (top + bottom) / 2 };
    const [across, down] = ARROWS[event.key] ?? [0, 0];
    const place = {
      clientX: Math.min(Math.max(clientX + across * KEY_STEP, left), right),
      clientY: Math.min(Math.max(clientY + down * KEY_STEP, top), bottom),
    };
    if (event.key in ARROWS) {
      event.preventDefault();
      this.#move(place);
      this.#stage.run?.canvas.dispatchEvent(new PointerEvent("pointermove", place));
    } else if (event.key === "Enter" && !this.#drag) {
      this.#press(place);
    }
  }

  #pinch(event: PointerEvent): void {
    const before = this.#fingers.get(event.pointerId);
    const other = [...this.#fingers.values()].find((place) => place !== before);
    if (before && other) {
      const gap = (place: Place) =>
        Math.max(Math.hypot(place.clientX - other.clientX, place.clientY - other.clientY), 1);
      this.#fingers.set(event.pointerId, event);
      void this.#camera.zoom(gap(event) / gap(before));
    }
  }

  #press(place: Place): void {
    const { run } = this.#stage;
    const { tool } = this.#toolbar;
    if (run && tool) {
      const drag = { tool, run, held: new Overrides(run.world) };
      this.#drag = drag;
      this.#showCursor(place);
      this.#queue(drag, () => this.#stroke(drag, place));
    }
  }

  #move(place: Place): void {
    this.#showCursor(place);
    const drag = this.#drag;
    if (!drag || drag.tool.isPressOnly) {
      return;
    }
    if (!drag.next) {
      this.#queue(drag, () => {
        const latest = drag.next ?? place;
        drag.next = undefined;
        return this.#stroke(drag, latest);
      });
    }
    drag.next = place;
  }

  #lift(): void {
    const drag = this.#drag;
    this.#drag = undefined;
    if (drag) {
      this.#queue(drag, () => drag.held.putBack());
    }
  }

  #queue(drag: Drag, work: () => Promise<void>): void {
    this.#moves = this.#moves.then(() => (drag.run === this.#stage.run ? this.#stage.change(work) : undefined));
  }

  async #stroke(drag: Drag, { clientX, clientY }: Place): Promise<void> {
    const { world } = drag.run;
    const rimPlace = { clientX: clientX + this.#toolbar.radius, clientY };
    const [to, rim] = await Promise.all([world.pointAt({ clientX, clientY }), world.pointAt(rimPlace)]);
    const radius = Math.hypot(...rim.map((at, axis) => at - (to[axis] ?? 0)));
    const from = drag.last ?? to;
    const before = drag.lastPlace ?? { clientX, clientY };
    const moved: Point = [clientX - before.clientX, clientY - before.clientY];
    drag.lastPlace = { clientX, clientY };
    drag.start ??= to;
    drag.last = to;
    const { subject } = this.#toolbar;
    await drag.tool.use({
      world,
      camera: this.#camera,
      held: drag.held,
      subject,
      start: drag.start,
      from,
      to,
      moved,
      radius,
    });
  }

  #showCursor(place: Place): void {
    this.#place = place;
    const { left, top } = this.#stage.element.getBoundingClientRect();
    const side = `${2 * (this.#toolbar.tool?.hasRadius ? this.#toolbar.radius : DOT_RADIUS)}px`;
    const style = { left: `${place.clientX - left}px`, top: `${place.clientY - top}px`, width: side, height: side };
    Object.assign(this.#cursor.style, style);
    this.#cursor.hidden = false;
  }
}
