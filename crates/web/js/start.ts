// Building a world: gathering its scene's files, and the build of the engine that it needs.

import { addressOf, copyOf, record, text } from "./arguments.js";
import type { SceneSource } from "./builds.js";
import { bytesOf, compiled, download } from "./downloads.js";
import { invalid } from "./error.js";
import type { Link } from "./link.js";
import type { Contents, DeviceChoice, Fit, Value, WorldFacts } from "./types.js";

export interface WorldOptions {
  /** Where the world is shown. The picture follows its size and the screen's pixel ratio. */
  canvas?: HTMLCanvasElement;
  /** `"auto"` by default. Every device gives the same bits, except for a flock's own WGSL. */
  device?: DeviceChoice;
  /** The files that the scene names. */
  files?: Readonly<Record<string, Contents>>;
  /** An address that any other files are fetched relative to. Without it, nothing of the scene's is fetched. */
  base?: string | URL;
  /** What errors call the scene's file. */
  name?: string;
  /** Values that replace the scene's own, by path, as `--set` does. They may be of keys that are not live. */
  set?: Readonly<Record<string, Value>>;
  /** `"contain"` by default. */
  fit?: Fit;
  /** The text of a take to play. The world starts from the take's own scene, if it has one. */
  take?: string;
  /** `false` runs the engine on the page, which `gpuDevice` and `agentBuffer` need. */
  worker?: boolean;
  /** Disposes of the world when it aborts, even while that is being built or runs its preroll. */
  signal?: AbortSignal;
}

const OPTIONS = ["canvas", "device", "files", "base", "name", "set", "fit", "take", "worker", "signal"];
const DEVICES = ["auto", "gpu", "cpu"];

export function checkOptions(options: WorldOptions): void {
  const unknown = Object.keys(record("options", options)).find((key) => !OPTIONS.includes(key));
  if (unknown !== undefined) {
    throw invalid(`unknown option \`${unknown}\`; the options are ${OPTIONS.join(", ")}`);
  }
  if (!DEVICES.includes(options.device ?? "auto")) {
    throw invalid(`\`device\` is "${String(options.device)}", but must be one of ${DEVICES.join(", ")}`);
  }
  for (const name of ["name", "fit", "take"] as const) {
    if (options[name] !== undefined) {
      text(name, options[name]);
    }
  }
  for (const name of ["files", "set"] as const) {
    if (options[name] !== undefined) {
      record(name, options[name]);
    }
  }
  if (options.signal !== undefined && !(options.signal instanceof AbortSignal)) {
    throw invalid("`signal` must be an AbortSignal");
  }
}

async function gatherFiles(names: string[], { files = {}, base }: WorldOptions): Promise<Map<string, Uint8Array>> {
  const gathered = new Map<string, Uint8Array>();
  for (const [name, contents] of Object.entries(files)) {
    gathered.set(name, await bytesOf(name, contents));
  }
  if (base !== undefined) {
    const folder = addressOf(base);
    const fetchOne = async (name: string) => {
      // A name is a path, and so a `#` or a `?` in it is part of the name.
      const address = addressOf(`./${name.split("/").map(encodeURIComponent).join("/")}`, folder);
      gathered.set(name, await download(name, address));
    };
    await Promise.all(names.filter((name) => !gathered.has(name)).map(fetchOne));
  }
  return gathered;
}

/** Builds a world in the engine at the end of `link`, from options that have been checked. */
export async function start(link: Link, toml: Contents, options: WorldOptions): Promise<WorldFacts> {
  const { name = "scene", take, set = {}, device = "auto", fit = "contain" } = options;
  const scene: SceneSource = { name, bytes: await bytesOf("the scene", toml), take, set: copyOf(set) };
  const { build, files: names } = await link.call("needs", await compiled("plain"), scene);
  const [module, files] = await Promise.all([compiled(build), gatherFiles(names, options)]);
  return link.call("start", { build, module, scene, files, device, fit });
}
