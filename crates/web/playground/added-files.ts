// Reading the files that a visitor drops or chooses.

import { unzipSync } from "fflate";

import { messageOf } from "./dom.js";
import { type Project, baseName, isRule } from "./project.js";

const LARGEST_TEXT = 1 << 20;
const LARGEST_FILE = 256 << 20;

export interface AddedFiles {
  scene?: Pick<Project, "name" | "scene">;
  files: Project["files"];
}

function hasEnding(file: File, ending: string): boolean {
  return file.name.toLowerCase().endsWith(ending);
}

function refuseIfLarger(name: string, size: number, largest: number): void {
  if (size > largest) {
    throw new Error(`${name} was refused: it is larger than ${largest >> 20} MiB.`);
  }
}

/** Returns a zip's files, named by their paths from its scene's folder. */
async function unzipped(zip: File): Promise<File[]> {
  refuseIfLarger(zip.name, zip.size, LARGEST_FILE);
  let unpackedBytes = 0;
  const filter = ({ name, originalSize }: { name: string; originalSize: number }) => {
    unpackedBytes += originalSize;
    refuseIfLarger(zip.name, unpackedBytes, LARGEST_FILE);
    // Folders are entries too, and macOS adds hidden files.
    return /^[^.]/.test(baseName(name));
  };
  let entries: [string, Uint8Array][];
  try {
    entries = Object.entries(unzipSync(new Uint8Array(await zip.arrayBuffer()), { filter }));
  } catch (thrown) {
    throw new Error(`Cannot open ${zip.name}: ${messageOf(thrown)}`, { cause: thrown });
  }
  const scenePath = entries.find(([path]) => path.toLowerCase().endsWith(".toml"))?.[0] ?? "";
  const folder = scenePath.slice(0, scenePath.lastIndexOf("/") + 1);
  const pathFromScene = (path: string) => (path.startsWith(folder) ? path.slice(folder.length) : baseName(path));
  return entries.map(([path, bytes]) => new File([new Uint8Array(bytes)], pathFromScene(path)));
}

/** Reads files, of which one may be a scene. A zip stands for the files in it. */
export async function readAddedFiles(chosen: File[]): Promise<AddedFiles> {
  const groups = await Promise.all(chosen.map(async (file) => (hasEnding(file, ".zip") ? unzipped(file) : [file])));
  const added: AddedFiles = { files: new Map() };
  for (const file of groups.flat()) {
    const isScene = hasEnding(file, ".toml");
    refuseIfLarger(file.name, file.size, isScene || isRule(file.name) ? LARGEST_TEXT : LARGEST_FILE);
    if (isScene && added.scene) {
      throw new Error("Add one scene at a time.");
    }
    if (added.files.has(file.name)) {
      throw new Error(`Two files are called ${file.name}. Rename one, or add a zip with their folders.`);
    }
    if (isScene) {
      added.scene = { name: file.name.slice(0, -".toml".length), scene: await file.text() };
    } else {
      added.files.set(file.name, isRule(file.name) ? await file.text() : new Uint8Array(await file.arrayBuffer()));
    }
  }
  return added;
}
