// The cells that the largest flock's neighbours are found in, each tinted by how many agents it holds.

import type { Point, World } from "throng";

import { byId, isPressed } from "./dom.js";
import type { Run } from "./stage.js";

/** The most cells that are tinted. */
const MOST_CELLS = 1 << 22;
/** Lines are left out where they would be closer than this many CSS pixels. */
const LEAST_LINE_GAP = 6;
/** A cell with this many times the mean number of agents has the full tint. */
const FULL_TINT_CROWDING = 6;
const TINT = [255, 184, 92];
const FULL_OPACITY = 170;

const canvas = byId("overlay", HTMLCanvasElement);
const button = byId("show-hash", HTMLButtonElement);

async function largestFlock(world: World): Promise<string | undefined> {
  const { flocks } = world.facts;
  const counts = await Promise.all(flocks.map((flock) => world.count(flock)));
  return flocks[counts.indexOf(Math.max(...counts))];
}

function tints(agents: Float64Array, [width, height]: Point, columns: number, rows: number): ImageData {
  const counts = new Uint32Array(columns * rows);
  let total = 0;
  for (let start = 0; start < agents.length; start += 4) {
    const column = Math.floor((agents[start] ?? NaN) / width);
    const row = Math.floor((agents[start + 1] ?? NaN) / height);
    if (column >= 0 && column < columns && row >= 0 && row < rows) {
      counts[row * columns + column] = (counts[row * columns + column] ?? 0) + 1;
      total += 1;
    }
  }
  const fullCount = FULL_TINT_CROWDING * Math.max(total / counts.length, 1);
  const image = new ImageData(columns, rows);
  counts.forEach((count, cell) => {
    image.data.set(TINT, 4 * cell);
    image.data[4 * cell + 3] = FULL_OPACITY * Math.min(count / fullCount, 1);
  });
  return image;
}

export async function drawHashOverlay({ world }: Run): Promise<void> {
  button.hidden = world.facts.depth !== undefined;
  const flock = !button.hidden && isPressed(button) ? await largestFlock(world) : undefined;
  const context = canvas.getContext("2d");
  if (flock === undefined || !context) {
    canvas.width = 0;
    return;
  }
  const cell = await world.hashCell(flock);
  const columns = Math.round(world.facts.size[0] / cell[0]);
  const rows = Math.round(world.facts.size[1] / cell[1]);
  const [agents, origin, across, down] = await Promise.all([
    world.agents(flock),
    world.offsetOf([0, 0]),
    world.offsetOf([cell[0], 0]),
    world.offsetOf([0, cell[1]]),
  ]);
  const tinted = columns * rows <= MOST_CELLS && (await createImageBitmap(tints(agents, cell, columns, rows)));

  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  // From here on, a unit is one cell.
  context.scale(devicePixelRatio, devicePixelRatio);
  context.transform(across[0] - origin[0], across[1] - origin[1], down[0] - origin[0], down[1] - origin[1], ...origin);
  context.imageSmoothingEnabled = false;
  if (tinted) {
    context.drawImage(tinted, 0, 0);
  }
  const gap = Math.hypot(across[0] - origin[0], across[1] - origin[1]);
  if (gap >= LEAST_LINE_GAP) {
    context.fillStyle = "#ffffff30";
    for (let column = 0; column <= columns; column++) {
      context.fillRect(column, 0, 1 / gap, rows);
    }
    for (let row = 0; row <= rows; row++) {
      context.fillRect(0, row, columns, 1 / gap);
    }
  }
}
