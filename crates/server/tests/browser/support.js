// A server on loopback, and Chromium pages on it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";

import { COMMAND, folderWith, launch } from "../../../web/tests/support.js";

export const SERVER = join(dirname(COMMAND), "throng-server");

export class Server {
  /** Serves `scene` from a new folder, until the test ends. */
  static async start(test, scene, flags = [], files = {}) {
    const server = new Server();
    test.after(() => server.kill());
    Object.assign(server, { folder: folderWith(test, { "scene.toml": scene, ...files }), flags, host: "127.0.0.1:0" });
    await server.resume();
    return server;
  }

  /** Starts the server's process, on the same port if it has had one. */
  async resume() {
    const words = ["scene.toml", "--data", "data", "--device", "cpu", "--listen", this.host, ...this.flags];
    this.child = spawn(SERVER, words, { cwd: this.folder });
    let log = "";
    this.child.stderr.on("data", (text) => (log += text));
    this.exit = once(this.child, "close");
    const [line] = await Promise.race([once(createInterface(this.child.stdout), "line"), this.exit]);
    assert.match(String(line), /^Listening on /, log);
    this.address = `${line.split(" ").at(-1)}/`;
    this.host = new URL(this.address).host;
  }

  async kill(signal = "SIGKILL") {
    this.child?.kill(signal);
    await this.exit;
  }

  async health() {
    return (await fetch(`${this.address}healthz`)).json();
  }
}

/** Starts a browser, and returns a function that opens a page as a new visitor. Any error on it fails the test. */
export async function visitors(options) {
  const browser = await launch(options);
  after(() => browser.close());
  return async (test, address, { prepare, ...contextOptions } = {}) => {
    const context = await browser.newContext({ viewport: { width: 900, height: 600 }, ...contextOptions });
    context.setDefaultTimeout(120_000);
    const errors = [];
    context.on("weberror", (error) => errors.push(error.error()));
    context.on("console", (message) => message.text().includes("Content Security") && errors.push(message.text()));
    test.after(() => context.close().then(() => assert.deepEqual(errors, [])));
    const page = await context.newPage();
    await prepare?.(page);
    await page.goto(address);
    return page;
  };
}

/** Calls `check` until it returns something true, and returns that. */
export async function eventually(check) {
  for (const end = Date.now() + 120_000; Date.now() < end;) {
    const result = await check();
    if (result) {
      return result;
    }
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  assert.fail(`it never came true: ${check}`);
}
