// The playground, as a visitor uses it.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { unzipSync, zipSync } from "fflate";

import {
  SMALL_SCENE,
  assertNotBlank,
  decoded,
  folderWith,
  galleryFile,
  native,
  nativeFrame,
  onScreen,
  run,
  setUp,
  sha256,
} from "./support.js";

const { open } = await setUp();
const PHONE = { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true };
/** The playground starts paused for such a visitor. */
const STILL = { reducedMotion: "reduce" };

function linkTo(files) {
  const entries = Object.entries(files).map(([name, contents]) => [name, Buffer.from(contents)]);
  return `#scene=${Buffer.from(zipSync(Object.fromEntries(entries))).toString("base64url")}`;
}

function button(page, name) {
  return page.getByRole("button", { name, exact: true });
}

async function figure(page, label) {
  return page.locator(`#telemetry div:has(dt:text-is("${label}")) dd`).textContent();
}

async function waitForTicks(page, ticks) {
  const goal = Number(await figure(page, "tick")) + ticks;
  while (Number(await figure(page, "tick")) < goal) {
    await page.waitForTimeout(100);
  }
}

async function openScene(t, scene, options) {
  const page = await open(t, linkTo({ "mine.toml": scene }), options);
  await figure(page, "tick");
  return page;
}

async function type(page, text) {
  await page.locator(".cm-content").press("Control+a");
  await page.keyboard.insertText(text);
}

async function editorText(page) {
  return (await page.locator(".cm-line").allTextContents()).join("\n");
}

/** Presses a button of the open Save dialog, and keeps the file in `folder`. */
async function download(page, name, folder) {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  await file.saveAs(join(folder, file.suggestedFilename()));
  return file.suggestedFilename();
}

async function takeOf(t, page) {
  const folder = folderWith(t);
  await button(page, "Save…").click();
  return readFileSync(join(folder, await download(page, "Take", folder)), "utf8");
}

function addFiles(page, files) {
  const chosen = files.map(([name, contents]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(contents) }));
  return page.locator("#file-input").setInputFiles(chosen);
}

const slow = { timeout: 600_000 };

test("a first visit plays a flock, and the gallery opens another", slow, async (t) => {
  const page = await open(t, "");
  await waitForTicks(page, 3);
  assertNotBlank(await onScreen(t, page.locator("canvas.picture")));
  assert.match(await editorText(page), /\[flock\.birds\]/);
  await button(page, "Gallery").click();
  assert.equal(await page.locator("#examples a").count(), JSON.parse(galleryFile("index.json")).length);
  await page.getByRole("link", { name: /^bridge/ }).click();
  await button(page, "Food").waitFor();
  assert.equal(await button(page, "Attract").count(), 0);
});

test("a mistake is marked in place while the last good version runs, and edits survive a reload", slow, async (t) => {
  const page = await openScene(t, SMALL_SCENE);
  await type(page, `# é😀\n${SMALL_SCENE.replace("cohesion", "cohesoin")}`);
  assert.match(await page.getByRole("alert").textContent(), /mine\.toml:12.*cohesoin.*cohesion/s);
  assert.equal(await page.locator(".cm-lintRange-error").textContent(), "cohesoin");
  await waitForTicks(page, 5);
  const mended = SMALL_SCENE.replace("400", "77");
  await type(page, mended);
  await page.locator("#telemetry dd", { hasText: /^77$/ }).waitFor();
  assert.ok(await page.locator("#mistake").isHidden());
  await page.reload();
  assert.equal(await figure(page, "agents"), "77");
  assert.equal(await editorText(page), mended);
});

test("two tabs that edit one piece both keep their work", slow, async (t) => {
  const first = await openScene(t, SMALL_SCENE, STILL);
  await type(first, `# start\n${SMALL_SCENE}`);
  await first.waitForURL(/#piece=/);
  const second = await first.context().newPage();
  await second.goto(first.url());
  await figure(second, "tick");
  await type(first, `# first\n${SMALL_SCENE}`);
  await type(second, `# second\n${SMALL_SCENE}`);
  await second.waitForURL((address) => address.href !== first.url());
  for (const [page, start] of [
    [first, /^# first/],
    [second, /^# second/],
  ]) {
    await page.reload();
    await figure(page, "tick");
    assert.match(await editorText(page), start);
  }
});

test("a mistake in a rule is marked in its own file", slow, async (t) => {
  const rule = "fn steer(me: Agent, sum: vec4f) -> vec2f {\n    return vec2f(0.0, 9.0);\n}\n";
  const page = await open(
    t,
    linkTo({ "mine.toml": SMALL_SCENE.replace("size = 3", 'rule = "fall.wgsl"'), "fall.wgsl": rule }),
    STILL,
  );
  assert.equal(await figure(page, "device"), "software GPU");
  await button(page, "fall.wgsl").click();
  await type(page, rule.replace("9.0", "nine"));
  assert.match(await page.getByRole("alert").textContent(), /fall\.wgsl:2/);
  assert.equal(await page.locator(".cm-lintRange-error").textContent(), "nine");
});

test("controls change the run and the text, and a link carries that to another browser", slow, async (t) => {
  const page = await openScene(t, SMALL_SCENE, STILL);
  await button(page, "Controls").click();
  const enter = async (path, text) => {
    await page.getByLabel(`${path} as a number`).fill(text);
    await page.keyboard.press("Enter");
  };
  await enter("flock.birds.cohesion", "2.25");
  await page.getByLabel("Find any key").fill("camera.zoom");
  await enter("camera.zoom", "2");
  await page.getByLabel("Find any key").fill("birds.wander");
  await enter("flock.birds.wander", "1");
  assert.match(await takeOf(t, page), /"flock.birds.cohesion" = 2.25/);
  await page.keyboard.press("Escape");
  await button(page, "Share").click();
  const friend = await open(t, await page.getByLabel("The link").inputValue(), STILL);
  await figure(friend, "tick");
  const expected = `${SMALL_SCENE.replace("0.8", "2.25").replace("size = 3", "size = 3\nwander = 1")}\n[camera]\nzoom = 2\n`;
  assert.equal(await editorText(friend), expected);
});

test("a list is typed as TOML, and a refused value is marked until it is mended", slow, async (t) => {
  const page = await openScene(t, `${SMALL_SCENE}\n[mask.word]\ntext = "A"\n`, STILL);
  await button(page, "Controls").click();
  const enter = async (path, text) => {
    await page.getByLabel("Find any key").fill(path);
    await page.locator(`[id="${path}:0"]`).fill(text);
    await page.keyboard.press("Enter");
  };
  await enter("flock.birds.form", "zzz");
  assert.match(await page.getByRole("alert").textContent(), /mine\.toml:\d+.*zzz/s);
  await enter("flock.birds.form", "word");
  await page.locator("#mistake").waitFor({ state: "hidden" });
  await enter("world.size", "[180,320]");
  await button(page, "mine.toml").click();
  assert.match(await editorText(page), /^size = \[180, 320\]$/m);
});

test("text from a link stays text, and a bad or oversized link is refused", slow, async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  const page = await open(t, linkTo({ [`${markup}.toml`]: `"${markup}" = 1`, [`${markup}.wgsl`]: "" }), STILL);
  assert.ok((await page.getByRole("alert").textContent()).includes(markup));
  assert.equal(await page.locator("#name").textContent(), markup);
  assert.equal(await page.locator('img[src="x"]').count(), 0);
  const refusals = [
    [linkTo({ "a.toml": " ".repeat(2 << 20) }), /refused/],
    [linkTo({ "a.toml": SMALL_SCENE }).slice(0, -40), /damaged/],
    [linkTo({ "a.toml": randomBytes(70_000) }), /refused/],
  ];
  for (const [hash, words] of refusals) {
    await page.evaluate((hash) => (location.hash = hash), hash);
    await page.locator("#notices", { hasText: words }).waitFor();
  }
});

test("a finger paints on a phone, and nothing overflows its screen", slow, async (t) => {
  const scene = `${SMALL_SCENE}\n[terrain]\ncells = [80, 45]\n`;
  const page = await openScene(t, scene, { ...PHONE, ...STILL });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
  await button(page, "Wall").tap();
  const { x, y, width, height } = await page.locator("#stage").boundingBox();
  const screen = await page.context().newCDPSession(page);
  const touch = (type, shares) =>
    screen.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: shares.map((share) => ({ x: x + share * width, y: y + height / 2 })),
    });
  await touch("touchStart", [0.25]);
  for (const share of [0.4, 0.6, 0.75]) {
    await touch("touchMove", [share]);
  }
  await touch("touchEnd", []);
  await button(page, "Step").tap();
  const folder = folderWith(t, { "mine.toml": scene, "mine.take": await takeOf(t, page) });
  native(folder, "run mine.toml --take mine.take --dump state");
  const rows = readFileSync(join(folder, "state/terrain.csv"), "utf8")
    .split("\n")
    .map((row) => row.replaceAll(",", ""));
  assert.match(rows[22], /^0{15,19}1{42,50}0{15,19}$/);
  assert.match(rows[10], /^0+$/);
});

test("the keyboard steps, reseeds and holds a tool", slow, async (t) => {
  const page = await openScene(t, SMALL_SCENE, STILL);
  await page.locator("#stage").focus();
  const picture = await page.locator("canvas.picture").elementHandle();
  await page.keyboard.press("r");
  await picture.waitForElementState("hidden");
  assert.doesNotMatch(await editorText(page), /seed = 3$/m);
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await page.keyboard.press(".");
  await page.locator("#telemetry dd", { hasText: /^1$/ }).waitFor();
  assert.match(await takeOf(t, page), /"flock.birds.seek" = 6.*\n.*"flock.birds.seek" = 0/);
});

test("Space plays after a button has been clicked", slow, async (t) => {
  const page = await openScene(t, SMALL_SCENE, STILL);
  await button(page, "Reseed").click();
  const reseeded = await editorText(page);
  await page.keyboard.press("Space");
  await button(page, "Pause").waitFor();
  assert.equal(await editorText(page), reseeded);
});

test("the hash overlay and the minimap draw, and the minimap moves the camera", slow, async (t) => {
  const page = await openScene(t, SMALL_SCENE, STILL);
  await button(page, "Hash").click();
  await page.waitForFunction(() => {
    const canvas = document.getElementById("overlay");
    return (
      canvas.width > 300 && canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)
    );
  });
  await button(page, "Map").click();
  const minimap = page.locator("#minimap-picture");
  assertNotBlank(await onScreen(t, minimap));
  const { width, height } = await minimap.boundingBox();
  await minimap.click({ position: { x: width / 4, y: height / 2 } });
  await button(page, "Reset view").waitFor();
  const [, x, y] = /"camera.position" = \[([\d.]+), ([\d.]+)\]/.exec(await takeOf(t, page));
  assert.ok(Math.hypot(x - 80, y - 90) < 4, `${x}, ${y}`);
});

test("in 3D a drag orbits, and the wheel dollies", slow, async (t) => {
  const camera = "camera = { position = [20, 20, -40], look_at = [20, 20, 20] }";
  const page = await openScene(t, `world.size = [40, 40, 40]\n${camera}\nflock.a.count = 300`, STILL);
  const picture = page.locator("canvas.picture");
  assertNotBlank(await onScreen(t, picture));
  await picture.hover();
  await page.mouse.wheel(0, -400);
  await button(page, "Reset view").waitFor();
  await button(page, "Pan").click();
  const { x, y } = await picture.boundingBox();
  await page.mouse.move(x + 100, y + 100);
  await page.mouse.down();
  await page.mouse.move(x + 220, y + 100);
  await page.mouse.up();
  await button(page, "Step").click();
  const take = await takeOf(t, page);
  const positions = [...take.matchAll(/"camera.position" = (\[.*?\])/g)];
  assert.deepEqual(JSON.parse(positions.at(-1)[1]).map(Math.round), [20, 20, -10]);
  assert.match(take, /"camera.orbit" = 30/);
});

test("dropped files are used, as Windows saves them too", slow, async (t) => {
  const page = await openScene(t, SMALL_SCENE, STILL);
  const drop = async (name, text) => {
    const dataTransfer = await page.evaluateHandle(
      ([name, text]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], name));
        return transfer;
      },
      [name, text],
    );
    await page.dispatchEvent(".cm-content", "drop", { dataTransfer });
  };
  await drop(
    "logo.toml",
    '\uFEFF[mask.logo]\r\nfile = "art/logo.svg"\r\n[flock.a]\r\ncount = 55\r\nspawn = { mask = "logo" }\r\n',
  );
  assert.match(await page.getByRole("alert").textContent(), /logo\.toml:2.*logo\.svg/);
  assert.equal(await page.locator(".cm-lintRange-error").textContent(), '"art/logo.svg"');
  await drop("logo.svg", galleryFile("ident.svg").toString());
  await page.locator("#telemetry dd", { hasText: /^55$/ }).waitFor();
});

test("files of one name need their folders, which a zip gives", slow, async (t) => {
  const page = await openScene(t, SMALL_SCENE, STILL);
  const scene = `mask.a.file = "left/logo.svg"\nmask.b.file = """right/logo.svg"""\nflock.a.count = 55\n`;
  const logo = galleryFile("ident.svg");
  await addFiles(page, [
    ["two.toml", scene],
    ["logo.svg", logo],
  ]);
  assert.match(await page.getByRole("alert").textContent(), /left\/logo\.svg or right\/logo\.svg/);
  await addFiles(page, [
    ["logo.svg", logo],
    ["logo.svg", logo],
  ]);
  await page.locator("#notices", { hasText: "Two files are called logo.svg" }).waitFor();
  const piece = { "two.toml": Buffer.from(scene), left: { "logo.svg": logo }, right: { "logo.svg": logo } };
  await addFiles(page, [["two.zip", zipSync({ piece, __MACOSX: { "._two.toml": logo } })]]);
  await page.locator("#telemetry dd", { hasText: /^55$/ }).waitFor();
});

test("a file that replaces an edited one can be undone", slow, async (t) => {
  const page = await open(t, linkTo({ "mine.toml": SMALL_SCENE, "a.wgsl": "// first" }), STILL);
  await button(page, "a.wgsl").click();
  await type(page, "// edited");
  await addFiles(page, [["a.wgsl", "// added"]]);
  await page.locator("#notices", { hasText: "Added a.wgsl" }).waitFor();
  await button(page, "a.wgsl").click();
  assert.equal(await editorText(page), "// added");
  await page.locator(".cm-content").press("Control+z");
  assert.equal(await editorText(page), "// edited");
});

test("a slow device says so, and uses fewer agents only when asked", slow, async (t) => {
  const heavy = SMALL_SCENE.replace("400", "200_000");
  const page = await open(t, linkTo({ "heavy.toml": heavy }));
  await button(page, "Use fewer agents").waitFor();
  assert.equal(await editorText(page), heavy);
  await button(page, "Use fewer agents").click();
  assert.equal(await editorText(page), heavy.replace("200_000", "50_000"));
  await page.locator("#telemetry dd", { hasText: /^50K$/ }).waitFor();
});

test("a piece keeps its files when it is deleted while open, and its zip runs natively", slow, async (t) => {
  const page = await openScene(t, SMALL_SCENE, STILL);
  const scene = 'mask.a.file = "../art/logo.svg"\nflock.a = { count = 55, spawn = { mask = "a" } }\n';
  await addFiles(page, [
    ["up.toml", scene],
    ["logo.svg", galleryFile("ident.svg")],
  ]);
  await page.waitForURL(/#piece=/);
  page.on("dialog", (dialog) => dialog.accept());
  await button(page, "Gallery").click();
  await button(page, "Delete up").click();
  await button(page, "Delete up").waitFor({ state: "detached" });
  await page.keyboard.press("Escape");
  await type(page, scene.replace("55", "66"));
  await page.locator("#telemetry dd", { hasText: /^66$/ }).waitFor();
  await page.reload();
  assert.equal(await figure(page, "agents"), "66");
  await button(page, "Save…").click();
  const downloads = folderWith(t);
  const files = unzipSync(readFileSync(join(downloads, await download(page, "Scene and its files", downloads))));
  assert.deepEqual(Object.keys(files).sort(), ["logo.svg", "up.toml"]);
  native(folderWith(t, files), "run up.toml --ticks 1");
});

test("a saved picture has the native pixels", slow, async (t) => {
  const page = await openScene(t, SMALL_SCENE, STILL);
  const folder = folderWith(t);
  await button(page, "Step").click();
  await button(page, "Save…").click();
  await download(page, "Scene and its files", folder);
  const picture = decoded(folder, await download(page, "Picture (PNG)", folder));
  const size = await page.locator("canvas.picture").evaluate((canvas) => [canvas.clientWidth, canvas.clientHeight]);
  assert.equal(sha256(picture), sha256(nativeFrame(folder, "mine.toml", { tick: 1, size })));
});

for (const format of ["MP4", "WebM"]) {
  test(`each frame of a saved ${format} is the one that the command renders from the take`, slow, async (t) => {
    const scene = `${SMALL_SCENE.replace("size = 3", "size = 5\nmin_speed = 100\nmax_speed = 120")}\n[audio]\nfile = "pulse.wav"\n`;
    const page = await openScene(t, scene, STILL);
    const folder = folderWith(t, { "mine.toml": scene, "pulse.wav": galleryFile("pulse.wav") });
    await button(page, "Step").click();
    await button(page, "Zoom in").click();
    await button(page, "Save…").click();
    await page.getByLabel("Height").fill("180");
    await page.getByLabel("Seconds").fill("0.5");
    await page.getByLabel("Format").selectOption({ label: format });
    const film = await download(page, "Render", folder);
    await download(page, "Take", folder);
    native(folder, "render mine.toml --take mine.take --frames 30 -o f/%05d.png");

    const [found, expected] = [decoded(folder, film, "rgb24"), decoded(folder, "f/%05d.png", "rgb24")];
    assert.equal(found.length, expected.length);
    const frame = (bytes, index) => bytes.subarray(index * 320 * 180 * 3, (index + 1) * 320 * 180 * 3);
    const distance = (a, b) => a.reduce((sum, byte, index) => sum + Math.abs(byte - b[index]), 0) / a.length;
    for (let index = 0; index < 30; index++) {
      const distances = Array.from({ length: 30 }, (_, other) => distance(frame(found, index), frame(expected, other)));
      assert.equal(distances.indexOf(Math.min(...distances)), index);
      assert.ok(distances[index] < 8, `frame ${index} is off by ${distances[index]} levels`);
    }
    const streams = run(folder, "ffprobe", [
      "-v",
      "error",
      "-show_entries",
      "stream=codec_type,r_frame_rate",
      "-of",
      "csv=p=0",
      film,
    ]);
    assert.match(streams.stdout.toString(), /video,60\/1.*audio/s);
  });
}
