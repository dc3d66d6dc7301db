// Reading the pixels of a canvas, a video or an image, for a live mask.

import { invalid } from "./error.js";

/** What a live mask can be given. */
export type Picture =
  HTMLCanvasElement | HTMLVideoElement | HTMLImageElement | OffscreenCanvas | ImageBitmap | ImageData;

/** The most pixels on a side of a mask. A larger picture is scaled down before it is read. */
const MAX_SIDE = 2048;

function sizeOf(picture: Picture): [number, number] {
  if (picture instanceof HTMLVideoElement) {
    return picture.readyState < picture.HAVE_CURRENT_DATA ? [0, 0] : [picture.videoWidth, picture.videoHeight];
  }
  if (picture instanceof HTMLImageElement) {
    return [picture.naturalWidth, picture.naturalHeight];
  }
  if ([HTMLCanvasElement, OffscreenCanvas, ImageBitmap].some((kind) => picture instanceof kind)) {
    return [picture.width, picture.height];
  }
  throw invalid("a picture must be a canvas, a video, an image, an ImageBitmap or an ImageData");
}

let context: OffscreenCanvasRenderingContext2D | null = null;

/** Returns the pixels that `picture` shows now, or nothing if it has none yet. */
export function pixelsOf(picture: Picture): ImageData | undefined {
  if (picture instanceof ImageData) {
    return picture;
  }
  const [ownWidth, ownHeight] = sizeOf(picture);
  if (ownWidth === 0 || ownHeight === 0) {
    return undefined;
  }
  const scale = Math.min(1, MAX_SIDE / Math.max(ownWidth, ownHeight));
  const width = Math.ceil(ownWidth * scale);
  const height = Math.ceil(ownHeight * scale);
  if (context?.canvas.width !== width || context.canvas.height !== height) {
    context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  }
  try {
    context?.clearRect(0, 0, width, height);
    context?.drawImage(picture, 0, 0, width, height);
    return context?.getImageData(0, 0, width, height);
  } catch (thrown) {
    // A picture from another origin leaves the canvas unreadable for good.
    context = null;
    throw invalid(`the picture cannot be read: ${String(thrown)}`);
  }
}
