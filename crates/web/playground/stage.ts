// The world that is shown. It runs on until the next has been built and has a picture.

import { type DeviceChoice, type Parameter, World, type WorldOptions } from "throng";

import { byId, make } from "./dom.js";
import { dismiss, notify, reportError } from "./notices.js";
import { type Project, allFiles } from "./project.js";

/** A world on the stage. */
export interface Run {
  world: World;
  canvas: HTMLCanvasElement;
  /** As they were at the start. */
  parameters: Parameter[];
  /** What it was built from. */
  scene: string;
  options: WorldOptions;
}

/** How long a world may take to start, before the device counts as slow. */
const SLOW_START_MILLISECONDS = 5000;

export class Stage {
  readonly element = byId("stage", HTMLElement);
  onSlowStart?: () => void;
  readonly #building = byId("building", HTMLElement);
  readonly #playButton = byId("play", HTMLButtonElement);
  readonly #listeners: ((run: Run) => void)[] = [];
  #run?: Run;
  #isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  /** Stops the build that is under way. */
  #overtaking = new AbortController();

  get run(): Run | undefined {
    return this.#run;
  }

  get isBuilding(): boolean {
    return this.#building.hidden === false;
  }

  get isPlaying(): boolean {
    return this.#isPlaying;
  }

  set isPlaying(isPlaying: boolean) {
    this.#isPlaying = isPlaying;
    this.#playButton.textContent = isPlaying ? "Pause" : "Play";
    if (isPlaying) {
      this.#run?.world.play();
    } else {
      this.#run?.world.pause();
    }
  }

  onStart(listener: (run: Run) => void): void {
    this.#listeners.push(listener);
  }

  /** Does `work` on the run, if there is one. An error is reported, unless the run has been replaced meanwhile. */
  async use(work: (run: Run) => Promise<unknown>): Promise<void> {
    const run = this.#run;
    try {
      await (run && work(run));
    } catch (thrown) {
      if (run === this.#run) {
        reportError(thrown);
      }
    }
  }

  /** Changes the world with `work`, and draws it again if it is paused. */
  change(work: (run: Run) => Promise<unknown>): Promise<void> {
    return this.use(async (run) => {
      await work(run);
      if (!run.world.isPlaying) {
        await run.world.step(0);
      }
    });
  }

  /** Removes the run, and gives up any build. */
  clear(): void {
    this.#overtaking.abort();
    this.#run?.world.dispose();
    this.#run?.canvas.remove();
    this.#run = undefined;
    for (const topic of ["warnings", "speed", "error", "device"] as const) {
      dismiss(topic);
    }
  }

  /** Builds a project and shows it. Returns `false` if a later call overtook it, and throws if it has a mistake. */
  async start(project: Project): Promise<boolean> {
    this.#overtaking.abort();
    this.#overtaking = new AbortController();
    const { signal } = this.#overtaking;
    const canvas = make("canvas", { className: "waiting" });
    const slowStart = setTimeout(() => signal.aborted || this.onSlowStart?.(), SLOW_START_MILLISECONDS);
    this.element.prepend(canvas);
    this.#building.hidden = false;
    let run: Run;
    try {
      run = await build(project, canvas, signal);
    } catch (thrown) {
      canvas.remove();
      if (signal.aborted) {
        return false;
      }
      throw thrown;
    } finally {
      clearTimeout(slowStart);
      if (!signal.aborted) {
        this.#building.hidden = true;
      }
    }
    this.#overtaking = new AbortController();
    this.#show(run);
    return true;
  }

  #show(run: Run): void {
    this.clear();
    this.#run = run;
    const { world, canvas } = run;
    canvas.className = "picture";
    this.element.style.setProperty("--shape", world.facts.shape.join(" / "));
    if (world.facts.warnings.length > 0) {
      notify("warnings", `Note: ${world.facts.warnings.join(". Note: ")}.`);
    }
    world.addEventListener("recovered", () => notify("device", "The GPU was lost. The run has gone on where it was."));
    world.addEventListener("error", (event) => {
      this.isPlaying = false;
      reportError((event as ErrorEvent).error);
    });
    this.isPlaying = this.#isPlaying;
    for (const listener of this.#listeners) {
      listener(run);
    }
  }
}

async function build(project: Project, canvas: HTMLCanvasElement, signal: AbortSignal): Promise<Run> {
  const { scene, name } = project;
  const device = (new URLSearchParams(location.search).get("device") ?? "auto") as DeviceChoice;
  const options = { device, name: `${name}.toml`, files: Object.fromEntries(await allFiles(project)) };
  const world = await World.create(scene, { ...options, canvas, signal });
  try {
    return { world, canvas, scene, options, parameters: await world.parameters() };
  } catch (thrown) {
    world.dispose();
    throw thrown;
  }
}

/** Returns the names of the scene's tables of one kind, such as `flock`. */
export function namesOf({ parameters }: Run, kind: string): string[] {
  const paths = parameters.map(({ path }) => path.split(".")).filter(([first]) => first === kind);
  return [...new Set(paths.map((keys) => (keys.length > 2 ? (keys[1] ?? "") : kind)))];
}
