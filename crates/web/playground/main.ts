// The playground: joins its parts, and opens what the address names.

import { Camera } from "./camera.js";
import { byId, isPressed } from "./dom.js";
import { openGallery } from "./gallery.js";
import { drawHashOverlay } from "./hash-overlay.js";
import { decodeProject, encodeProject } from "./links.js";
import { connectMinimap, drawMinimap } from "./minimap.js";
import { dismiss, notify, reportError } from "./notices.js";
import { type Project, exampleProject } from "./project.js";
import { connectSaving } from "./saving.js";
import { fewerAgentsChanges, pathsIn, settingChange } from "./scene-text.js";
import { Speaker } from "./sound.js";
import { Stage } from "./stage.js";
import { storedProject, storedProjects } from "./storage.js";
import { Strokes } from "./strokes.js";
import { Telemetry, deviceName } from "./telemetry.js";
import { Toolbar } from "./toolbar.js";
import { Workspace } from "./workspace.js";

const FIRST_SCENE = "boids";
const REFRESH_MILLISECONDS = 250;
const SEEDS = 1_000_000;
/** The button that each key presses, while nothing is being typed in. */
const SHORTCUTS: Partial<Record<string, string>> = {
  " ": "play",
  ".": "step",
  r: "reseed",
  "+": "zoom-in",
  "=": "zoom-in",
  "-": "zoom-out",
};

const stage = new Stage();
const workspace = new Workspace(stage);
const camera = new Camera(stage);
const telemetry = new Telemetry();
const speaker = new Speaker(stage);

function button(id: string): HTMLButtonElement {
  return byId(id, HTMLButtonElement);
}

function offerFewerAgents(why: string): void {
  const run = () => {
    dismiss("speed");
    if (workspace.editScene(fewerAgentsChanges)) {
      void workspace.restart();
    }
  };
  const { scene } = workspace.project;
  const hasCrowds = pathsIn(scene).length > 0 && fewerAgentsChanges(scene).length > 0;
  notify("speed", why, hasCrowds ? { label: "Use fewer agents", run } : undefined);
}

function connectSpeed(): void {
  stage.onSlowStart = () => offerFewerAgents("This piece is slow to start on this device.");
  telemetry.onSlow = (speed) => {
    const device = stage.run ? deviceName(stage.run.world.facts) : "device";
    offerFewerAgents(`This ${device} runs the piece at ${Math.round(100 * speed)}% of its speed.`);
  };
}

function connectTransport(): void {
  button("play").onclick = () => (stage.isPlaying = !stage.isPlaying);
  button("step").onclick = () => {
    stage.isPlaying = false;
    void stage.use(({ world }) => world.step(1));
  };
  button("restart").onclick = () => void workspace.restart();
  button("reseed").onclick = () => {
    if (workspace.editScene((text) => [settingChange(text, "seed", Math.floor(Math.random() * SEEDS))])) {
      void workspace.restart();
    }
  };
  for (const toggle of ["show-hash", "show-minimap", "sound"].map(button)) {
    toggle.onclick = () => (toggle.ariaPressed = String(!isPressed(toggle)));
  }
}

function isButtonOutsideDialogs(target: EventTarget | null): target is HTMLButtonElement {
  return target instanceof HTMLButtonElement && !target.closest("dialog");
}

function connectShortcuts(): void {
  document.onkeydown = (event) => {
    const { key, target } = event;
    const id = SHORTCUTS[key.toLowerCase()];
    // Space belongs to a button that the keyboard has reached.
    const isUnusedByButton = isButtonOutsideDialogs(target) && key !== " ";
    const isFree = target === document.body || target === stage.element || isUnusedByButton;
    if (id !== undefined && isFree && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      button(id).click();
    }
  };
  // A button that kept the focus after a click would take the next Space.
  const releaseClickedButton = ({ target, detail: clicks }: MouseEvent) => {
    if (clicks > 0 && isButtonOutsideDialogs(target)) {
      target.blur();
    }
  };
  addEventListener("click", releaseClickedButton, { capture: true });
}

function connectSharing(): void {
  const link = byId("link", HTMLInputElement);
  const copy = button("copy-link");
  button("share").onclick = () => {
    try {
      link.value = `${location.origin}${location.pathname}#scene=${encodeProject(workspace.project)}`;
      copy.textContent = "Copy";
      byId("sharing", HTMLDialogElement).showModal();
    } catch (thrown) {
      reportError(thrown);
    }
  };
  const copyLink = async () => {
    link.select();
    await navigator.clipboard.writeText(link.value);
    copy.textContent = "Copied";
  };
  copy.onclick = () => void copyLink().catch(() => (copy.textContent = "Copy it by hand"));
}

function connectFiles(): void {
  const input = byId("file-input", HTMLInputElement);
  const add = (files: FileList | null | undefined) => void workspace.addFiles([...(files ?? [])]).catch(reportError);
  button("add-file").onclick = () => input.click();
  input.onchange = () => {
    add(input.files);
    input.value = "";
  };
  const onDrag = (event: DragEvent) => {
    if (event.dataTransfer?.types.includes("Files")) {
      // The editor would paste a dropped file's text.
      event.stopPropagation();
      event.preventDefault();
      document.body.classList.toggle("dropping", event.type === "dragover");
      if (event.type === "drop") {
        add(event.dataTransfer.files);
      }
    }
  };
  for (const name of ["dragover", "dragleave", "drop"] as const) {
    addEventListener(name, onDrag, { capture: true });
  }
}

async function projectInAddress(): Promise<Project> {
  const [, kind, text = ""] = /^#(\w+)=(.*)$/.exec(location.hash) ?? [];
  switch (kind) {
    case "scene":
      return decodeProject(text);
    case "piece":
      return storedProject(text);
    case "example":
      return exampleProject(text);
    default: {
      const [latest] = await storedProjects().catch(() => []);
      return latest?.id === undefined ? exampleProject(FIRST_SCENE) : storedProject(latest.id);
    }
  }
}

async function openAddress(): Promise<void> {
  const { hash } = location;
  dismiss("files");
  let project: Project;
  try {
    project = await projectInAddress();
  } catch (thrown) {
    notify("files", (thrown as Error).message);
    project = await exampleProject(FIRST_SCENE);
  }
  if (hash === location.hash) {
    workspace.open(project);
  }
}

async function refreshForever(): Promise<never> {
  for (;;) {
    const start = performance.now();
    if (!document.hidden) {
      const isAlone = !stage.isBuilding && !isPressed(button("show-hash"));
      await stage.use((run) => Promise.all([telemetry.update(run, isAlone), drawHashOverlay(run), drawMinimap(run)]));
    }
    speaker.follow(stage.run);
    // On a slow device, most of the time is left to the run.
    const rest = Math.max(REFRESH_MILLISECONDS, 3 * (performance.now() - start));
    await new Promise((resolve) => setTimeout(resolve, rest));
  }
}

new Strokes(stage, new Toolbar(stage), camera);
connectMinimap(stage, camera);
connectSaving(stage, () => workspace.project);
connectSpeed();
connectTransport();
connectShortcuts();
connectSharing();
connectFiles();
button("open-gallery").onclick = openGallery;
onhashchange = () => void openAddress().catch(reportError);
openAddress().catch(reportError);
void refreshForever();
