// The package's API, as a page uses it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import {
  SITE,
  SMALL_SCENE,
  assertNotBlank,
  folderWith,
  native,
  nativeDigest,
  nativeFrame,
  onScreen,
  setUp,
  sha256,
} from "./support.js";

const { blank, open } = await setUp();

for (const device of ["cpu", "gpu"]) {
  test(`a canvas on the ${device} shows the native pixels, at its size and pixel ratio`, async (t) => {
    const page = await blank(t, { deviceScaleFactor: 2 });
    await page.evaluate(
      async ([scene, device]) => {
        document.body.innerHTML = '<canvas style="width: 160px; height: 90px"></canvas>';
        globalThis.world = await throng.World.create(scene, { device, canvas: document.querySelector("canvas") });
        await world.step(20);
      },
      [SMALL_SCENE, device],
    );
    const expected = nativeFrame(folderWith(t, { "a.toml": SMALL_SCENE }), "a.toml", { tick: 20, size: [320, 180] });
    assert.equal(sha256(await onScreen(t, page.locator("canvas"))), sha256(expected));
    await page.evaluate(() => (document.querySelector("canvas").style.width = "200px"));
    await page.waitForFunction(() => document.querySelector("canvas").width === 400);
  });
}

test("a mistake is thrown with the command's message and line", async (t) => {
  const page = await blank(t);
  const mistakes = [
    SMALL_SCENE.replace("cohesion", "cohesoin"),
    SMALL_SCENE.replace("400", "-4"),
    SMALL_SCENE.replace("[look]", "[look"),
    SMALL_SCENE.replace("size = 3", 'rule = """\nfn steer(me: Agent, sum: vec4f) -> vec2f {\n  return nothing;\n}"""'),
  ];
  for (const scene of mistakes) {
    const create = (scene) =>
      throng.World.create(scene, { name: "a.toml" }).catch((error) => ({ ...error, message: error.message }));
    const { name, kind, file, line, message } = await page.evaluate(create, scene);
    const printed = native(folderWith(t, { "a.toml": scene }), "check a.toml", 2).stderr.toString();
    assert.deepEqual([name, kind], ["ThrongError", "Invalid"]);
    assert.ok(printed.includes(`${file}:${line}:`), `${line} is not in ${printed}`);
    const firstClause = message.replace(/^[\w.]+:[\d:]+ /, "").split(/[;\n]/)[0];
    assert.ok(printed.includes(firstClause), `${firstClause} is not in ${printed}`);
  }
});

test("bad arguments are refused by name, and the world goes on", async (t) => {
  const page = await blank(t);
  const { messages, digest } = await page.evaluate(async (scene) => {
    const { World } = throng;
    const world = await World.create(scene);
    const endless = [];
    endless.push(endless);
    const attempts = {
      ticks: () => world.step(-1),
      "flock.birds.cohesion": () => world.set("flock.birds.cohesion", NaN),
      bees: () => world.agents("bees"),
      nested: () => world.set("look.trail", endless),
      "must be a number": () => world.set("look.trail", () => 1),
      20000: () => world.frame(30_000, 1),
      checkpoint: () => world.restore(new Uint8Array(9)),
      "`flock`": () => world.count(7),
      "`path`": () => world.get(),
      "`point`": () => world.nearest("birds", [1]),
      "worker: false": () => world.agentBuffer("birds"),
      canvs: () => World.create(scene, { canvs: 1 }),
      "`fit`": () => World.create(scene, { fit: 3 }),
      "logo.svg": () => World.create('mask.a.file = "logo.svg"'),
      404: () => World.load("missing.toml"),
      "would fit": () => World.create("flock.a.count = 300_000_000", { device: "cpu" }),
    };
    const messages = [];
    for (const [word, attempt] of Object.entries(attempts)) {
      messages.push([
        word,
        await attempt().then(
          () => "accepted",
          (error) => `${error.name} ${error.kind}: ${error.message}`,
        ),
      ]);
    }
    await world.step(5);
    return { messages, digest: await world.digest() };
  }, SMALL_SCENE);
  const wrong = messages.filter(
    ([word, message]) => !message.includes(word) || !/^ThrongError (?!Internal)/.test(message),
  );
  assert.deepEqual(wrong, []);
  assert.equal(digest, nativeDigest(folderWith(t, { "a.toml": SMALL_SCENE }), "a.toml --ticks 5"));
});

test("mistaken options are refused by name", async (t) => {
  const page = await blank(t);
  const { errors, point } = await page.evaluate(async (scene) => {
    const { World, ThrongError } = throng;
    const canvas = document.body.appendChild(document.createElement("canvas"));
    canvas.style = "width: 160px; height: 90px; border: 20px solid; padding: 7px";
    const world = await World.create(scene, { canvas });
    const attempts = [
      World.create(scene, canvas),
      World.create(scene, null),
      World.create(scene, { files: null }),
      World.create(scene, { set: new Proxy({ seed: 2 }, {}) }),
      World.create(scene, { signal: new AbortController() }),
      World.create(scene, { signal: AbortSignal.abort() }),
      World.load("http://"),
      World.load("no scène.toml"),
      world.pointAt([3, 4]),
      world.step("3"),
    ];
    const results = await Promise.allSettled(attempts);
    const { left, top } = canvas.getBoundingClientRect();
    return {
      errors: results.map(({ reason }) => reason instanceof ThrongError && reason.message),
      point: await world.pointAt({ clientX: left + 27 + 40, clientY: top + 27 }),
    };
  }, SMALL_SCENE);
  const causes = [
    "`options`",
    "`options`",
    "`files`",
    "proxy",
    "`signal`",
    "disposed",
    "http://",
    "no scène.toml",
    "`clientX`",
    "a string",
  ];
  causes.forEach((cause, index) => assert.ok(String(errors[index]).includes(cause), `${cause}: ${errors[index]}`));
  assert.deepEqual(point.map(Math.round), [80, 0]);
});

test("queries agree with the command's dump", async (t) => {
  const scene = `${SMALL_SCENE}\n[terrain]\ncells = [8, 4]\nshapes = [{ material = "wall", rect = [0, 135, 320, 45] }]\n`;
  const folder = folderWith(t, { "a.toml": scene });
  native(folder, "run a.toml --ticks 9 --dump state");
  const table = (name) =>
    readFileSync(join(folder, "state", name), "utf8")
      .trim()
      .split("\n")
      .map((line) => line.split(",").map(Number));
  const birds = table("flock.birds.csv").slice(1);
  const page = await blank(t);
  const found = await page.evaluate(
    async ([scene, [, x, y]]) => {
      const world = await throng.World.create(scene, { device: "gpu" });
      world.step(9);
      return {
        agents: [...(await world.agents("birds"))],
        terrain: [...(await world.terrain()).cells],
        nearest: (await world.nearest("birds", [x, y])).id,
        inLeftHalf: (await world.agentsIn("birds", [0, 0], [160, 180])).length,
        count: (await world.stats()).agents,
      };
    },
    [scene, birds[17]],
  );
  const inLeftHalf = birds.filter(([, x]) => x < 160).length;
  const agents = birds.flatMap((row) => row.slice(1));
  assert.deepEqual(found, { agents, terrain: table("terrain.csv").flat(), nearest: 17, inLeftHalf, count: 400 });
});

test("agents can stay in a GPUBuffer", async (t) => {
  const page = await blank(t);
  const [inBuffer, agents] = await page.evaluate(async (scene) => {
    const world = await throng.World.create(scene, { device: "gpu", worker: false });
    await world.step(4);
    const [device, buffer] = [await world.gpuDevice(), await world.agentBuffer("birds")];
    const copy = device.createBuffer({ size: buffer.size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, copy);
    device.queue.submit([encoder.finish()]);
    await copy.mapAsync(GPUMapMode.READ);
    return [[...new Float32Array(copy.getMappedRange())], [...(await world.agents("birds"))]];
  }, SMALL_SCENE);
  assert.equal(inBuffer.length, 1600);
  assert.ok(inBuffer.every((number, index) => Math.abs(number - agents[index]) < 1e-3));
});

test("drawing on a canvas reads no picture back", async (t) => {
  const page = await blank(t);
  const largestRead = await page.evaluate(async (scene) => {
    const canvas = document.body.appendChild(document.createElement("canvas"));
    const world = await throng.World.create(scene, { device: "gpu", worker: false, canvas });
    let largest = 0;
    const { mapAsync } = GPUBuffer.prototype;
    GPUBuffer.prototype.mapAsync = function (...parameters) {
      largest = Math.max(largest, this.size);
      return mapAsync.apply(this, parameters);
    };
    await world.step(3);
    const whileDrawing = largest;
    await world.frame(300, 150);
    return [whileDrawing, largest];
  }, SMALL_SCENE);
  assert.ok(largestRead[0] < 2000 && largestRead[1] >= 300 * 150 * 3, String(largestRead));
});

test("a world goes on from a lost device, with the same bits", async (t) => {
  const page = await blank(t);
  const { digest, take, recoveries } = await page.evaluate(async (scene) => {
    const canvas = document.body.appendChild(document.createElement("canvas"));
    const world = await throng.World.create(scene, { device: "gpu", worker: false, canvas });
    let recoveries = 0;
    world.addEventListener("recovered", () => recoveries++);
    for (const cohesion of [3, 0.1]) {
      await world.step(6);
      await world.set("flock.birds.cohesion", cohesion);
      await world.step(4);
      (await world.gpuDevice()).destroy();
    }
    await world.step(10);
    return { digest: await world.digest(), take: await world.take(), recoveries };
  }, SMALL_SCENE);
  const expectedTake =
    'take = 1\n{ tick = 6, set = { "flock.birds.cohesion" = 3 } }\n{ tick = 16, set = { "flock.birds.cohesion" = 0.1 } }\n';
  const folder = folderWith(t, { "a.toml": SMALL_SCENE, "expected.take": expectedTake, "made.take": take });
  assert.equal(recoveries, 2);
  assert.equal(digest, nativeDigest(folder, "a.toml --take expected.take --ticks 30"));
  assert.equal(digest, nativeDigest(folder, "a.toml --take made.take"));
  assertNotBlank(await onScreen(t, page.locator("canvas")));
});

test("a long run goes on from its last checkpoint, with its trails, after a loss or a stray error", async (t) => {
  const scene = SMALL_SCENE.replace("[world]", "[world]\ntick_rate = 1").replace("trail = 0.05", "trail = 50");
  const page = await blank(t);
  const found = await page.evaluate(async (scene) => {
    const world = await throng.World.create(scene, { device: "gpu", worker: false });
    await world.frame(160, 90);
    await world.step(61);
    const checkpoint = await world.checkpoint({ trails: true });
    await world.set("flock.birds.cohesion", 9);
    const device = await world.gpuDevice();
    device.destroy();
    await device.lost;
    await world.restore(checkpoint);
    await world.step(61);
    const second = await world.gpuDevice();
    second.createBuffer({ size: 4, usage: 0 });
    await second.queue.onSubmittedWorkDone();
    await world.step(3);
    return [await world.digest(), await sha256(await world.frame(160, 90))];
  }, scene);
  const folder = folderWith(t, { "a.toml": scene });
  const frame = nativeFrame(folder, "a.toml", { tick: 125, tickRate: 1, size: [160, 90] });
  assert.deepEqual(found, [nativeDigest(folder, "a.toml --ticks 125"), sha256(frame)]);
});

test("the page runs while a world steps", async (t) => {
  const page = await blank(t);
  const outcome = await page.evaluate(async (scene) => {
    const world = await throng.World.create(scene, { device: "cpu" });
    const hours = world.step(1e9).catch((error) => error.message);
    for (let frame = 0; frame < 10; frame++) {
      await new Promise(requestAnimationFrame);
    }
    world.dispose();
    return hours;
  }, SMALL_SCENE);
  assert.equal(outcome, "the world has been disposed of");
});

test("playing keeps the tick rate on any monitor, and does not catch up on a hidden tab", async (t) => {
  const page = await blank(t);
  const ticks = await page.evaluate(async (scene) => {
    const ticks = [];
    for (const hertz of [30, 60, 144]) {
      const world = await throng.World.create(scene, { device: "cpu" });
      let now = 0;
      let waiting = [];
      performance.now = () => now;
      globalThis.requestAnimationFrame = (callback) => waiting.push(callback);
      const showFrame = async () => {
        const callbacks = waiting;
        waiting = [];
        callbacks.forEach((callback) => callback(now));
        await new Promise((resolve) => setTimeout(resolve));
        await world.count("birds");
      };
      world.play();
      for (let frame = 0; frame <= hertz; frame++) {
        now = (1000 * frame) / hertz;
        await showFrame();
      }
      const afterSecond = world.tick;
      // A hidden tab gets no frames.
      now += 3_600_000;
      await showFrame();
      ticks.push([afterSecond, world.tick - afterSecond]);
    }
    return ticks;
  }, SMALL_SCENE);
  assert.deepEqual(ticks, Array(3).fill([60, 4]));
});

test("a plain flock downloads under 1.5 MB, and no decoders", async (t) => {
  const page = await blank(t);
  await page.evaluate((scene) => throng.World.create(scene).then((world) => world.frame(8, 8)), SMALL_SCENE);
  const loaded = await page.evaluate(() =>
    performance.getEntriesByType("resource").map(({ name }) => new URL(name).pathname),
  );
  const paths = [...new Set([...loaded, "/pkg/worker.js"])].filter((path) => path.startsWith("/pkg/"));
  assert.ok(paths.includes("/pkg/plain.wasm") && !paths.includes("/pkg/full.wasm"));
  const bytes = paths.reduce((sum, path) => sum + gzipSync(readFileSync(join(SITE, path))).length, 0);
  t.diagnostic(`${bytes} bytes with gzip`);
  assert.ok(bytes <= 1.5e6, `${bytes} bytes`);
});

test("<throng-scene> plays a file, follows a finger, and shows a mistake as text", async (t) => {
  const page = await blank(t, { hasTouch: true });
  const scene = SMALL_SCENE.replace("size = 3", 'seek = 2\ntarget = "pointer"');
  await page.route("**/mine.toml", (route) => route.fulfill({ body: scene }));
  await page.route("**/bad.toml", (route) => route.fulfill({ body: '"<b>bold</b>" = 1' }));
  await page.evaluate(
    () => (document.body.innerHTML = '<throng-scene src="mine.toml" seed="9" style="width: 640px"></throng-scene>'),
  );
  const element = page.locator("throng-scene");
  await page.waitForFunction(() => document.querySelector("throng-scene").world?.tick > 5);
  assertNotBlank(await onScreen(t, element));
  await element.tap({ position: { x: 480, y: 90 } });
  const [seed, pointer] = await element.evaluate(async ({ world }) => {
    for (let turn = 0; turn < 2; turn++) {
      await new Promise((resolve) => world.addEventListener("frame", resolve, { once: true }));
    }
    return [await world.get("seed"), await world.get("world.pointer")];
  });
  assert.deepEqual([seed, pointer.map(Math.round)], [9, [240, 45]]);
  await element.evaluate((element) => element.setAttribute("src", "bad.toml"));
  assert.match(await page.getByRole("alert").textContent(), /bad\.toml:1.*<b>bold<\/b>/);
});

for (const library of ["p5", "three"]) {
  test(`the example with ${library} draws a flock`, async (t) => {
    const page = await open(t, `examples/${library}.html`, { viewport: { width: 400, height: 300 } });
    await page.locator("canvas").waitFor();
    const pictures = new Set();
    for (let attempt = 0; attempt < 100 && pictures.size < 3; attempt++) {
      await page.waitForTimeout(200);
      pictures.add(sha256(await onScreen(t, page)));
    }
    assert.equal(pictures.size, 3);
    const pixels = new Uint32Array(new Uint8Array(await onScreen(t, page)).buffer);
    const areas = new Map();
    pixels.forEach((colour) => areas.set(colour, (areas.get(colour) ?? 0) + 1));
    assert.ok(Math.max(...areas.values()) < 0.98 * pixels.length, "the background is all that shows");
  });
}

const LIVE_SCENE = `
world.size = [160, 90]
audio.live = true
mask.camera = { live = true, threshold = 0.5, resolution = 160 }
flock.dust = { count = 300, form = "camera", gather = 1, size = { audio = "bass", range = [1, 5] } }
`;

for (const device of ["cpu", "gpu"]) {
  test(`a canvas, a video and live sound reach a world on the ${device}, and replay natively`, async (t) => {
    const page = await blank(t);
    const found = await page.evaluate(
      async ([scene, device]) => {
        const world = await throng.World.create(scene, { device });
        const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 180 });
        const context = canvas.getContext("2d");
        const light = (x) => {
          context.clearRect(0, 0, 320, 180);
          context.fillStyle = "white";
          context.fillRect(x, 20, 60, 60);
        };
        const span = async () => {
          await world.step(2);
          const across = (await world.agents("dust")).filter((_, index) => index % 4 === 0);
          return [Math.min(...across), Math.max(...across)].map((x) => Math.round(x / 10) * 10);
        };
        light(20);
        await world.show("camera", canvas);
        const video = Object.assign(document.createElement("video"), { muted: true });
        await world.show("camera", video);
        const onCanvas = await span();

        video.srcObject = canvas.captureStream();
        const playing = video.play();
        light(200);
        const painting = setInterval(light, 20, 200);
        await playing;
        await new Promise((resolve) => video.requestVideoFrameCallback(() => video.requestVideoFrameCallback(resolve)));
        clearInterval(painting);
        await world.show("camera", video);
        await world.hear(
          Float32Array.from({ length: 8000 }, (_, at) => Math.sin(at / 100) / 2),
          48000,
        );
        const onVideo = await span();
        const found = { onCanvas, onVideo, size: await world.get("flock.dust.size") };
        Object.assign(found, { take: await world.take(), digest: await world.digest() });
        await world.stopRecording();
        const refusals = [world.take(), world.show("camera", "a.png")].map((call) =>
          call.catch((error) => error.message),
        );
        return { ...found, refusals: await Promise.all(refusals) };
      },
      [LIVE_SCENE, device],
    );
    assert.deepEqual(
      [found.onCanvas, found.onVideo],
      [
        [10, 40],
        [100, 130],
      ],
    );
    assert.ok(found.size > 4.5);
    assert.match(found.refusals.join(), /stopped recording.*must be a canvas/);
    const folder = folderWith(t, { "a.toml": LIVE_SCENE, "a.take": found.take });
    assert.equal(nativeDigest(folder, "a.toml --take a.take"), found.digest);
  });
}

test("a page gives up a take whose live pictures outgrow it, and goes on", async (t) => {
  const page = await blank(t);
  const found = await page.evaluate(async () => {
    const scene = "world.size = [99, 99]\nmask.camera = { live = true, resolution = 1024 }\nflock.dust.count = 9";
    const world = await throng.World.create(scene, { device: "cpu" });
    const noise = new ImageData(1024, 1024);
    for (let at = 0; at < noise.data.length; at += 65536) {
      crypto.getRandomValues(noise.data.subarray(at, at + 65536));
    }
    const canvas = Object.assign(document.createElement("canvas"), { width: 1024, height: 1024 });
    canvas.getContext("2d").putImageData(noise, 0, 0);
    await world.show("camera", canvas);
    const first = (await world.take()).length;
    for (let bytes = first; bytes < 140e6; bytes += first) {
      await world.show("camera", canvas);
    }
    await world.step(1);
    return { first, refusal: await world.take().catch((error) => error.message) };
  });
  assert.ok(found.first > 4e6);
  assert.match(found.refusal, /limit of 128 MiB/);
});
