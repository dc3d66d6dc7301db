// The dialog that saves a film, a picture, the scene or the take.

import { zipSync } from "fflate";

import { byId, messageOf, saveFile } from "./dom.js";
import type { FilmOptions } from "./film.js";
import { type Project, allFiles, baseName } from "./project.js";
import { stringsIn, tomlOf } from "./scene-text.js";
import type { Run, Stage } from "./stage.js";

const LEAST_SECONDS = 5;
const SUGGESTED_LONG_SIDE = 3840;

const dialog = byId("saving", HTMLDialogElement);
const message = byId("saving-message", HTMLElement);
const seconds = byId("film-seconds", HTMLInputElement);

/** Returns where a zip keeps a file. One from outside the scene's folder moves into it. */
function pathInZip(path: string): string {
  const isOutside = /^[/\\]|^\w:|(^|[/\\])\.\.[/\\]/.test(path);
  return isOutside ? baseName(path) : path;
}

/** Returns a scene's text with the paths that its files have in a zip. */
function sceneInZip(scene: string, files: Project["files"]): string {
  const moved = (stringsIn(scene) ?? []).filter(({ value }) => files.has(value) && pathInZip(value) !== value);
  let text = scene;
  for (const { value, range } of moved.reverse()) {
    text = text.slice(0, range[0]) + tomlOf(pathInZip(value)) + text.slice(range[1]);
  }
  return text;
}

/** Saves the scene's file; or if it needs others, a zip of them all. */
async function saveScene(project: Project): Promise<void> {
  const files = await allFiles(project);
  if (files.size === 0) {
    saveFile(`${project.name}.toml`, project.scene);
    return;
  }
  files.set(`${project.name}.toml`, sceneInZip(project.scene, files));
  const entries = [...files].map(
    ([name, file]) => [pathInZip(name), typeof file === "string" ? new TextEncoder().encode(file) : file] as const,
  );
  saveFile(`${project.name}.zip`, zipSync(Object.fromEntries(entries)));
}

async function savePicture({ world, canvas }: Run, name: string): Promise<void> {
  const { width, height } = canvas;
  const rgba = await world.frame(width, height);
  const picture = new OffscreenCanvas(width, height);
  picture.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(rgba.buffer), width, height), 0, 0);
  saveFile(`${name}-${world.tick}.png`, await picture.convertToBlob());
}

async function saveFilm(run: Run, name: string): Promise<void> {
  const filming = byId("filming", HTMLElement);
  const progress = byId("film-progress", HTMLProgressElement);
  const start = byId("save-film", HTMLButtonElement);
  const stopping = new AbortController();
  byId("stop-film", HTMLButtonElement).onclick = () => stopping.abort();
  const options: FilmOptions = {
    format: byId("film-format", HTMLSelectElement).value as FilmOptions["format"],
    height: byId("film-height", HTMLInputElement).valueAsNumber,
    seconds: seconds.valueAsNumber,
    stop: stopping.signal,
    onProgress: (share) => (progress.value = share),
  };
  progress.removeAttribute("value");
  filming.hidden = false;
  start.disabled = true;
  try {
    const { renderFilm } = await import("./film.js");
    const { bytes, summary } = await renderFilm(run, options);
    saveFile(`${name}.${options.format}`, bytes);
    message.textContent = summary;
  } finally {
    filming.hidden = true;
    start.disabled = false;
  }
}

/** Returns a file's name as one word of a shell's command. */
function shellWord(name: string): string {
  return /^\w[\w.-]*$/.test(name) ? name : `'./${name.replaceAll("'", "'\\''")}'`;
}

/** Returns a `--size` of the world's shape. Its sides are even, as an MP4 needs. */
function suggestedSize(worldSize: readonly number[] = [16, 9]): string {
  const scale = SUGGESTED_LONG_SIDE / Math.max(...worldSize);
  return worldSize.map((side) => 2 * Math.max(Math.round((side * scale) / 2), 1)).join("x");
}

export function connectSaving(stage: Stage, project: () => Project): void {
  const attempt = (work: () => Promise<void>) => {
    message.textContent = "";
    work().catch((thrown: unknown) => (message.textContent = messageOf(thrown)));
  };
  const onRun = (work: (run: Run, name: string) => Promise<void>) => (event: Event) => {
    event.preventDefault();
    const { run } = stage;
    attempt(() => (run ? work(run, project().name) : Promise.reject(new Error("Nothing is running yet."))));
  };
  byId("film", HTMLFormElement).onsubmit = onRun(saveFilm);
  byId("save-picture", HTMLButtonElement).onclick = onRun(savePicture);
  byId("save-take", HTMLButtonElement).onclick = onRun(async ({ world }, name) =>
    saveFile(`${name}.take`, await world.take()),
  );
  byId("save-scene", HTMLButtonElement).onclick = () => attempt(() => saveScene(project()));

  byId("open-saving", HTMLButtonElement).onclick = () => {
    // The run waits, so that what is saved is what was on the screen.
    const wasPlaying = stage.isPlaying;
    stage.isPlaying = false;
    dialog.onclose = () => (stage.isPlaying = wasPlaying);
    const world = stage.run?.world;
    seconds.value = String(Math.max(Math.ceil(world ? world.tick / world.facts.tickRate : 0), LEAST_SECONDS));
    const file = (ending: string) => shellWord(`${project().name}.${ending}`);
    const command = `throng render ${file("toml")} --take ${file("take")} --size ${suggestedSize(world?.facts.shape)} -o ${file("mp4")}`;
    byId("take-command", HTMLElement).textContent = command;
    dialog.showModal();
  };
}
