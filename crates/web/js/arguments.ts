// Checking what a caller passes in. Each function throws an error that names the mistake.

import { invalid } from "./error.js";
import type { WorldPoint } from "./types.js";

/** Returns `value` if it is a whole number from `least` to 2^32 - 1. WebAssembly would silently wrap any other. */
export function whole(name: string, value: number, least: number): number {
  if (!Number.isInteger(value) || value < least || value >= 2 ** 32) {
    const shown = typeof value === "number" ? value : `a ${typeof value}`;
    throw invalid(`\`${name}\` is ${shown}, but must be a whole number from ${least} to ${2 ** 32 - 1}`);
  }
  return value;
}

/** Returns `value` if it is a string. WebAssembly would crash on anything else. */
export function text(name: string, value: unknown): string {
  if (typeof value !== "string") {
    throw invalid(`\`${name}\` must be a string`);
  }
  return value;
}

export function worldPoint(name: string, value: unknown): WorldPoint {
  if (!Array.isArray(value) || ![2, 3].includes(value.length) || !value.every(Number.isFinite)) {
    throw invalid(`\`${name}\` must be an array of two finite numbers, or in 3D of three`);
  }
  return value as WorldPoint;
}

/** Returns `value` if it is an object of keys and values, and not an array, a `Map`, an element or the like. */
export function record<T>(name: string, value: T): T {
  if (Object.prototype.toString.call(value) !== "[object Object]") {
    throw invalid(`\`${name}\` must be a plain object`);
  }
  return value;
}

/** Returns a copy of `value` that can be sent to a worker. */
export function copyOf<T>(value: T): T {
  try {
    return structuredClone(value);
  } catch {
    throw invalid("a value must be a number, a string, a boolean, or a plain array or object that is not a proxy");
  }
}

/** Returns the address that `path` leads to from `base`. */
export function addressOf(path: string | URL, base: string | URL = location.href): URL {
  if (!URL.canParse(path, base)) {
    throw invalid(`"${String(path)}" is not an address that can be reached from ${String(base)}`);
  }
  return new URL(path, base);
}
