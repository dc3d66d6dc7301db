// Turns what a world has drawn into an `ImageBitmap`, which any canvas can show.

import type { Session } from "./bindings.js";
import { ThrongError } from "./error.js";

/** `GPUTextureUsage.COPY_DST`. */
const COPY_DESTINATION = 2;

/** Copies a texture into a bitmap, without its leaving the GPU. */
class TextureCopier {
  readonly #canvas = new OffscreenCanvas(1, 1);
  readonly #context = this.#canvas.getContext("webgpu") as GPUCanvasContext | null;

  constructor(readonly device: GPUDevice) {
    this.#context?.configure({ device, format: "rgba8unorm", usage: COPY_DESTINATION, alphaMode: "opaque" });
  }

  copy(texture: GPUTexture): ImageBitmap {
    if (!this.#context) {
      throw new ThrongError({ kind: "DeviceFailed", message: "this browser cannot show WebGPU on a canvas" });
    }
    const { width, height } = texture;
    if (this.#canvas.width !== width || this.#canvas.height !== height) {
      this.#canvas.width = width;
      this.#canvas.height = height;
    }
    const encoder = this.device.createCommandEncoder();
    encoder.copyTextureToTexture({ texture }, { texture: this.#context.getCurrentTexture() }, [width, height]);
    this.device.queue.submit([encoder.finish()]);
    return this.#canvas.transferToImageBitmap();
  }
}

export class Bitmaps {
  #copier?: TextureCopier;

  /** Draws the session's view, which is `width` by `height` pixels. */
  async draw(session: Session, width: number, height: number): Promise<ImageBitmap> {
    const device = session.gpuDevice();
    const texture = await session.texture();
    if (!device || !texture) {
      const rgba = await session.frame(width, height);
      return createImageBitmap(new ImageData(new Uint8ClampedArray(rgba.buffer), width, height));
    }
    if (this.#copier?.device !== device) {
      this.#copier = new TextureCopier(device);
    }
    return this.#copier.copy(texture);
  }
}
