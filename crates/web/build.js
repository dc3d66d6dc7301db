// Bundles the package into `pkg`, and the playground into `site`. `build-engine` must have run.

import { execFileSync } from "node:child_process";
import { chmod, cp, mkdir, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { fileURLToPath, pathToFileURL } from "node:url";

import { bundle, copyPackage, packageBeside } from "./bundling.js";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));

const SCENES = "../../examples/scenes";
const COMMON = { alias: { "generated:plain": "./generated/plain.js", "generated:full": "./generated/full.js" } };

async function buildPackage() {
  await bundle({ ...COMMON, entryPoints: ["js/throng.ts"], outdir: "pkg", splitting: true });
  await bundle({ ...COMMON, entryPoints: ["js/worker.ts"], outdir: "pkg", format: "iife" });
  await bundle({ ...COMMON, entryPoints: ["js/piece.ts"], outdir: "pkg" });
  await bundle({ ...COMMON, entryPoints: ["js/cli.ts"], outdir: "pkg", platform: "node" });
  await chmod("pkg/cli.js", 0o755);
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], {
    stdio: "inherit",
  });
  for (const name of ["plain", "full"]) {
    await cp(`generated/${name}_bg.wasm`, `pkg/${name}.wasm`);
  }
  for (const licence of ["LICENSE-MIT", "LICENSE-APACHE"]) {
    await cp(`../../${licence}`, `pkg/${licence}`);
  }
}

/**
 * Returns the first clause of the comment that a scene starts with. A colon after a short title does not end it.
 * @param {string} scene
 */
function blurbOf(scene) {
  return /^# (.{16,}?)(?:\.\s|[:;]|\n)/.exec(scene)?.[1] ?? "";
}

/** Copies each built-in scene, its files and its thumbnail, and writes their list. */
async function buildGallery() {
  /** @type {import("./js/bindings.js").Bindings & { builtInFile(scene: string, name: string): Uint8Array }} */
  const engine = await import(pathToFileURL("generated/full.js").href);
  await engine.default({ module_or_path: await WebAssembly.compile(await readFile("pkg/full.wasm")) });
  await mkdir("site/gallery");
  const examples = [];
  for (const file of (await readdir(SCENES)).filter((file) => file.endsWith(".toml")).sort()) {
    const name = file.slice(0, -".toml".length);
    const scene = await readFile(`${SCENES}/${file}`);
    const files = new engine.Draft(file, scene).fileNames();
    await writeFile(`site/gallery/${file}`, scene);
    await cp(`playground/thumbnails/${name}.jpg`, `site/gallery/${name}.jpg`);
    for (const needed of files) {
      await writeFile(`site/gallery/${needed}`, engine.builtInFile(name, needed));
    }
    examples.push({ name, about: blurbOf(scene.toString()), files });
  }
  await writeFile("site/gallery/index.json", JSON.stringify(examples));
}

async function buildSite() {
  await copyPackage("site/pkg");
  await buildGallery();
  const entryPoints = ["playground/main.ts", "playground/style.css"];
  await bundle({ ...COMMON, entryPoints, outdir: "site", splitting: true, plugins: [packageBeside] });
  await cp("playground/index.html", "site/index.html");
  await cp("pages", "site/examples", { recursive: true });
  await cp("node_modules/p5/lib/p5.esm.min.js", "site/examples/lib/p5.js");
  await bundle({ ...COMMON, entryPoints: ["three"], outfile: "site/examples/lib/three.js" });
}

await rm("pkg", { recursive: true, force: true });
await rm("site", { recursive: true, force: true });
await buildPackage();
await buildSite();
