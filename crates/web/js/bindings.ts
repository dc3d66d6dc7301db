// What the Rust in `../src` exports, with exact types where wasm-bindgen can only say `any`.

import type { Agent, Commands, Parameter, Value, WorldFacts, WorldPoint } from "./types.js";

export interface Draft {
  set(path: string, value: Value): void;
  attach(name: string, contents: Uint8Array): void;
  fileNames(): string[];
  needsFullBuild(): boolean;
  check(): string[];
  free(): void;
}

export interface AgentBuffer {
  raw(): GPUBuffer;
}

export type RawGrid<Cells> = [columns: number, rows: number, cells: Cells];

export interface Session {
  facts(): WorldFacts;
  tick(): number;
  step(ticks: number): Promise<void>;
  apply(commands: Commands): Promise<void>;
  show(mask: string, width: number, height: number, rgba: Uint8Array): Promise<void>;
  hear(samples: Float32Array, rate: number): Promise<void>;
  stopRecording(): void;
  movePointer(x: number, y: number): Promise<void>;
  get(path: string): Value;
  parameters(): Parameter[];
  take(): string;
  checkpoint(withTrails: boolean): Promise<Uint8Array<ArrayBuffer>>;
  restore(bytes: Uint8Array): Promise<string | undefined>;
  isLost(): boolean;
  recover(device: string): Promise<void>;
  resize(width: number, height: number): void;
  frame(width: number, height: number): Promise<Uint8Array<ArrayBuffer>>;
  overview(width: number, height: number): Promise<Uint8Array<ArrayBuffer>>;
  texture(): Promise<GPUTexture | undefined>;
  gpuDevice(): GPUDevice | undefined;
  pointAt(x: number, y: number): Float64Array;
  pixelOf(point: WorldPoint): Float64Array;
  digest(): Promise<string>;
  stats(): Promise<Record<string, number>>;
  count(flock: string): Promise<number>;
  agents(flock: string): Promise<Float64Array>;
  nearest(flock: string, point: WorldPoint): Promise<Agent | undefined>;
  agentsIn(flock: string, corner: WorldPoint, size: WorldPoint): Promise<Agent[]>;
  hashCell(flock: string): Float64Array;
  terrain(): Promise<RawGrid<Uint8Array>>;
  scent(name: string): Promise<RawGrid<Float64Array>>;
  route(name: string): Promise<RawGrid<Float64Array>>;
  sound(): [samples: Int16Array, rate: number] | undefined;
  newAgentBuffer(flock: string): AgentBuffer;
  writeAgents(flock: string, buffer: AgentBuffer): Promise<void>;
  free(): void;
}

export interface Bindings {
  default: (options: { module_or_path: WebAssembly.Module }) => Promise<unknown>;
  onPanic: (report: (message: string) => void) => void;
  Draft: new (name: string, bytes: Uint8Array, take?: string) => Draft;
  /** `start` consumes the draft. */
  Session: { start(draft: Draft, device: string, fit: string): Promise<Session> };
}

/** The two builds of the engine. `full` is `plain` with 3D, colonies, and the decoders of pictures, fonts and sound. */
export type Build = "plain" | "full";
