// A running scene.

import { addressOf, record, text, whole, worldPoint } from "./arguments.js";
import type { RawGrid, Session } from "./bindings.js";
import { Clock } from "./clock.js";
import { download, fileNameIn } from "./downloads.js";
import type { Forwarded } from "./engine.js";
import { invalid } from "./error.js";
import { Link } from "./link.js";
import { type Picture, pixelsOf } from "./pictures.js";
import { Screen } from "./screen.js";
import { type WorldOptions, checkOptions, start } from "./start.js";
import type {
  Agent,
  Commands,
  Contents,
  Grid,
  Parameter,
  Point,
  Sound,
  Value,
  WorldFacts,
  WorldPoint,
} from "./types.js";

function gridOf<Cells>([columns, rows, cells]: RawGrid<Cells>): Grid<Cells> {
  return { columns, rows, cells };
}

function pointOf([x = 0, y = 0]: Float64Array): Point {
  return [x, y];
}

/**
 * A scene that runs. Calls take effect in the order that they were made, whether or not they are awaited.
 *
 * It dispatches `frame` after each turn while it plays, `error` (an `ErrorEvent`) if playing fails, and `recovered` when
 * it has gone on from a lost device.
 */
export class World extends EventTarget {
  readonly #link: Link;
  readonly #hasWorker: boolean;
  #facts: WorldFacts;
  #screen?: Screen;
  #tick = 0;
  /** Set while the world plays. */
  #clock?: Clock;
  #isDisposed = false;

  private constructor(link: Link, facts: WorldFacts, hasWorker: boolean) {
    super();
    this.#link = link;
    this.#facts = facts;
    this.#hasWorker = hasWorker;
    link.onProgress = ({ tick, facts }) => {
      this.#tick = tick;
      if (facts) {
        this.#facts = facts;
        this.dispatchEvent(new Event("recovered"));
      }
    };
  }

  /** Builds a world from a scene's TOML. It stands at tick 0 until it is stepped or played. */
  static async create(toml: Contents, options: WorldOptions = {}): Promise<World> {
    checkOptions(options);
    const hasWorker = options.worker ?? true;
    const link = await Link.open(hasWorker);
    let world: World | undefined;
    const dispose = () => {
      world?.dispose();
      link.close(invalid("the world has been disposed of"));
    };
    try {
      if (options.signal?.aborted) {
        dispose();
      }
      options.signal?.addEventListener("abort", dispose);
      world = new World(link, await start(link, toml, options), hasWorker);
      if (options.canvas) {
        await world.showOn(options.canvas);
      }
      return world;
    } catch (thrown) {
      dispose();
      throw thrown;
    }
  }

  /** Fetches a scene, and the files that it names from beside it, and builds a world. */
  static async load(address: string | URL, options: WorldOptions = {}): Promise<World> {
    // Once they are merged below, options that are no plain object would pass.
    checkOptions(options);
    const base = addressOf(address);
    const name = fileNameIn(base);
    return World.create(await download(name, base), { base, name, ...options });
  }

  /** The world's device, size, tick rate, flocks and warnings. */
  get facts(): Readonly<WorldFacts> {
    return this.#facts;
  }

  /** The tick that the last finished call left the world at. */
  get tick(): number {
    return this.#tick;
  }

  get isPlaying(): boolean {
    return this.#clock !== undefined;
  }

  /** Shows the world on a canvas from now on, in place of any other. */
  async showOn(canvas: HTMLCanvasElement): Promise<void> {
    const screen = new Screen(canvas, () => {
      if (!this.isPlaying) {
        this.step(0).catch((thrown: unknown) => this.#fail(thrown));
      }
    });
    this.#screen?.close();
    this.#screen = screen;
    await this.step(0);
  }

  /** Advances by `ticks`, and then draws on the canvas if there is one. */
  async step(ticks = 1): Promise<void> {
    whole("ticks", ticks, 0);
    const screen = this.#screen;
    if (!screen) {
      return this.#session("step", ticks);
    }
    const picture = await this.#link.call("turn", { ticks, size: screen.size(), pointer: screen.takePointer() });
    if (screen === this.#screen) {
      screen.show(picture);
    }
    picture.close();
  }

  /** Runs the world in real time, at its own tick rate on any monitor. It rests while the tab is hidden. */
  play(): void {
    if (!this.#clock) {
      this.#clock = new Clock(this.#facts.tickRate);
      this.#run(this.#clock).catch((thrown: unknown) => this.#fail(thrown));
    }
  }

  pause(): void {
    this.#clock = undefined;
  }

  /** Stops the world and frees its memory. Calls that have not finished fail. */
  dispose(): void {
    this.#isDisposed = true;
    this.pause();
    this.#screen?.close();
    this.#screen = undefined;
    this.#link.close(invalid("the world has been disposed of"));
  }

  /** Sets a live parameter to a value or a curve. */
  set(path: string, value: Value): Promise<void> {
    return this.apply({ set: { [path]: value } });
  }

  async get(path: string): Promise<Value> {
    return this.#session("get", text("path", path));
  }

  /** Returns every key of the scene, with its value and its declaration. */
  parameters(): Promise<Parameter[]> {
    return this.#session("parameters");
  }

  /** Applies commands now, and records them in the take. */
  apply(commands: Commands): Promise<void> {
    return this.#session("apply", commands);
  }

  /** Puts what a canvas, a video or an image shows now in a live mask. One that has no picture yet changes nothing. */
  async show(mask: string, picture: Picture): Promise<void> {
    const name = text("mask", mask);
    const pixels = pixelsOf(picture);
    if (pixels) {
      await this.#session("show", name, pixels.width, pixels.height, new Uint8Array(pixels.data));
    }
  }

  /** Gives the curves that follow audio the next piece of a live sound: one channel, at `rate` samples a second. */
  async hear(samples: Float32Array, rate: number): Promise<void> {
    if (!(samples instanceof Float32Array)) {
      throw invalid("`samples` must be a Float32Array");
    }
    return this.#session("hear", samples.slice(), whole("rate", rate, 1));
  }

  /** Gives up the take, so that a world that runs all day stays the same size. */
  stopRecording(): Promise<void> {
    return this.#session("stopRecording");
  }

  /** Returns the hex that `throng run` prints. */
  digest(): Promise<string> {
    return this.#session("digest");
  }

  /**
   * Returns a frame as sRGB bytes, four to a pixel. Trails are kept at one size: the canvas's, or with no canvas that of
   * the last frame. So to have trails in a frame, ask for one of its size before stepping.
   */
  async frame(width: number, height: number): Promise<Uint8Array<ArrayBuffer>> {
    const size: Point = [whole("width", width, 1), whole("height", height, 1)];
    const resized = this.#screen ? undefined : this.#session("resize", ...size);
    const [, frame] = await Promise.all([resized, this.#session("frame", ...size)]);
    return frame;
  }

  /** Returns a frame of the whole world, upright and with no trails, wherever the camera is: a minimap. */
  async overview(width: number, height: number): Promise<Uint8Array<ArrayBuffer>> {
    return this.#session("overview", whole("width", width, 1), whole("height", height, 1));
  }

  /** Returns the counters of the last tick, by the names that `throng run --json` gives them. */
  stats(): Promise<Record<string, number>> {
    return this.#session("stats");
  }

  /** Returns how many of a flock's agents are alive. */
  async count(flock: string): Promise<number> {
    return this.#session("count", text("flock", flock));
  }

  /** Returns x, y, vx and vy for each id up to the flock's capacity; in 3D, x, y, z, vx, vy and vz. A free id has NaNs. */
  async agents(flock: string): Promise<Float64Array> {
    return this.#session("agents", text("flock", flock));
  }

  async nearest(flock: string, point: WorldPoint): Promise<Agent | undefined> {
    return this.#session("nearest", text("flock", flock), worldPoint("point", point));
  }

  async agentsIn(flock: string, corner: WorldPoint, size: WorldPoint): Promise<Agent[]> {
    return this.#session("agentsIn", text("flock", flock), worldPoint("corner", corner), worldPoint("size", size));
  }

  /** Returns the size, in points, of the cells that a flock is sorted into. */
  async hashCell(flock: string): Promise<Point> {
    return pointOf(await this.#session("hashCell", text("flock", flock)));
  }

  /** Returns the terrain's cells: 0 is empty, 1 wall, 2 sand and 3 water. */
  async terrain(): Promise<Grid<Uint8Array>> {
    return gridOf(await this.#session("terrain"));
  }

  async scent(name: string): Promise<Grid<Float64Array>> {
    return gridOf(await this.#session("scent", text("name", name)));
  }

  /** Returns each cell's distance from a route's goal, which is `Infinity` where no way leads there. */
  async route(name: string): Promise<Grid<Float64Array>> {
    return gridOf(await this.#session("route", text("name", name)));
  }

  async sound(): Promise<Sound | undefined> {
    const sound = await this.#session("sound");
    return sound && { samples: sound[0], rate: sound[1] };
  }

  /** Returns the point of the world that the canvas shows under a pointer event; in 3D, as deep as the subject. */
  async pointAt(event: { clientX: number; clientY: number }): Promise<WorldPoint> {
    const { clientX, clientY } = Object(event) as Partial<typeof event>;
    if (!Number.isFinite(clientX) || !Number.isFinite(clientY)) {
      throw invalid("`event` must have the numbers `clientX` and `clientY`");
    }
    return [...(await this.#session("pointAt", ...this.#needScreen().pixelAt(event)))] as WorldPoint;
  }

  /** Returns where the canvas shows a point of the world, in CSS pixels from its corner. */
  async offsetOf(point: WorldPoint): Promise<Point> {
    const screen = this.#needScreen();
    return screen.offsetOf(pointOf(await this.#session("pixelOf", worldPoint("point", point))));
  }

  /** Returns the text of a take of the run so far, which `throng render --take` repeats. */
  take(): Promise<string> {
    return this.#session("take");
  }

  /**
   * Returns the world's whole state, which any device can restore, natively too. With `trails` it holds those as well,
   * which fit only a picture of the same size.
   */
  async checkpoint(options: { trails?: boolean } = {}): Promise<Uint8Array<ArrayBuffer>> {
    return this.#session("checkpoint", record("options", options).trails ?? false);
  }

  /** Goes to a checkpoint of the same scene. */
  async restore(checkpoint: Uint8Array | ArrayBuffer): Promise<void> {
    if (!(checkpoint instanceof Uint8Array || checkpoint instanceof ArrayBuffer)) {
      throw invalid("a checkpoint must be bytes");
    }
    const restored = this.#session("restore", new Uint8Array(checkpoint));
    const [misfit] = await Promise.all([restored, this.#screen && this.step(0)]);
    if (misfit !== undefined) {
      console.warn(`throng: the state is restored, but not the trails: ${misfit}`);
    }
  }

  /** Returns the world's device, for drawing its `agentBuffer`. After `recovered` it is another. */
  async gpuDevice(): Promise<GPUDevice | undefined> {
    this.#needPage();
    return this.#session("gpuDevice");
  }

  /**
   * Writes a flock into a storage and vertex buffer with no readback, and returns that: the same buffer each time. It
   * has x, y, vx and vy as `f32` for each id. A free id has x and y of -1.
   */
  async agentBuffer(flock: string): Promise<GPUBuffer> {
    this.#needPage();
    return this.#link.call("agentBuffer", text("flock", flock));
  }

  #session<M extends Forwarded>(method: M, ...parameters: Parameters<Session[M]>) {
    return this.#link.call("forward", method, parameters) as Promise<Awaited<ReturnType<Session[M]>>>;
  }

  #needScreen(): Screen {
    if (!this.#screen) {
      throw invalid("the world has no canvas");
    }
    return this.#screen;
  }

  #needPage(): void {
    if (this.#hasWorker) {
      throw invalid("a worker cannot share its GPU device; create the world with `worker: false`");
    }
  }

  async #run(clock: Clock): Promise<void> {
    let nextFrame = new Promise(requestAnimationFrame);
    for (;;) {
      await nextFrame;
      if (clock !== this.#clock) {
        return;
      }
      // Asking now lets a turn that takes longer than a frame be followed at once.
      nextFrame = new Promise(requestAnimationFrame);
      const ticks = clock.ticksDue(performance.now());
      if (ticks > 0) {
        await this.step(ticks);
        this.dispatchEvent(new Event("frame"));
      }
    }
  }

  /** Stops playing, and reports an error that no caller is waiting for. */
  #fail(error: unknown): void {
    this.pause();
    const message = error instanceof Error ? error.message : String(error);
    if (!this.#isDisposed && this.dispatchEvent(new ErrorEvent("error", { error, message, cancelable: true }))) {
      console.error(error);
    }
  }
}
