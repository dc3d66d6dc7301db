#!/usr/bin/env node
// `throng pack`: writes a scene, its files and the engine as one page.

import { readFile, stat, writeFile } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";

import type { Bindings, Build } from "./bindings.js";
import { type SceneSource, bindingsOf, draftOf, needsOf } from "./builds.js";
import type { Piece } from "./piece.js";

const USAGE = `Usage: throng pack SCENE -o PAGE.html

Writes one page that plays the scene, and needs no other file. Its address may end in ?seed=7.
Films and everything else need the Rust command of the same name.`;

function ownFile(name: string): Promise<Buffer<ArrayBuffer>> {
  return readFile(new URL(name, import.meta.url));
}

async function engine(build: Build): Promise<Bindings> {
  return bindingsOf(build, await WebAssembly.compile(await ownFile(`${build}.wasm`)));
}

function packed(contents: Uint8Array): string {
  return gzipSync(contents, { level: 9 }).toString("base64");
}

function page(piece: Piece, script: string): string {
  const title = piece.name.replace(/\.toml$/, "").replace(/[&<]/g, (character) => `&#${character.charCodeAt(0)};`);
  // With no `<` in it, no name can end the element.
  const json = JSON.stringify(piece).replaceAll("<", "\\u003c");
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>body { margin: 0; background: black } throng-scene { width: 100vw; height: 100dvh; aspect-ratio: auto }</style>
<body>
<script type="application/json" id="piece">${json}</script>
<script type="module">${script}</script>
`;
}

async function refuseToOverwrite(output: string, inputs: string[]): Promise<void> {
  const target = await stat(output, { bigint: true }).catch(() => undefined);
  for (const input of inputs) {
    const { dev, ino } = await stat(input, { bigint: true });
    if (target?.dev === dev && target.ino === ino) {
      throw new Error(`${output} is a file that the scene needs; choose another name`);
    }
  }
}

async function pack(path: string, output: string): Promise<void> {
  if (!/\.html?$/i.test(output)) {
    throw new Error(`${output} is not the name of a page; end it with .html`);
  }
  const bytes = await readFile(path).catch((cause: unknown) => {
    throw new Error(`cannot read ${path}: ${(cause as Error).message}`, { cause });
  });
  const scene: SceneSource = { name: path, bytes, set: {} };
  const needs = needsOf(await engine("plain"), scene);
  const pathOf = (name: string) => resolve(dirname(path), name);
  const files = new Map<string, Uint8Array>();
  for (const name of needs.files) {
    // The check names a file that is left out, with its line.
    await readFile(pathOf(name)).then(
      (contents) => files.set(name, contents),
      (thrown: unknown) => console.error(`note: ${(thrown as Error).message}`),
    );
  }
  for (const warning of draftOf(await engine(needs.build), scene, files).check()) {
    console.error(`note: ${warning}`);
  }
  await refuseToOverwrite(output, [path, ...needs.files.map(pathOf)]);

  const parts: Piece["parts"] = [["worker", packed(await ownFile("worker.js"))]];
  for (const build of new Set<Build>(["plain", needs.build])) {
    parts.push([build, packed(await ownFile(`${build}.wasm`))]);
  }
  const packedFiles: Piece["files"] = [...files].map(([name, contents]) => [name, packed(contents)]);
  const piece: Piece = { name: basename(path), scene: packed(scene.bytes), files: packedFiles, parts };
  const html = page(piece, (await ownFile("piece.js")).toString());
  await writeFile(output, html);
  console.error(`wrote ${output}: ${(html.length / 1e6).toFixed(1)} MB`);
}

try {
  const options = { output: { type: "string", short: "o" }, help: { type: "boolean", short: "h" } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [command, scene, ...more] = positionals;
  if (values.help) {
    console.log(USAGE);
  } else if (command === "pack" && scene !== undefined && more.length === 0 && values.output !== undefined) {
    await pack(scene, values.output);
  } else {
    console.error(USAGE);
    process.exitCode = 2;
  }
} catch (thrown) {
  console.error(`error: ${(thrown as Error).message}`);
  process.exitCode = 2;
}
