// Times the WebAssembly CPU device in Chromium, in turns with one native thread. $THRONG must be a release build.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { SITE, galleryFile, launch, native, serve } from "./support.js";

const TICKS = { boids: 100, predators: 10, slime: 10, hourglass: 20, mites: 500 };
const ROUNDS = 7;

process.env.RAYON_NUM_THREADS = "1";
const folder = mkdtempSync(join(tmpdir(), "throng-"));
const [browser, site] = await Promise.all([launch({ hasWebGpu: false }), serve(SITE)]);
const page = await browser.newPage();
await page.goto(`${site.address}gallery/index.json`);

async function inPage([scene, ticks]) {
  const { World } = await import("/pkg/throng.js");
  const world = await World.create(scene, { device: "cpu" });
  await world.step(0);
  const start = performance.now();
  await world.step(ticks);
  const result = { ms_per_tick: (performance.now() - start) / ticks, digest: await world.digest() };
  world.dispose();
  return result;
}

const median = (numbers) => numbers.sort((a, b) => a - b)[numbers.length >> 1];
const rows = {};
for (const [name, ticks] of Object.entries(TICKS)) {
  const scene = galleryFile(`${name}.toml`)
    .toString()
    .replace(/^preroll = [\d.]+/m, "preroll = 0.25");
  writeFileSync(join(folder, "a.toml"), scene);
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const expected = JSON.parse(native(folder, `run a.toml --ticks ${ticks} --json`).stdout);
    const found = await page.evaluate(inPage, [scene, ticks]);
    if (found.digest !== expected.digest) {
      throw new Error(`${name} has another digest in the page`);
    }
    rounds.push([expected.ms_per_tick, found.ms_per_tick, found.ms_per_tick / expected.ms_per_tick]);
  }
  const [nativeMs, pageMs, ratio] = [0, 1, 2].map((column) =>
    Number(median(rounds.map((row) => row[column])).toPrecision(3)),
  );
  rows[name] = { "native ms": nativeMs, "page ms": pageMs, ratio };
}
console.table(rows);
rmSync(folder, { recursive: true });
await Promise.all([browser.close(), site.close()]);
