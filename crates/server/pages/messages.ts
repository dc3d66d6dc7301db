// The messages of a world in lockstep. The types in protocol/src/messages.rs explain each field.

import type { Commands, Point } from "throng";

export const VERSION = 1;
export const WRONG_VERSION = 4000;
/** The first byte of a binary message that is a piece of a checkpoint. */
export const CHECKPOINT_PIECE = 3;

export type Tool = "attract" | "spawn" | "food" | "sand" | "water" | "wall" | "erase";

export interface Facts {
  type: "lockstep";
  scene: string;
  files: string[];
  size: Point;
  turn_rate: number;
  tools: Tool[];
  brush: number;
}

export interface Turn {
  type: "turn";
  tick: number;
  ticks: number;
  commands?: Commands[];
  digest?: string;
}

export type ServerMessage =
  | Facts
  | Turn
  | { type: "colony" }
  | { type: "checkpoint"; tick: number; bytes: number }
  | { type: "done"; id: number; tick: number }
  | { type: "refused"; id: number; reason: string };

export type ClientMessage =
  | { type: "receipt"; updates: number }
  | { type: "sync" }
  | { type: "stroke"; id: number; tool: Tool; from: Point; to: Point };
