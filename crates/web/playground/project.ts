// A scene with its files, and the built-in ones.

import { stringsIn } from "./scene-text.js";

export interface Project {
  /** Its key in the browser's storage. It has none until it has been changed. */
  id?: string;
  /** The scene's file, without `.toml`. */
  name: string;
  scene: string;
  /** WGSL is text, which can be edited. The rest is bytes. */
  files: Map<string, string | Uint8Array<ArrayBuffer>>;
  /** When it was last stored, in milliseconds since 1970. */
  changed?: number;
}

export interface Example {
  name: string;
  about: string;
  files: string[];
}

async function galleryFile(name: string): Promise<Response> {
  const response = await fetch(`gallery/${name}`);
  if (!response.ok) {
    throw new Error(`Cannot read ${name}: the server answered ${response.status}.`);
  }
  return response;
}

export const examples = (await (await galleryFile("index.json")).json()) as Example[];

export function isRule(fileName: string): boolean {
  return fileName.toLowerCase().endsWith(".wgsl");
}

export async function exampleProject(name: string): Promise<Project> {
  const example = examples.find((example) => example.name === name);
  if (!example) {
    throw new Error(`There is no built-in scene called “${name.slice(0, 80)}”.`);
  }
  const files: Project["files"] = new Map();
  for (const rule of example.files.filter(isRule)) {
    files.set(rule, await (await galleryFile(rule)).text());
  }
  return { name, scene: await (await galleryFile(`${name}.toml`)).text(), files };
}

/** Returns a path's last part. A dropped file has no folder. */
export function baseName(path: string): string {
  return path.replace(/^.*[/\\]/, "");
}

/** Returns those of a project's files that its scene names, under those names; or all, while the scene is not TOML. */
export function namedFiles({ scene, files }: Project): Project["files"] {
  const named: Project["files"] = new Map();
  for (const name of stringsIn(scene)?.map(({ value }) => value) ?? files.keys()) {
    const contents = files.get(name) ?? files.get(baseName(name));
    if (contents !== undefined) {
      named.set(name, contents);
    }
  }
  return named;
}

/** Throws if one added file would stand for two of the scene's paths, which are in different folders. */
function refuseSharedNames(paths: Iterable<string>, added: Project["files"]): void {
  const pathByName = new Map<string, string>();
  for (const path of paths) {
    const name = added.has(path) ? path : baseName(path);
    const plainPath = path.replace(/^\.\//, "");
    const other = pathByName.get(name) ?? plainPath;
    if (other !== plainPath) {
      throw new Error(`An added ${name} could be ${other} or ${path}. Rename one, or add a zip with their folders.`);
    }
    pathByName.set(name, plainPath);
  }
}

/** Returns the files that a scene names, with any of the gallery's. Those are kept out of links. */
export async function allFiles(project: Project): Promise<Project["files"]> {
  const files = namedFiles(project);
  refuseSharedNames(files.keys(), project.files);
  for (const { value: name } of stringsIn(project.scene) ?? []) {
    if (!files.has(name) && examples.some((example) => example.files.includes(name))) {
      files.set(name, new Uint8Array(await (await galleryFile(name)).arrayBuffer()));
    }
  }
  return files;
}
