// A browser, a server on loopback, and the native command to compare with.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";
import { preview } from "vite";

export const PACKAGE = fileURLToPath(new URL("..", import.meta.url));
export const SITE = join(PACKAGE, "site");
const ROOT = join(PACKAGE, "../..");
export const COMMAND = process.env.THRONG ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/throng");
const PATIENCE_MILLISECONDS = 120_000;

const OFFLINE = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"];
const WEBGPU = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];
// Without these, WebGPU computes, but cannot draw on a canvas.
const SOFTWARE_CANVAS = ["--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"];

export function launch({ hasWebGpu = true } = {}) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: hasWebGpu ? [...OFFLINE, ...WEBGPU, ...SOFTWARE_CANVAS] : OFFLINE });
}

/** Serves a folder on loopback. */
export async function serve(folder) {
  const options = { configFile: false, root: folder, appType: "mpa", build: { outDir: "." }, logLevel: "silent" };
  const server = await preview({ ...options, preview: { host: "127.0.0.1", port: 0, cors: true } });
  return { address: server.resolvedUrls.local[0], close: () => server.close() };
}

/** Starts a browser and the site for a file of tests. `open` fails its test if the page has an uncaught error. */
export async function setUp(options) {
  const [browser, site] = await Promise.all([launch(options), serve(SITE)]);
  after(() => Promise.all([browser.close(), site.close()]));
  const newPage = async (test, contextOptions = {}) => {
    const context = await browser.newContext({ viewport: { width: 1000, height: 600 }, ...contextOptions });
    context.setDefaultTimeout(PATIENCE_MILLISECONDS);
    const uncaught = [];
    context.on("weberror", (error) => uncaught.push(error.error()));
    test.after(async () => {
      await context.close();
      assert.deepEqual(uncaught, []);
    });
    return context.newPage();
  };
  const open = async (test, path, contextOptions) => {
    const page = await newPage(test, contextOptions);
    await page.goto(new URL(path, site.address).href);
    return page;
  };
  /** Opens an empty page on which the package's exports are `throng`. */
  const blank = async (test, contextOptions) => {
    const page = await newPage(test, contextOptions);
    await page.route("**/blank.html", (route) =>
      route.fulfill({ contentType: "text/html", body: "<!doctype html><body>" }),
    );
    await page.goto(`${site.address}blank.html`);
    await page.evaluate(async () => {
      globalThis.throng = await import("/pkg/throng.js");
      globalThis.sha256 = async (bytes) => new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).toHex();
    });
    return page;
  };
  return { newPage, open, blank, address: site.address };
}

/** Returns a folder with these files, which is deleted after the test. */
export function folderWith(test, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "throng-"));
  test.after(() => rmSync(folder, { recursive: true }));
  for (const [name, contents] of Object.entries(files)) {
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

/** Runs a program that must exit with `status`. */
export function run(folder, program, words, status = 0) {
  const result = spawnSync(program, words, { cwd: folder, maxBuffer: 1 << 30 });
  assert.ifError(result.error);
  assert.equal(result.status, status, `${program} ${words.join(" ")}: ${result.stderr}${status ? "" : result.stdout}`);
  return result;
}

export function native(folder, line, status) {
  return run(folder, COMMAND, [...line.split(" "), "--device", "cpu"], status);
}

export function nativeDigest(folder, line) {
  return JSON.parse(native(folder, `run ${line} --json`).stdout).digest;
}

/** Returns every frame of a picture or a film, as ffmpeg decodes it. */
export function decoded(folder, file, format = "rgba") {
  const words = ["-v", "error", "-i", file, "-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", format, "-"];
  return run(folder, "ffmpeg", words).stdout;
}

/** Returns the RGBA that the command draws at a tick. */
export function nativeFrame(folder, line, { tick, tickRate = 60, size }) {
  const frames = `--fps ${tickRate} --frames ${tick + 1} --range ${tick}..${tick + 1}`;
  native(folder, `render ${line} -o frames/%05d.png --size ${size.join("x")} ${frames}`);
  return decoded(folder, `frames/${String(tick).padStart(5, "0")}.png`);
}

export function sha256(bytes) {
  return createHash("sha256").update(bytes).digest("hex");
}

export function assertNotBlank(rgba) {
  const colours = new Set();
  for (let start = 0; start < rgba.length; start += 4) {
    colours.add(rgba.readUInt32LE(start));
  }
  assert.ok(colours.size > 16, `the picture is blank: it has ${colours.size} colours`);
}

/** Returns the RGBA of what the screen shows of a page or an element. */
export async function onScreen(test, target) {
  const folder = folderWith(test, { "screen.png": await target.screenshot() });
  return decoded(folder, "screen.png");
}

export function galleryFile(name) {
  return readFileSync(join(SITE, "gallery", name));
}

export const SMALL_SCENE = `# A small flock.
seed = 3

[world]
size = [320, 180]

[flock.birds]
count = 400
separation = 1.5
alignment = 1.5
cohesion = 0.8      # stay together
palette = "aurora"
size = 3

[look]
trail = 0.05
`;
