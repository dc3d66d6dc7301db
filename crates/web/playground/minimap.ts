// The whole world, small, with the outline of what the picture shows. A press looks there.

import type { Camera } from "./camera.js";
import { byId, isPressed } from "./dom.js";
import type { Run, Stage } from "./stage.js";

/** In pixels. */
const LONGEST_SIDE = 240;

const frame = byId("minimap", HTMLElement);
const canvas = byId("minimap-picture", HTMLCanvasElement);
const button = byId("show-minimap", HTMLButtonElement);

export function connectMinimap(stage: Stage, camera: Camera): void {
  frame.onpointerdown = (event) => {
    event.stopPropagation();
    void stage.change(({ world }) => {
      const [width, height] = world.facts.size;
      return camera.lookAt([
        (event.offsetX / canvas.clientWidth) * width,
        (event.offsetY / canvas.clientHeight) * height,
      ]);
    });
  };
}

export async function drawMinimap({ world, canvas: picture }: Run): Promise<void> {
  const context = canvas.getContext("2d");
  button.hidden = world.facts.depth !== undefined;
  if (button.hidden || !isPressed(button) || !context) {
    frame.hidden = true;
    return;
  }
  const scale = LONGEST_SIDE / Math.max(...world.facts.size);
  const [width = 1, height = 1] = world.facts.size.map((side) => Math.max(Math.round(side * scale), 1));
  const { left, top, right, bottom } = picture.getBoundingClientRect();
  const cornerAt = (clientX: number, clientY: number) => world.pointAt({ clientX, clientY });
  const [rgba, ...corners] = await Promise.all([
    world.overview(width, height),
    cornerAt(left, top),
    cornerAt(right, top),
    cornerAt(right, bottom),
    cornerAt(left, bottom),
  ]);
  Object.assign(canvas, { width, height });
  context.putImageData(new ImageData(new Uint8ClampedArray(rgba.buffer), width, height), 0, 0);
  for (const [x, y] of corners) {
    context.lineTo(x * scale, y * scale);
  }
  context.closePath();
  context.strokeStyle = "#ffb85c";
  context.lineWidth = 2;
  context.stroke();
  frame.hidden = false;
}
