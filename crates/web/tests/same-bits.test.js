// The promise, in a browser: WebGPU and the WebAssembly CPU device give the native digest and pixels.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import {
  SMALL_SCENE,
  assertNotBlank,
  folderWith,
  galleryFile,
  native,
  nativeDigest,
  nativeFrame,
  run,
  setUp,
  sha256,
} from "./support.js";

const { blank } = await setUp();
const DEVICES = ["cpu", "gpu"];
const SIZE = [192, 108];
const MOST_AGENTS = 2000;
/** Scenes whose grids make a tick slow on a software adapter. The others run until their masks have formed. */
const LARGE_GRIDS = ["aquarium", "forage", "hourglass", "labyrinth", "siege", "slime"];

function inPage(page, scene, files, device, ticks) {
  const packed = Object.entries(files).map(([name, bytes]) => [name, bytes.toString("base64")]);
  return page.evaluate(
    async ([scene, packed, device, ticks, size]) => {
      const files = Object.fromEntries(packed.map(([name, text]) => [name, Uint8Array.fromBase64(text)]));
      const world = await throng.World.create(scene, { device, files });
      await world.frame(...size);
      await world.step(ticks);
      const found = {
        device: world.facts.device,
        digest: await world.digest(),
        pixels: await sha256(await world.frame(...size)),
      };
      world.dispose();
      return found;
    },
    [scene, packed, device, ticks, SIZE],
  );
}

async function assertSameAsNative(t, scene, files, ticks) {
  const folder = folderWith(t, { "scene.toml": scene, ...files });
  const tickRate = Number(/^tick_rate = (\d+)/m.exec(scene)?.[1] ?? 60);
  const frame = nativeFrame(folder, "scene.toml", { tick: ticks, tickRate, size: SIZE });
  assertNotBlank(frame);
  const expected = { digest: nativeDigest(folder, `scene.toml --ticks ${ticks}`), pixels: sha256(frame) };
  const page = await blank(t);
  for (const device of DEVICES) {
    assert.deepEqual(await inPage(page, scene, files, device, ticks), { device, ...expected });
  }
}

function shrunk(scene) {
  const fewer = (_, key, count) => `${key} = ${Math.min(Number(count.replaceAll("_", "")), MOST_AGENTS)}`;
  return scene.replace(/^(count|capacity) = ([\d_]+)/gm, fewer).replace(/^preroll = [\d.]+/m, "preroll = 0.1");
}

for (const { name, files: names } of JSON.parse(galleryFile("index.json"))) {
  const scene = shrunk(galleryFile(`${name}.toml`).toString());
  const files = Object.fromEntries(names.map((file) => [file, galleryFile(file)]));
  if (names.some((file) => file.endsWith(".wgsl"))) {
    test(`the built-in scene ${name} runs its rule`, async (t) => {
      const page = await blank(t);
      const [start, later] = [
        await inPage(page, scene, files, "auto", 0),
        await inPage(page, scene, files, "auto", 10),
      ];
      assert.equal(later.device, "gpu");
      assert.notEqual(later.digest, start.digest);
      assert.notEqual(later.pixels, start.pixels);
    });
  } else {
    test(`the built-in scene ${name} has the native bits`, (t) =>
      assertSameAsNative(t, scene, files, LARGE_GRIDS.includes(name) ? 6 : 140));
  }
}

function madeByFfmpeg(t, name, source, ...words) {
  const folder = folderWith(t);
  run(folder, "ffmpeg", ["-v", "error", "-f", "lavfi", "-i", source, ...words, name]);
  return { [name]: readFileSync(join(folder, name)) };
}

test("pictures, drawings and text have the native bits", (t) => {
  const drawing = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 60">
    <radialGradient id="g"><stop stop-color="oklch(0.8 0.15 40)"/><stop offset="1" stop-color="teal"/></radialGradient>
    <filter id="f"><feGaussianBlur stdDeviation="1.3"/></filter>
    <path d="M9 30A21 17 25 1 1 50 44Z" fill="url(#g)" stroke="gold" stroke-dasharray="3 2" transform="rotate(17 40 30)"/>
    <text x="40" y="30" fill="pink" filter="url(#f)" transform="skewX(11)">Sg</text></svg>`;
  const files = {
    "a.svg": Buffer.from(drawing),
    ...madeByFfmpeg(t, "b.png", "mandelbrot=s=300x200", "-frames:v", "1"),
    ...madeByFfmpeg(t, "c.jpg", "testsrc2=s=301x203", "-frames:v", "1"),
  };
  const sources = [...Object.keys(files).map((name) => `file = "${name}"`), 'text = "Throng ﬁ שלום"'];
  const tables = sources.map(
    (source, n) => `
      mask.m${n} = { ${source}, size = [150, 80], position = [${80 + 160 * (n % 2)}, ${n < 2 ? 45 : 135}] }
      layer.l${n} = { mask = "m${n}" }
      flock.f${n} = { count = 300, spawn = { mask = "m${n}" }, max_speed = 20 }`,
  );
  return assertSameAsNative(t, `world.size = [320, 180]${tables.join("")}`, files, 5);
});

for (const name of ["a.flac", "a.mp3", "a.m4a", "a.ogg"]) {
  test(`a flock that follows ${name} has the native bits`, (t) => {
    const files = madeByFfmpeg(t, name, "anoisesrc=d=2:c=pink:seed=1,tremolo=f=3:d=0.9");
    const curves = 'max_speed = { audio = "bass", range = [20, 200] }\nwander = { audio = "treble", range = [0, 3] }';
    const scene = `${SMALL_SCENE.replace("size = 3", curves)}\n[audio]\nfile = "${name}"`;
    return assertSameAsNative(t, scene, files, 60);
  });
}

const SANDY_SCENE = `${SMALL_SCENE}\n[terrain]\ncells = [80, 45]\n`;

for (const device of DEVICES) {
  test(`a take and a checkpoint from the page's ${device} go on natively`, async (t) => {
    const page = await blank(t);
    const made = await page.evaluate(
      async ([scene, device]) => {
        const world = await throng.World.create(scene, { device });
        await world.frame(160, 90);
        await world.step(7);
        world.set("flock.birds.cohesion", 3);
        world.apply({ paint: { material: "sand", disc: [100, 40, 20] } });
        await world.step(13);
        const checkpoint = (await world.checkpoint({ trails: true })).toBase64();
        await world.step(10);
        return {
          checkpoint,
          take: await world.take(),
          digest: await world.digest(),
          pixels: await sha256(await world.frame(160, 90)),
        };
      },
      [SANDY_SCENE, device],
    );
    const files = {
      "a.toml": SANDY_SCENE,
      "a.take": made.take,
      "a.check": Buffer.from(made.checkpoint, "base64"),
    };
    const folder = folderWith(t, files);
    assert.equal(nativeDigest(folder, "a.toml --take a.take"), made.digest);
    assert.notEqual(nativeDigest(folder, "a.toml --ticks 30"), made.digest);
    assert.equal(
      sha256(nativeFrame(folder, "a.toml --take a.take --from a.check", { tick: 30, size: [160, 90] })),
      made.pixels,
    );
  });

  test(`a native take and checkpoint go on in the page's ${device}`, async (t) => {
    const take =
      'take = 1\n{ tick = 5, paint = { material = "water", disc = [99, 40, 20] } }\n{ tick = 25, set = { "flock.birds.seek" = 2 } }\n';
    const folder = folderWith(t, { "a.toml": SANDY_SCENE, "a.take": take });
    native(
      folder,
      "render a.toml --take a.take -o f/%05d.png --size 160x90 --frames 41 --range 20..20 --save-checkpoint a.check",
    );
    const page = await blank(t);
    const digests = await page.evaluate(
      async ([scene, take, checkpoint, device]) => {
        const played = await throng.World.create(scene, { device, take });
        await played.step(40);
        const restored = await throng.World.create(scene, { device, take });
        await restored.restore(Uint8Array.fromBase64(checkpoint));
        const restoredTick = restored.tick;
        await restored.step(40 - restored.tick);
        return [await played.digest(), await restored.digest(), restoredTick > 5];
      },
      [SANDY_SCENE, take, readFileSync(join(folder, "a.check")).toString("base64"), device],
    );
    const expected = nativeDigest(folder, "a.toml --take a.take --ticks 40");
    assert.deepEqual(digests, [expected, expected, true]);
  });
}
