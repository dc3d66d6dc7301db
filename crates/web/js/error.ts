// The one kind of exception that the package throws.

/** What sort of trouble an error is. `Internal` is a fault in throng, after which the world is gone. */
export type ErrorKind =
  "Invalid" | "TooLarge" | "Unreadable" | "NoAdapter" | "DeviceLost" | "DeviceFailed" | "Internal";

/** An error as plain data, which can cross from a worker. */
export interface ErrorDetails {
  kind: ErrorKind;
  /** The command's message, which starts with the file and line if the mistake is in a file. */
  message: string;
  /** The dotted path of the parameter at fault. */
  path?: string;
  file?: string;
  /** Counted from 1. */
  line?: number;
  /** The characters at fault, in the file's text with each line ending in `\n` alone. */
  span?: [from: number, to: number];
}

export class ThrongError extends Error implements ErrorDetails {
  override readonly name = "ThrongError";
  readonly kind: ErrorKind;
  readonly path?: string;
  readonly file?: string;
  readonly line?: number;
  readonly span?: [from: number, to: number];

  constructor({ kind, message, path, file, line, span }: ErrorDetails) {
    super(message);
    this.kind = kind;
    this.path = path;
    this.file = file;
    this.line = line;
    this.span = span;
  }
}

export function invalid(message: string): ThrongError {
  return new ThrongError({ kind: "Invalid", message });
}

/** Returns the details of anything that has been thrown. What is not the engine's own error counts as `Internal`. */
export function detailsOf(thrown: unknown): ErrorDetails {
  if (typeof thrown !== "object" || thrown === null || !("kind" in thrown)) {
    return { kind: "Internal", message: `throng has stopped: ${String(thrown)}` };
  }
  const { kind, message, path, file, line, span } = thrown as ErrorDetails;
  return { kind, message, path, file, line, span };
}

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

export function pair(name: string, value: unknown): [number, number] {
  if (!Array.isArray(value) || value.length !== 2 || !value.every(Number.isFinite)) {
    throw invalid(`\`${name}\` must be an array of two finite numbers`);
  }
  return value as [number, number];
}

/** Returns `value` if it is an object of keys and values, and not of some class. */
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

export function addressOf(path: string | URL, base: string | URL = location.href): URL {
  if (!URL.canParse(path, base)) {
    throw invalid(`"${String(path)}" is not an address that can be reached from ${String(base)}`);
  }
  return new URL(path, base);
}
