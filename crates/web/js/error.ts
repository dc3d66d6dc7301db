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
