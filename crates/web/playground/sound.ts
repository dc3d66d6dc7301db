// Playing a scene's sound in time with its run.

import { byId, isPressed } from "./dom.js";
import type { Run, Stage } from "./stage.js";

/** How far the sound may be from the run, in seconds, before it jumps there. */
const MOST_DRIFT = 0.15;
export const SAMPLE_RATE = 48_000;

/** A scene's sound from time 0. */
export interface Track {
  buffer: AudioBuffer;
  /** Whether it starts again at its end. */
  loops: boolean;
}

/** Decodes the scene's sound file, if it has one. The world's own copy is mono, and only for curves. */
export async function trackOf({ world, parameters, options }: Run): Promise<Track | undefined> {
  const valueOf = (wanted: string) => parameters.find(({ path }) => path === wanted)?.value;
  const name = valueOf("audio.file");
  const file = typeof name === "string" ? options.files?.[name] : undefined;
  if (!(file instanceof Uint8Array)) {
    return undefined;
  }
  const decoder = new OfflineAudioContext({ length: 1, sampleRate: SAMPLE_RATE });
  const whole = await decoder.decodeAudioData(file.slice().buffer).catch(() => {
    throw new Error("The scene follows its sound, but this browser cannot play that file or put it in a film.");
  });
  const { loopTicks, tickRate } = world.facts;
  const start = Number(valueOf("audio.start"));
  const seconds = loopTicks === undefined ? whole.duration - start : loopTicks / tickRate;
  const length = Math.max(Math.round(seconds * SAMPLE_RATE), 1);
  const context = new OfflineAudioContext({ numberOfChannels: 2, length, sampleRate: SAMPLE_RATE });
  playTrack(context, { buffer: whole, loops: false }, start);
  return { buffer: await context.startRendering(), loops: loopTicks !== undefined };
}

/** Starts a track on `context`, at the run's time `seconds`. */
export function playTrack(context: BaseAudioContext, { buffer, loops }: Track, seconds: number): AudioBufferSourceNode {
  const source = new AudioBufferSourceNode(context, { buffer, loop: loops });
  source.connect(context.destination);
  source.start(0, loops ? seconds % buffer.duration : seconds);
  return source;
}

export class Speaker {
  readonly #button = byId("sound", HTMLButtonElement);
  #context?: AudioContext;
  #track?: Track;
  /** `origin` is the context's time at the run's time 0. */
  #playing?: { source: AudioBufferSourceNode; origin: number };

  constructor(stage: Stage) {
    // A browser makes sound only after a press.
    this.#button.addEventListener("click", () => (this.#context ??= new AudioContext()));
    stage.onStart(() => {
      this.#stop();
      this.#track = undefined;
      this.#button.hidden = true;
      void stage.use(async (run) => {
        const track = await trackOf(run);
        this.#track = run === stage.run ? track : this.#track;
        this.#button.hidden = !this.#track;
      });
    });
  }

  /** Starts, stops or moves the sound to match the run. */
  follow(run: Run | undefined): void {
    if (!run?.world.isPlaying || document.hidden || !isPressed(this.#button) || !this.#context || !this.#track) {
      this.#stop();
      return;
    }
    const seconds = run.world.tick / run.world.facts.tickRate;
    const origin = this.#context.currentTime - seconds;
    if (!this.#playing || Math.abs(origin - this.#playing.origin) > MOST_DRIFT) {
      this.#stop();
      this.#playing = { source: playTrack(this.#context, this.#track, seconds), origin };
    }
  }

  #stop(): void {
    this.#playing?.source.stop();
    this.#playing = undefined;
  }
}
