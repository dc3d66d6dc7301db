// Fetching the package's own parts, and a scene's files.

import type { Build } from "./bindings.js";
import { ThrongError } from "./error.js";
import type { Contents } from "./types.js";

type Part = Build | "worker";

/** Where each part is. Bundlers find the files by this exact form. A packed page replaces these with its own copies. */
export const addresses: Record<Part, () => URL> = {
  plain: () => new URL("./plain.wasm", import.meta.url),
  full: () => new URL("./full.wasm", import.meta.url),
  worker: () => new URL("./worker.js", import.meta.url),
};

/** Returns the last part of an address's path, with its escapes decoded. */
export function fileNameIn({ pathname }: URL): string {
  const escaped = pathname.slice(pathname.lastIndexOf("/") + 1);
  try {
    return decodeURIComponent(escaped);
  } catch {
    return escaped;
  }
}

/** Fetches a file that errors call `name`. */
export async function download(name: string, address: URL): Promise<Uint8Array<ArrayBuffer>> {
  let cause: string;
  try {
    const response = await fetch(address);
    if (response.ok) {
      return new Uint8Array(await response.arrayBuffer());
    }
    cause = `the server answered ${response.status}`;
  } catch (thrown) {
    cause = String(thrown);
  }
  throw new ThrongError({ kind: "Unreadable", message: `cannot read ${name}: ${cause}` });
}

export async function bytesOf(name: string, contents: Contents): Promise<Uint8Array> {
  if (typeof contents === "string") {
    return new TextEncoder().encode(contents);
  }
  if (contents instanceof Blob) {
    return new Uint8Array(await contents.arrayBuffer());
  }
  if (contents instanceof ArrayBuffer || contents instanceof Uint8Array) {
    return new Uint8Array(contents);
  }
  throw new ThrongError({ kind: "Invalid", message: `${name} must be a string, bytes or a Blob` });
}

const modules = new Map<Build, WebAssembly.Module>();
let workerAddress: string | undefined;

/** Returns a build of the engine, which is fetched and compiled on first use. */
export async function compiled(build: Build): Promise<WebAssembly.Module> {
  const module = modules.get(build) ?? (await WebAssembly.compile(await download(`${build}.wasm`, addresses[build]())));
  modules.set(build, module);
  return module;
}

/** Starts a worker. A browser will not start one from another origin, such as a CDN's, so that is copied first. */
export async function startWorker(): Promise<Worker> {
  const address = addresses.worker();
  if (address.protocol.startsWith("http") && address.origin === location.origin) {
    return new Worker(address);
  }
  workerAddress ??= URL.createObjectURL(new Blob([await download("worker.js", address)], { type: "text/javascript" }));
  return new Worker(workerAddress);
}
