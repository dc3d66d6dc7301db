// The figures under the picture, and noticing a device that cannot keep up.

import type { WorldFacts } from "throng";

import { byId, make } from "./dom.js";
import type { Run } from "./stage.js";

/** A run at less than this share of real time is slow. */
const SLOW_SPEED = 0.7;
/** The seconds that speed is measured over. */
const WINDOW_SECONDS = 2.5;
/** The counters that are shown if they are not zero, with their labels. */
const COUNTERS = {
  agents: "agents",
  neighbour_checks: "neighbour checks",
  moving_grains: "moving grains",
  live_routes: "routes",
  kills: "kills",
  food_delivered: "food delivered",
};

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export function deviceName({ device, isHardware }: WorldFacts): string {
  if (device === "cpu") {
    return "CPU";
  }
  return isHardware ? "GPU" : "software GPU";
}

export class Telemetry {
  /** Called at most once for a run, with the share of real time that it reaches. */
  onSlow?: (speed: number) => void;
  readonly #list = byId("telemetry", HTMLElement);
  /** The start of the window that is being measured. */
  #since?: { run: Run; tick: number; milliseconds: number };
  #ticksPerSecond?: number;
  #slowRun?: Run;

  constructor() {
    document.addEventListener("visibilitychange", () => (this.#since = undefined));
  }

  /** `isAlone` is whether the run has the device to itself. */
  async update(run: Run, isAlone: boolean): Promise<void> {
    const { world } = run;
    const stats = await world.stats();
    this.#measure(run, isAlone);
    const figures = [
      ["device", deviceName(world.facts)],
      ["time", `${(world.tick / world.facts.tickRate).toFixed(1)} s`],
      ["tick", String(world.tick)],
      ["ticks/s", this.#ticksPerSecond?.toFixed(0) ?? "–"],
    ];
    for (const [name, label] of Object.entries(COUNTERS)) {
      if (stats[name]) {
        figures.push([label, compact.format(stats[name])]);
      }
    }
    figures.push(["memory", `${((stats.memory_bytes ?? 0) / 1e6).toFixed(1)} MB`]);
    const row = ([label = "", figure = ""]: string[]) => make("div", {}, make("dt", {}, label), make("dd", {}, figure));
    this.#list.replaceChildren(...figures.map(row));
  }

  #measure(run: Run, isAlone: boolean): void {
    const now = { run, tick: run.world.tick, milliseconds: performance.now() };
    if (!run.world.isPlaying || !isAlone) {
      this.#since = this.#ticksPerSecond = undefined;
      return;
    }
    if (this.#since?.run !== run) {
      this.#since = now;
    }
    const seconds = (now.milliseconds - this.#since.milliseconds) / 1000;
    if (seconds < WINDOW_SECONDS) {
      return;
    }
    this.#ticksPerSecond = (now.tick - this.#since.tick) / seconds;
    this.#since = now;
    const speed = this.#ticksPerSecond / run.world.facts.tickRate;
    if (speed < SLOW_SPEED && this.#slowRun !== run) {
      this.#slowRun = run;
      this.onSlow?.(speed);
    }
  }
}
