// Bundles the pages into `site`. `build-client` must have run, and `scripts/web --build` too.

import { cp, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { bundle, copyPackage, packageBeside } from "../web/bundling.js";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));

await rm("site", { recursive: true, force: true });
await bundle({
  entryPoints: ["pages/colony.ts", "pages/lockstep.ts", "pages/style.css"],
  outdir: "site",
  alias: { "generated:client": "./generated/client.js" },
  plugins: [packageBeside],
});
await cp("generated/client_bg.wasm", "site/client.wasm");
for (const page of ["colony.html", "lockstep.html"]) {
  await cp(`pages/${page}`, `site/${page}`);
}
await copyPackage("site/pkg");

// The server sends these in place of the originals to any browser that takes gzip.
for (const name of await readdir("site", { recursive: true })) {
  if (/\.(js|wasm)$/.test(name)) {
    await writeFile(`site/${name}.gz`, gzipSync(await readFile(`site/${name}`)));
  }
}
