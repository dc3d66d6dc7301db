// What the build of the playground shares with that of the server's pages.

import { cp } from "node:fs/promises";

import { build } from "esbuild";

/**
 * Bundles and minifies, as a module unless `options` say otherwise.
 * @param {import("esbuild").BuildOptions} options
 */
export async function bundle(options) {
  await build({ bundle: true, minify: true, format: "esm", target: "es2022", logLevel: "warning", ...options });
}

/**
 * Leaves the package out of a bundle, which loads it from the folder `pkg` beside it.
 * @type {import("esbuild").Plugin}
 */
export const packageBeside = {
  name: "package-beside",
  setup: (build) => build.onResolve({ filter: /^throng$/ }, () => ({ path: "./pkg/throng.js", external: true })),
};

/**
 * Copies the files of the built package that a page loads.
 * @param {string} folder
 */
export async function copyPackage(folder) {
  const isLoaded = (/** @type {string} */ path) => !/(\.d\.ts|cli\.js|piece\.js)$/.test(path);
  await cp(new URL("pkg", import.meta.url), folder, { recursive: true, filter: isLoaded });
}
