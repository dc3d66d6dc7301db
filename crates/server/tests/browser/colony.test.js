// The colony game in a Chromium that has no WebGPU.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertNotBlank, decoded, native, run } from "../../../web/tests/support.js";
import { SERVER, Server, eventually, visitors } from "./support.js";

const visit = await visitors({ hasWebGpu: false });

// With few ants and no food of its own, what is dropped far from the nests stays for a while.
const MEADOW = `world = { size = [2048, 2048], tick_rate = 10 }
[ants.a]
count = 12
nests = [[30, 30]]
capacity = 3
cells = [2048, 2048]
piles = 0`;

/** Returns how many pixels round a point of the canvas are the green of food. */
function greenNear(page, [x, y]) {
  const count = ([x, y]) => {
    const { data } = document
      .querySelector("#world")
      .getContext("2d")
      .getImageData(x - 25, y - 25, 50, 50);
    return data.filter(
      (green, at) => at % 4 === 1 && green > 120 && green > data[at - 1] + 40 && green > data[at + 1] + 40,
    ).length;
  };
  return page.evaluate(count, [x, y]);
}

/** Waits for the camera to be over a cell. */
function arrivesAt(page, [x, y]) {
  return page.locator("#place", { hasText: new RegExp(`^${x}, ${y}$`) }).waitFor({ state: "attached" });
}

async function joined(test, server, query = "", options = {}) {
  const page = await visit(test, server.address + query, options);
  await page.locator("#player").waitFor();
  return page;
}

test("two pages see each other's food, and the history is a film of it", async (test) => {
  const server = await Server.start(test, `${MEADOW}\n[camera]\nposition = [200, 1800]\nzoom = 16`);
  const first = await joined(test, server, "?at=200,1800");
  const second = await joined(test, server, "?at=200,1800");
  assert.equal((await server.health()).players, 2);
  for (const [dropper, watcher, pixel] of [
    [first, second, [300, 300]],
    [second, first, [550, 400]],
  ]) {
    assert.equal(await greenNear(watcher, pixel), 0);
    await dropper.mouse.click(...pixel);
    await eventually(async () => (await greenNear(watcher, pixel)) > 60);
  }

  await server.kill("SIGTERM");
  const note = run(server.folder, SERVER, ["--data", "data", "--export", "world.take"]).stdout.toString();
  const [fromStart, fromCheckpoint] = note.match(/render SCENE .*/g).map((line) => line.replace("SCENE", "scene.toml"));
  const [, tick] = /--range (\d+)/.exec(fromCheckpoint);
  const picture = "--size 256x256";
  native(
    server.folder,
    `${fromStart.replace("film.mp4", "a/%05d.png")} --fps 10 --range ${tick}..${+tick + 1} ${picture}`,
  );
  native(server.folder, `${fromCheckpoint.replace("film.mp4", "b/%05d.png")} ${picture}`);
  for (const folder of ["a", "b"]) {
    const frame = decoded(server.folder, `${folder}/${tick.padStart(5, "0")}.png`);
    assertNotBlank(frame);
    // The first drop was 21 cells to the left of where the pages looked, and a cell is 2 pixels.
    const greenAt = (x) => frame[4 * (128 * 256 + x) + 1];
    assert.ok(greenAt(128 - 42) > greenAt(128) + 20, `${greenAt(128 - 42)} and ${greenAt(128)}`);
  }
});

test("a name stays text, and a reload or a crash gives the player the same nest", async (test) => {
  const server = await Server.start(test, MEADOW);
  let home;
  const noteHome = ({ payload }) => (home = /"joined"/.test(payload) ? (home ?? JSON.parse(payload).cell) : home);
  const prepare = (page) => page.on("websocket", (socket) => socket.on("framereceived", noteHome));
  const page = await joined(test, server, "", { prepare });
  const watcher = await visit(test, `${server.address}?watch`);
  const name = "<img src=x> & <b>me";
  await page.fill("#name", name);
  await page.press("#name", "Enter");
  await eventually(async () => (await watcher.textContent("#leaders")).includes(name));
  assert.equal(await watcher.locator("#leaders img, #leaders b").count(), 0);
  await watcher.click("#leaders button");
  await arrivesAt(watcher, home);

  await page.reload();
  await page.locator("#player").waitFor();
  await arrivesAt(page, home);
  await server.kill();
  await page.getByText("Connecting again").waitFor();
  await server.resume();
  await page.locator("#status").waitFor({ state: "hidden" });
  await eventually(async () => (await server.health()).players === 1);
  assert.equal(await page.inputValue("#name"), name);
  await eventually(async () => {
    await page.mouse.click(700, 250);
    return (await greenNear(page, [700, 250])) > 60;
  });
  assert.match(await (await fetch(`${server.address}metrics`)).text(), /^throng_nests 2$/m);
});

test("the mouse, the keys and the minimap move the camera, and far out there is an overview", async (test) => {
  const server = await Server.start(test, MEADOW);
  const page = await joined(test, server, "?at=1000,1000");
  // A cell is 7 pixels.
  await page.mouse.move(450, 300);
  await page.mouse.down();
  await page.mouse.move(310, 370, { steps: 4 });
  await page.mouse.up();
  await arrivesAt(page, [1020, 990]);
  assert.equal(await greenNear(page, [310, 370]), 0);
  await page.keyboard.press("ArrowRight");
  await arrivesAt(page, [1031, 990]);

  await page.mouse.wheel(0, 1400);
  await page.getByText("This is the overview").waitFor();
  const watched = async () =>
    /^throng_watched_chunks (\d+)/m.exec(await (await fetch(`${server.address}metrics`)).text())[1];
  await eventually(async () => (await watched()) === "0");
  await page.click("#minimap", { position: { x: 44, y: 132 } });
  await arrivesAt(page, [512, 1536]);
  await page.mouse.click(450, 300);
  await page.getByText("Tap to drop food").waitFor();
  await eventually(async () => (await watched()) > 10);
});

test("fingers pan, pinch and drop food", async (test) => {
  const server = await Server.start(test, MEADOW);
  const page = await joined(test, server, "?at=200,1800", { hasTouch: true, viewport: { width: 400, height: 700 } });
  const devtools = await page.context().newCDPSession(page);
  const gesture = async (...steps) => {
    for (const [index, xs] of [...steps, []].entries()) {
      const type = index === 0 ? "touchStart" : xs.length ? "touchMove" : "touchEnd";
      await devtools.send("Input.dispatchTouchEvent", { type, touchPoints: xs.map((x, id) => ({ x, y: 350, id })) });
    }
  };
  await gesture([270], [240], [200]);
  await arrivesAt(page, [210, 1800]);
  // Twice as near, so that the same drag goes half as far.
  await gesture([150, 250], [125, 275], [100, 300]);
  await gesture([270], [240], [200]);
  await arrivesAt(page, [215, 1800]);
  assert.equal(await greenNear(page, [200, 350]), 0);
  await page.touchscreen.tap(200, 350);
  await eventually(async () => (await greenNear(page, [200, 350])) > 60);
});

test("ants glide between ticks", async (test) => {
  const server = await Server.start(test, MEADOW.replace("tick_rate = 10", "tick_rate = 1"));
  const page = await visit(test, `${server.address}?watch&at=30,30`, { viewport: { width: 200, height: 200 } });
  const picture = () => page.evaluate(() => document.querySelector("#world").toDataURL());
  await eventually(async () => (await server.health()).tick > 5);
  const pictures = new Set();
  const start = (await server.health()).tick;
  while ((await server.health()).tick < start + 3) {
    pictures.add(await picture());
  }
  // Nothing else moves for a watcher, and three ticks alone would give four.
  assert.ok(pictures.size > 6, `${pictures.size}`);
});

test("a visitor to a full world watches, and gets a nest when one is free", async (test) => {
  const server = await Server.start(test, MEADOW.replace("capacity = 3", "capacity = 1"), ["--grace", "0"]);
  const first = await joined(test, server);
  const second = await visit(test, server.address);
  await second.getByText("Every nest is taken").waitFor();
  await first.close();
  await second.locator("#player").waitFor();
});

test("a page whose socket is refused says what may be wrong", async (test) => {
  const server = await Server.start(test, MEADOW);
  const prepare = (page) => page.routeWebSocket(/socket/, (route) => route.close({ code: 1006 }));
  const page = await visit(test, server.address, { prepare });
  await page.getByText("--origin").waitFor();
});
