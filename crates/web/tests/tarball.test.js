// The packed tarball, installed in an empty project outside the checkout.

import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { build } from "vite";

import { PACKAGE, SMALL_SCENE, folderWith, galleryFile, nativeDigest, run, serve, setUp } from "./support.js";

const { newPage } = await setUp({ hasWebGpu: false });
const MASKED_SCENE = `${SMALL_SCENE.replace("size = 3", 'spawn = { mask = "logo" }')}\n[mask.logo]\nfile = "my logo#1.svg"\n`;
const project = folderWith(
  { after },
  {
    "package.json": '{ "type": "module" }',
    "plain.toml": SMALL_SCENE,
    "masked.toml": MASKED_SCENE,
    "my logo#1.svg": galleryFile("ident.svg"),
  },
);
run(PACKAGE, "npm", ["pack", "--pack-destination", project]);
const { version } = JSON.parse(readFileSync(join(PACKAGE, "package.json")));
run(project, "npm", ["install", "--offline", "--no-audit", "--no-fund", `./throng-${version}.tgz`]);

function pageThatImports(specifier, scene) {
  return `<!doctype html><body><script type="module">
    import { World } from "${specifier}";
    const world = await World.load("${scene}");
    await world.step(12);
    document.title = world.facts.device + " " + (await world.digest());
  </script>`;
}

async function assertRuns(t, folder, scene) {
  const server = await serve(folder);
  t.after(server.close);
  const page = await newPage(t);
  await page.goto(server.address);
  await page.waitForFunction(() => document.title);
  assert.equal(await page.title(), `cpu ${nativeDigest(project, `${scene} --ticks 12`)}`);
}

test("it runs from a plain script on another origin, with no WebGPU", async (t) => {
  const network = await serve(join(project, "node_modules/throng"));
  t.after(network.close);
  const index = pageThatImports(`${network.address}pkg/throng.js`, "plain.toml");
  await assertRuns(t, folderWith(t, { "index.html": index, "plain.toml": SMALL_SCENE }), "plain.toml");
});

test("it runs through a bundler, with its decoders", async (t) => {
  writeFileSync(
    join(project, "index.html"),
    pageThatImports("throng", "masked.toml").replace(
      'World.load("masked.toml")',
      'World.load("masked.toml", { files: { "my logo#1.svg": await (await fetch("logo.svg")).blob() } })',
    ),
  );
  await build({ configFile: false, root: project, logLevel: "error" });
  cpSync(join(project, "masked.toml"), join(project, "dist/masked.toml"));
  cpSync(join(project, "my logo#1.svg"), join(project, "dist/logo.svg"));
  await assertRuns(t, join(project, "dist"), "masked.toml");
});

test("its types check a program, and a server can import it", () => {
  const program = `import { World } from "throng";
    const world = await World.create("", { device: "cpu" });
    export const digest: string = await world.digest();
    // @ts-expect-error There is no such device.
    await World.create("", { device: "tpu" });`;
  writeFileSync(join(project, "program.ts"), program);
  const compiler = join(PACKAGE, "node_modules/typescript/bin/tsc");
  run(project, "node", [compiler, "--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "program.ts"]);
  const { stdout } = run(project, "node", ["-e", 'import("throng").then(({ World }) => console.log(typeof World))']);
  assert.equal(stdout.toString(), "function\n");
});

test("`throng pack` writes one file that plays, with the seed in its address", async (t) => {
  const folder = folderWith(t);
  run(project, "npx", ["--offline", "throng", "pack", "masked.toml", "-o", join(folder, "piece.html")]);
  const page = await newPage(t, { offline: true });
  await page.goto(`${pathToFileURL(join(folder, "piece.html"))}?seed=18446744073709551615&paused`);
  await page.waitForFunction(() => document.querySelector("throng-scene")?.world);
  const digest = await page.locator("throng-scene").evaluate(({ world }) => world.step(12).then(() => world.digest()));
  assert.equal(digest, nativeDigest(project, "masked.toml --ticks 12 --seed 18446744073709551615"));
});

test("`throng pack` names a mistake, and writes over no input", () => {
  const refusal = (...words) => run(project, "npx", ["--offline", "throng", "pack", ...words], 2).stderr.toString();
  writeFileSync(join(project, "bad.toml"), SMALL_SCENE.replace("cohesion", "cohesoin"));
  assert.match(refusal("bad.toml", "-o", "bad.html"), /bad\.toml:11.*cohesoin/);
  assert.match(refusal("masked.toml", "-o", "plain.toml"), /end it with \.html/);
  run(project, "ln", ["plain.toml", "linked.html"]);
  assert.match(refusal("plain.toml", "-o", "linked.html"), /a file that the scene needs/);
  assert.equal(readFileSync(join(project, "plain.toml"), "utf8"), SMALL_SCENE);
});
