// One world's engine, in a worker or on the page. Its caller must wait for each call before making the next.

import type { AgentBuffer, Build, Session } from "./bindings.js";
import { Bitmaps } from "./bitmaps.js";
import { type Needs, type SceneSource, bindingsOf, draftOf, needsOf } from "./builds.js";
import { detailsOf, invalid } from "./error.js";
import type { DeviceChoice, Fit, Point, WorldFacts } from "./types.js";

export interface Start {
  build: Build;
  module: WebAssembly.Module;
  scene: SceneSource;
  files: Map<string, Uint8Array>;
  device: DeviceChoice;
  fit: Fit;
}

/** One turn of a world that has a canvas. */
export interface Turn {
  ticks: number;
  /** The canvas's size, in pixels. */
  size: Point;
  /** The pixel that the pointer has moved to since the last turn. */
  pointer?: Point;
}

/** What every reply tells the page. */
export interface Progress {
  tick: number;
  /** Given if the world has moved to a new device. */
  facts?: WorldFacts;
}

/** The methods of a session that the page may call as they are. */
export type Forwarded = Exclude<keyof Session, "free" | "recover" | "texture" | "newAgentBuffer" | "writeAgents">;

/** The worlds of one thread share each build's memory, so a panic ends them all. */
const panicListeners: Record<Build, Set<(message: string) => void>> = { plain: new Set(), full: new Set() };

export class Engine {
  readonly #onPanic: (message: string) => void;
  readonly #bitmaps = new Bitmaps();
  readonly #agentBuffers = new Map<string, AgentBuffer>();
  #session?: Session;
  #device: DeviceChoice = "auto";
  #hasMoved = false;

  constructor(onPanic: (message: string) => void) {
    this.#onPanic = onPanic;
  }

  /** `module` is the plain build. */
  async needs(module: WebAssembly.Module, scene: SceneSource): Promise<Needs> {
    return needsOf(await bindingsOf("plain", module), scene);
  }

  async start({ build, module, scene, files, device, fit }: Start): Promise<WorldFacts> {
    const bindings = await bindingsOf(build, module);
    panicListeners[build].add(this.#onPanic);
    bindings.onPanic((message) => panicListeners[build].forEach((listener) => listener(message)));
    this.#device = device;
    this.#session = await bindings.Session.start(draftOf(bindings, scene, files), device, fit);
    return this.#session.facts();
  }

  /** Calls a method of the session. */
  forward(method: Forwarded, parameters: unknown[]): Promise<unknown> {
    return this.#recovering((session) =>
      Promise.resolve(Reflect.apply(session[method].bind(session), undefined, parameters)),
    );
  }

  /** Steps the world, and returns its picture. */
  async turn({ ticks, size, pointer }: Turn): Promise<ImageBitmap> {
    await this.#recovering(async (session) => {
      session.resize(...size);
      if (pointer) {
        await session.movePointer(...pointer);
      }
      await session.step(ticks);
    });
    return this.#recovering((session) => this.#bitmaps.draw(session, ...size));
  }

  /** Writes a flock into its own buffer, and returns that. */
  agentBuffer(flock: string): Promise<GPUBuffer> {
    return this.#recovering(async (session) => {
      const buffer = this.#agentBuffers.get(flock) ?? session.newAgentBuffer(flock);
      this.#agentBuffers.set(flock, buffer);
      await session.writeAgents(flock, buffer);
      return buffer.raw();
    });
  }

  /** Frees the world, and its GPU device. */
  close(): void {
    panicListeners.plain.delete(this.#onPanic);
    panicListeners.full.delete(this.#onPanic);
    const device = this.#session?.gpuDevice();
    this.#session?.free();
    this.#session = undefined;
    device?.destroy();
  }

  progress(): Progress {
    const facts = this.#hasMoved ? this.#session?.facts() : undefined;
    this.#hasMoved = false;
    return { tick: this.#session?.tick() ?? 0, facts };
  }

  /** Does `work`. If that finds the device lost, it moves the world to a new one, and does it once more. */
  async #recovering<T>(work: (session: Session) => Promise<T>): Promise<T> {
    const session = this.#session;
    if (!session) {
      throw invalid("the world has been disposed of");
    }
    const device = session.gpuDevice();
    try {
      return await work(session);
    } catch (thrown) {
      if (detailsOf(thrown).kind === "Invalid" || !device || !(session.isLost() || (await isLost(device)))) {
        throw thrown;
      }
    }
    device.destroy();
    await session.recover(this.#device);
    this.#agentBuffers.clear();
    this.#hasMoved = true;
    return work(session);
  }
}

/** How long a browser is given to report a lost device, after a call on it has failed. */
const LOSS_REPORT_MILLISECONDS = 500;

function isLost(device: GPUDevice): Promise<boolean> {
  const timeUp = new Promise<boolean>((resolve) => setTimeout(resolve, LOSS_REPORT_MILLISECONDS, false));
  return Promise.race([device.lost.then(() => true), timeUp]);
}
