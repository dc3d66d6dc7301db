// Worlds in lockstep, in Chromium, on WebGPU and on the CPU device.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertNotBlank, native, nativeDigest, onScreen, run } from "../../../web/tests/support.js";
import { SERVER, Server, eventually, visitors } from "./support.js";

const visit = await visitors();
const SMALL = { viewport: { width: 480, height: 300 } };

const POND = `world = { size = [320, 200], edges = "bounce", tick_rate = 20, preroll = 1 }
terrain.cells = [80, 50]
mask.ring = { file = "a ring.svg" }
[flock.fish]
count = 300
capacity = 2000
spawn = { mask = "ring" }
alignment = 1
seek = 0.2
target = "pointer"
size = 3`;
const RING = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10"><circle cx="5" cy="5" r="4"/></svg>`;

const startPond = (test) => Server.start(test, POND, [], { "a ring.svg": RING });

/** Returns the tick and the digest that a page shows, once it shows any after `tick`. */
function agreementAfter(page, tick) {
  return eventually(async () => {
    const [, shownTick, digest] = /tick (\d+) · (\w+)/.exec(await page.textContent("#agreement")) ?? [];
    return shownTick > tick && { tick: Number(shownTick), digest };
  });
}

/** Waits until a page shows a digest that the server has also given out over HTTP, from after this moment. */
async function assertInStep(server, page) {
  const { tick } = await server.health();
  const digests = new Map();
  const shown = await eventually(async () => {
    const health = await server.health();
    digests.set(health.digest_tick, health.digest);
    const latest = await agreementAfter(page, 0);
    return latest.tick > tick && digests.has(latest.tick) && latest;
  });
  assert.equal(shown.digest, digests.get(shown.tick));
  return shown;
}

async function draw(page, tool, x) {
  await page.locator("#tools").getByText(tool).click();
  await page.mouse.move(x, 80);
  await page.mouse.down();
  await page.mouse.move(x + 30, 110, { steps: 5 });
  await page.waitForTimeout(200);
  await page.mouse.up();
}

/** Adds each notice that a page will show to `notices`. */
async function collectNotices(page, notices) {
  await page.exposeFunction("onNotice", (text) => notices.push(text));
  await page.addInitScript(() => {
    const report = (changes) =>
      changes.forEach(({ addedNodes }) => addedNodes.forEach((node) => globalThis.onNotice(node.textContent)));
    addEventListener("DOMContentLoaded", () =>
      new MutationObserver(report).observe(document.querySelector("#notice"), { childList: true }),
    );
  });
}

const resyncs = async (server) =>
  Number(/^throng_resyncs_total (\d+)/m.exec(await (await fetch(`${server.address}metrics`)).text())[1]);

test("two pages on unlike devices show the server's digest, as the exported take does", async (test) => {
  const server = await startPond(test);
  const notices = [];
  const prepare = (page) => collectNotices(page, notices);
  const early = await visit(test, `${server.address}?device=cpu`, { ...SMALL, prepare });
  await assertInStep(server, early);
  for (const [index, tool] of ["wall", "sand", "spawn", "attract"].entries()) {
    await draw(early, tool, 60 + 90 * index);
  }
  const late = await visit(test, `${server.address}?device=gpu`, { ...SMALL, prepare });
  await assertInStep(server, late);
  await draw(late, "water", 200);
  await assertInStep(server, early);
  const { tick, digest } = await assertInStep(server, late);
  assertNotBlank(await onScreen(test, late));
  // On a slow machine a page may skip ahead, but neither may ever have needed mending.
  test.diagnostic(`notices: ${notices.join(" ")}`);
  assert.doesNotMatch(notices.join(), /strayed/);

  await server.kill("SIGTERM");
  run(server.folder, SERVER, ["--data", "data", "--export", "pond.take"]);
  const take = run(server.folder, "cat", ["pond.take"]).stdout.toString();
  for (const word of ['"wall"', '"sand"', '"water"', "{ spawn", "world.pointer"]) {
    assert.ok(take.includes(word), word);
  }
  assert.equal(nativeDigest(server.folder, `scene.toml --take pond.take --ticks ${tick}`), digest);
  native(server.folder, "render scene.toml --take pond.take -o pond.mp4 --size 160x100 --fps 2");
});

test("a page that strays is caught and mended, and comes back after a crash", async (test) => {
  const server = await startPond(test);
  let isLosingCommands = false;
  const loseCommands = (route) =>
    route.connectToServer().onMessage((message) => {
      const hasCommands = typeof message === "string" && message.includes('"commands"');
      route.send(hasCommands && isLosingCommands ? JSON.stringify({ ...JSON.parse(message), commands: [] }) : message);
    });
  const notices = [];
  const prepare = (page) => Promise.all([page.routeWebSocket(/socket/, loseCommands), collectNotices(page, notices)]);
  const page = await visit(test, `${server.address}?device=cpu`, { ...SMALL, prepare });
  await assertInStep(server, page);
  await draw(page, "attract", 100);
  await assertInStep(server, page);
  assert.doesNotMatch(notices.join(), /strayed/);

  isLosingCommands = true;
  await draw(page, "wall", 100);
  await eventually(() => /strayed/.test(notices.join()));
  isLosingCommands = false;
  await assertInStep(server, page);
  assert.ok((await resyncs(server)) > 1);

  await server.kill();
  await page.getByText("Connecting again").waitFor();
  await server.resume();
  await page.locator("#status").waitFor({ state: "hidden" });
  await assertInStep(server, page);
});

test("a page whose checkpoint takes longer than it may lag still joins with that one", async (test) => {
  const server = await startPond(test);
  const holdCheckpoint = (route) => {
    let delivered = Promise.resolve();
    route.connectToServer().onMessage((message) => {
      const wait = typeof message === "string" && message.includes('"checkpoint"') ? 12_000 : 0;
      const pause = () => wait && new Promise((resolve) => setTimeout(resolve, wait));
      delivered = delivered.then(pause).then(() => route.send(message));
    });
  };
  const prepare = (page) => page.routeWebSocket(/socket/, holdCheckpoint);
  await assertInStep(server, await visit(test, `${server.address}?device=cpu`, { ...SMALL, prepare }));
  assert.equal(await resyncs(server), 1);
});
