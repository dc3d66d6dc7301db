// A project as part of an address: a zip of its files, with the scene first, in URL-safe base64.

import { unzipSync, zipSync } from "fflate";
import { base64ToUint8Array, uint8ArrayToBase64 } from "uint8array-extras";

import { type Project, isRule, namedFiles } from "./project.js";

/** The most characters of a project in a link. Safari opens little more. */
const LONGEST_LINK = 64_000;
/** The most bytes that a link may unpack to. */
const LARGEST_PROJECT = 1 << 20;
const MOST_FILES = 64;
const LIMITS = `${LONGEST_LINK / 1000} kB compressed, 1 MiB unpacked and ${MOST_FILES} files`;

export function encodeProject(project: Project): string {
  const files = [[`${project.name}.toml`, project.scene] as const, ...namedFiles(project)];
  const encoded = files.map(
    ([name, file]) => [name, typeof file === "string" ? new TextEncoder().encode(file) : file] as const,
  );
  const unpackedBytes = encoded.reduce((sum, [, bytes]) => sum + bytes.length, 0);
  if (unpackedBytes <= LARGEST_PROJECT && files.length <= MOST_FILES) {
    // The folder keeps any name from being read as a number, which would change the order.
    const entries = Object.fromEntries(encoded.map(([name, bytes]) => [`./${name}`, bytes]));
    const text = uint8ArrayToBase64(zipSync(entries, { level: 9, mtime: "2000-06-01" }), { urlSafe: true });
    if (text.length <= LONGEST_LINK) {
      return text;
    }
  }
  throw new Error(`This piece is too large for a link, which holds ${LIMITS}. Save it, and use “npx throng pack”.`);
}

export function decodeProject(text: string): Project {
  const tooLarge = new Error(`This link was refused: a link holds at most ${LIMITS}.`);
  const damaged = new Error("This link is damaged. It may have been cut short when it was sent.");
  if (text.length > LONGEST_LINK) {
    throw tooLarge;
  }
  let unpackedBytes = 0;
  let count = 0;
  // Each file is unpacked into a buffer of the size that it declares, so one that lies gains nothing.
  const filter = ({ originalSize }: { originalSize: number }) => {
    unpackedBytes += originalSize;
    count += 1;
    if (unpackedBytes > LARGEST_PROJECT || count > MOST_FILES) {
      throw tooLarge;
    }
    return true;
  };
  let entries: [string, Uint8Array][];
  try {
    entries = Object.entries(unzipSync(base64ToUint8Array(text), { filter }));
  } catch (thrown) {
    throw thrown === tooLarge ? tooLarge : damaged;
  }
  const [scene, ...others] = entries.map(([name, bytes]) => [name.replace(/^\.\//, ""), bytes] as const);
  if (!scene) {
    throw damaged;
  }
  const decoder = new TextDecoder();
  const files: Project["files"] = new Map();
  for (const [name, bytes] of others) {
    files.set(name, isRule(name) ? decoder.decode(bytes) : new Uint8Array(bytes));
  }
  return { name: scene[0].replace(/\.toml$/, ""), scene: decoder.decode(scene[1]), files };
}
