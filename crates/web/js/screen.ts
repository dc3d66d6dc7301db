// A canvas that shows a world: its size in the device's pixels, and the pointer over it.

import { invalid } from "./error.js";
import type { Point } from "./types.js";

/** The most pixels on a side of the picture. A larger canvas shows it magnified. */
const LONGEST_SIDE = 4096;
/** How long a canvas must keep a new size before the picture takes it, which costs memory and the trails. */
const RESIZE_PAUSE_MILLISECONDS = 100;

export class Screen {
  readonly #canvas: HTMLCanvasElement;
  readonly #context: ImageBitmapRenderingContext;
  readonly #closing = new AbortController();
  readonly #observer: ResizeObserver;
  /** The pixel that the pointer has moved to, until that has been taken. */
  #pointer?: Point;
  #hasPicture = false;
  /** Set while the canvas is changing its size. */
  #resizing?: ReturnType<typeof setTimeout>;

  constructor(canvas: HTMLCanvasElement, onResize: () => void) {
    const context = canvas instanceof HTMLCanvasElement ? canvas.getContext("bitmaprenderer") : null;
    if (!context) {
      throw invalid("`canvas` must be a canvas element that has no other kind of context");
    }
    this.#canvas = canvas;
    this.#context = context;
    // A canvas with no size in CSS would otherwise take that of each picture, and grow by the pixel ratio every time.
    canvas.style.contain = "size";
    canvas.style.containIntrinsicSize ||= `${canvas.width}px ${canvas.height}px`;
    // A GPU's picture is opaque, so a transparent scene is shown over black on every device.
    canvas.style.backgroundColor = "black";
    this.#observer = new ResizeObserver(() => {
      clearTimeout(this.#resizing);
      this.#resizing = setTimeout(() => {
        this.#resizing = undefined;
        onResize();
      }, RESIZE_PAUSE_MILLISECONDS);
    });
    this.#observer.observe(canvas);
    for (const name of ["pointerdown", "pointermove"] as const) {
      canvas.addEventListener(name, (event) => (this.#pointer = this.pixelAt(event)), { signal: this.#closing.signal });
    }
  }

  /** The size of the picture, in pixels. A canvas that is not laid out, or is being resized, has that of its attributes. */
  size(): Point {
    const { width, height } = this.#canvas;
    const box = this.#contentBox();
    if ((this.#hasPicture && this.#resizing !== undefined) || box.width <= 0 || box.height <= 0) {
      return [Math.max(width, 1), Math.max(height, 1)];
    }
    const ratio = Math.min(devicePixelRatio, LONGEST_SIDE / Math.max(box.width, box.height));
    return [Math.max(Math.round(box.width * ratio), 1), Math.max(Math.round(box.height * ratio), 1)];
  }

  /** Returns the pixel of the picture under a place in the window. */
  pixelAt({ clientX, clientY }: { clientX: number; clientY: number }): Point {
    // A CSS transform may have scaled the canvas.
    const shown = this.#canvas.getBoundingClientRect();
    const x = ((clientX - shown.left) / shown.width) * this.#canvas.offsetWidth;
    const y = ((clientY - shown.top) / shown.height) * this.#canvas.offsetHeight;
    const box = this.#contentBox();
    const [width, height] = this.size();
    return [((x - box.left) / box.width) * width, ((y - box.top) / box.height) * height];
  }

  /** Returns where a pixel of the picture is, in CSS pixels from the canvas's corner. */
  offsetOf([x, y]: Point): Point {
    const box = this.#contentBox();
    const [width, height] = this.size();
    return [box.left + (x / width) * box.width, box.top + (y / height) * box.height];
  }

  takePointer(): Point | undefined {
    const pointer = this.#pointer;
    this.#pointer = undefined;
    return pointer;
  }

  show(picture: ImageBitmap): void {
    if (this.#canvas.width !== picture.width || this.#canvas.height !== picture.height) {
      this.#canvas.width = picture.width;
      this.#canvas.height = picture.height;
    }
    this.#hasPicture = true;
    this.#context.transferFromImageBitmap(picture);
  }

  close(): void {
    clearTimeout(this.#resizing);
    this.#closing.abort();
    this.#observer.disconnect();
  }

  /** Returns the part of the canvas inside its border and padding, in CSS pixels from its corner. */
  #contentBox(): DOMRect {
    const { clientLeft, clientTop, clientWidth, clientHeight } = this.#canvas;
    const style = getComputedStyle(this.#canvas);
    const padding = (side: string) => parseFloat(style.getPropertyValue(`padding-${side}`)) || 0;
    const width = clientWidth - padding("left") - padding("right");
    const height = clientHeight - padding("top") - padding("bottom");
    return new DOMRect(clientLeft + padding("left"), clientTop + padding("top"), width, height);
  }
}
