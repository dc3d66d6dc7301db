// Rendering a run again, frame by frame, into an MP4 or a WebM.

import {
  AudioBufferSource,
  BufferTarget,
  CanvasSource,
  Mp4OutputFormat,
  Output,
  Quality,
  WebMOutputFormat,
  getFirstEncodableAudioCodec,
  getFirstEncodableVideoCodec,
} from "mediabunny";
import { World } from "throng";

import { SAMPLE_RATE, playTrack, trackOf } from "./sound.js";
import type { Run } from "./stage.js";

export interface FilmOptions {
  format: "mp4" | "webm";
  /** In pixels. The width follows from the world's shape. */
  height: number;
  seconds: number;
  /** Ends the film at the frame that it has reached. */
  stop: AbortSignal;
  onProgress: (share: number) => void;
}

export interface Film {
  bytes: ArrayBuffer;
  /** A sentence on what it holds. */
  summary: string;
}

const FORMATS = {
  mp4: { Container: Mp4OutputFormat, video: ["avc", "hevc", "av1"], audio: ["aac", "opus"] },
  webm: { Container: WebMOutputFormat, video: ["vp9", "av1", "vp8"], audio: ["opus"] },
} as const;
const MOST_FRAMES_A_SECOND = 60;
/** The fine grain of a swarm needs far more than footage does. */
const BITS_A_PIXEL = 0.4;
const LEAST_BIT_RATE = 4e6;
const MOST_BIT_RATE = 150e6;
/** The film is held in memory. */
const MOST_BYTES = 1.5e9;

/** Adds a track for the world's sound. Returns what fills it with so many seconds, or why there is none. */
async function addSound(output: Output, run: Run, format: FilmOptions["format"]) {
  const track = await trackOf(run).catch(() => null);
  const wanted = { numberOfChannels: 2, sampleRate: SAMPLE_RATE };
  const codec = track && (await getFirstEncodableAudioCodec([...FORMATS[format].audio], wanted));
  if (!codec) {
    return { note: track === undefined ? "" : " It has no sound, since this browser cannot decode or encode that." };
  }
  const source = new AudioBufferSource({ codec, quality: new Quality("very-high") });
  output.addAudioTrack(source);
  const fill = async (seconds: number) => {
    const context = new OfflineAudioContext({ ...wanted, length: Math.ceil(seconds * SAMPLE_RATE) });
    playTrack(context, track, 0);
    await source.add(await context.startRendering());
  };
  return { fill, note: "" };
}

async function encode(
  run: Run,
  world: World,
  { format, height, seconds, stop, onProgress }: FilmOptions,
): Promise<Film> {
  const { size, tickRate } = world.facts;
  // Encoders need even sides.
  const width = Math.max(2 * Math.round((height * size[0]) / size[1] / 2), 2);
  const ticksPerFrame = Math.ceil(tickRate / MOST_FRAMES_A_SECOND);
  const frameRate = tickRate / ticksPerFrame;
  const frames = Math.max(Math.round(seconds * frameRate), 1);
  const bitrate = Math.round(
    Math.min(Math.max(BITS_A_PIXEL * width * height * frameRate, LEAST_BIT_RATE), MOST_BIT_RATE),
  );
  const longest = Math.floor((8 * MOST_BYTES) / bitrate);
  if (seconds > longest) {
    throw new Error(`A browser can hold ${longest} seconds at this size. For more, save the take and use the command.`);
  }
  const quality = new Quality({ bitrate });
  const codec = await getFirstEncodableVideoCodec([...FORMATS[format].video], { width, height, quality });
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("2d");
  if (!codec || !context) {
    throw new Error(
      `This browser cannot encode ${format.toUpperCase()} at ${width}x${height}. Try the other format, or a smaller size.`,
    );
  }

  // A fill then puts black behind a transparent scene.
  context.globalCompositeOperation = "destination-over";

  const output = new Output({ format: new FORMATS[format].Container(), target: new BufferTarget() });
  const video = new CanvasSource(canvas, { codec, quality });
  output.addVideoTrack(video, { frameRate });
  const sound = await addSound(output, run, format);
  await output.start();
  let done = 0;
  try {
    do {
      const rgba = await world.frame(width, height);
      context.putImageData(new ImageData(new Uint8ClampedArray(rgba.buffer), width, height), 0, 0);
      context.fillRect(0, 0, width, height);
      await Promise.all([video.add(done / frameRate, 1 / frameRate), world.step(ticksPerFrame)]);
      done += 1;
      onProgress(done / frames);
    } while (done < frames && !stop.aborted);
    await sound.fill?.(done / frameRate);
    await output.finalize();
  } catch (thrown) {
    await output.cancel();
    throw thrown;
  }
  const summary = `Saved ${done} frames of ${width}x${height}, at ${frameRate} a second.${sound.note}`;
  return { bytes: output.target.buffer ?? new ArrayBuffer(0), summary };
}

export async function renderFilm(run: Run, options: FilmOptions): Promise<Film> {
  const world = await World.create(run.scene, { ...run.options, take: await run.world.take() });
  try {
    return await encode(run, world, options);
  } finally {
    world.dispose();
  }
}
