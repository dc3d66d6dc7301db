// Starting a build of the engine, and parsing a scene with it.

import * as full from "generated:full";
import * as plain from "generated:plain";

import type { Bindings, Build, Draft } from "./bindings.js";
import type { Value } from "./types.js";

/** A scene's file, and what changes it before a world is built. */
export interface SceneSource {
  /** What errors call the file. */
  name: string;
  bytes: Uint8Array;
  take?: string;
  set: Readonly<Record<string, Value>>;
}

/** What a scene needs before a world can be built from it. */
export interface Needs {
  files: string[];
  build: Build;
}

const started = new Map<Build, Promise<unknown>>();

/** Starts a build from its compiled `module`, unless this thread already has. */
export async function bindingsOf(build: Build, module: WebAssembly.Module): Promise<Bindings> {
  const bindings: Bindings = build === "full" ? full : plain;
  if (!started.has(build)) {
    started.set(build, bindings.default({ module_or_path: module }));
  }
  await started.get(build);
  return bindings;
}

export function draftOf(bindings: Bindings, scene: SceneSource, files: ReadonlyMap<string, Uint8Array>): Draft {
  const draft = new bindings.Draft(scene.name, scene.bytes, scene.take);
  for (const [path, value] of Object.entries(scene.set)) {
    draft.set(path, value);
  }
  for (const [name, contents] of files) {
    draft.attach(name, contents);
  }
  return draft;
}

export function needsOf(bindings: Bindings, scene: SceneSource): Needs {
  const draft = draftOf(bindings, scene, new Map());
  const needs: Needs = { files: draft.fileNames(), build: draft.needsFullBuild() ? "full" : "plain" };
  draft.free();
  return needs;
}
