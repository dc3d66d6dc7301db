// The messages between a world and its engine.

import type { Engine, Progress } from "./engine.js";
import { type ErrorDetails, detailsOf } from "./error.js";

export type Method = Exclude<keyof Engine, "progress">;

export interface Call {
  method: Method;
  parameters: unknown[];
}

export type Reply = { result: unknown; progress: Progress } | { error: ErrorDetails; progress?: Progress };

/** Makes a call on `engine`. It never throws. */
export async function answer(engine: Engine, { method, parameters }: Call): Promise<Reply> {
  try {
    const result: unknown = await Reflect.apply(engine[method].bind(engine), undefined, parameters);
    return { result, progress: engine.progress() };
  } catch (thrown) {
    const error = detailsOf(thrown);
    return { error, progress: error.kind === "Internal" ? undefined : engine.progress() };
  }
}
