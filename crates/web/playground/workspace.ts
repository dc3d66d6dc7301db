// The project that is open: its tabs, keeping it, and building it again when it changes.

import type { Parameter, Value } from "throng";

import { readAddedFiles } from "./added-files.js";
import { Controls } from "./controls.js";
import { byId, make, messageOf } from "./dom.js";
import { Editor } from "./editor.js";
import { dismiss, notify, reportError } from "./notices.js";
import { type Project, baseName, namedFiles } from "./project.js";
import { type Change, settingChange } from "./scene-text.js";
import type { Stage } from "./stage.js";
import { storeProject } from "./storage.js";

/** How long typing must rest before the world is built again. */
const TYPING_PAUSE_MILLISECONDS = 500;
const CONTROLS_TAB = "Controls";

export class Workspace {
  project: Project = { name: "", scene: "", files: new Map() };
  readonly #stage: Stage;
  readonly #editor = new Editor();
  readonly #controls = new Controls((parameter, value, isSettled) => this.#set(parameter, value, isSettled));
  readonly #tabs = byId("tabs", HTMLElement);
  #typingTimer?: ReturnType<typeof setTimeout>;
  /** Live values that wait for the world. A slider moves more often than a slow world can hear. */
  #owedValues?: Record<string, Value>;
  /** Whether the latest value is in the text, as it is once a slider has been let go. */
  #isSettled = true;

  constructor(stage: Stage) {
    this.#stage = stage;
    stage.onStart(({ parameters, scene }) => this.#controls.show(parameters, scene));
    this.#editor.onChange = (file, text, isTyped) => {
      if (file === this.#sceneFile) {
        this.project.scene = text;
      } else {
        this.project.files.set(file, text);
      }
      this.#keep();
      if (isTyped) {
        clearTimeout(this.#typingTimer);
        this.#typingTimer = setTimeout(() => void this.restart(), TYPING_PAUSE_MILLISECONDS);
      }
    };
  }

  get #sceneFile(): string {
    return `${this.project.name}.toml`;
  }

  open(project: Project): void {
    this.#stage.clear();
    this.#controls.show([], "");
    this.#editor.closeAll();
    this.project = project;
    byId("name", HTMLElement).textContent = project.name;
    document.title = `${project.name} · throng`;
    this.#openFiles();
    void this.restart();
  }

  async restart(): Promise<void> {
    clearTimeout(this.#typingTimer);
    try {
      if (await this.#stage.start(this.project)) {
        this.#editor.showMistake(undefined);
      }
    } catch (thrown) {
      this.#editor.showMistake(thrown);
    }
  }

  /** Makes the changes that `plan` finds in the scene's text. Returns whether it could. */
  editScene(plan: (text: string) => Change[]): boolean {
    try {
      this.#editor.change(this.#sceneFile, plan(this.#editor.text(this.#sceneFile)));
      return true;
    } catch (thrown) {
      reportError(`The scene's text was not changed, because it has a mistake: ${messageOf(thrown)}`);
      return false;
    }
  }

  /** Adds files to the project. A scene among them starts a new project. */
  async addFiles(chosen: File[]): Promise<void> {
    dismiss("files");
    const { scene, files } = await readAddedFiles(chosen);
    if (scene) {
      this.open({ ...scene, files });
    } else {
      this.project.files = new Map([...this.project.files, ...files]);
      this.#openFiles();
      void this.restart();
    }
    this.#keep();
    const named = [...namedFiles(this.project).keys()].map(baseName);
    const unused = [...files.keys()].filter((name) => !named.includes(baseName(name)));
    if (unused.some((name) => name.endsWith(".take"))) {
      notify("files", "The playground does not play a take. Use “throng render --take”.");
    } else if (unused.length > 0) {
      notify(
        "files",
        `Added ${unused.join(", ")}. To use a file, name it in the scene, as a mask, a sprite, a sound or a rule.`,
      );
    }
  }

  #openFiles(): void {
    const texts: [string, string][] = [[this.#sceneFile, this.project.scene]];
    for (const [name, contents] of this.project.files) {
      if (typeof contents === "string") {
        texts.push([name, contents]);
      }
    }
    for (const [name, text] of texts) {
      this.#editor.open(name, text);
    }
    this.#editor.show(this.#sceneFile);
    const tabs = [CONTROLS_TAB, ...texts.map(([name]) => name)];
    this.#tabs.replaceChildren(...tabs.map((tab) => make("button", { onclick: () => this.#showTab(tab) }, tab)));
    // A touch screen's keyboard would cover the picture.
    this.#showTab(matchMedia("(pointer: coarse)").matches ? CONTROLS_TAB : this.#sceneFile);
  }

  #showTab(tab: string): void {
    for (const button of this.#tabs.children) {
      button.ariaPressed = String(button.textContent === tab);
    }
    byId("controls", HTMLElement).hidden = tab !== CONTROLS_TAB;
    byId("editor", HTMLElement).hidden = tab === CONTROLS_TAB;
    this.#editor.show(tab);
  }

  #set({ path, isLive }: Parameter, value: Value, isSettled: boolean): void {
    this.#isSettled = isSettled;
    if (isLive) {
      void this.#setLive(path, value);
    }
    // A world that is being built, or that has run on past a mistake, has an earlier text.
    const needsRestart = !isLive || this.#stage.isBuilding || !this.#stage.run || this.#editor.hasMistake;
    if (isSettled && this.editScene((text) => [settingChange(text, path, value)]) && needsRestart) {
      void this.restart();
    }
  }

  async #setLive(path: string, value: Value): Promise<void> {
    const isSending = this.#owedValues !== undefined;
    this.#owedValues = { ...this.#owedValues, [path]: value };
    if (isSending) {
      return;
    }
    while (Object.keys(this.#owedValues).length > 0) {
      const set = this.#owedValues;
      this.#owedValues = {};
      const onRefusal = (thrown: unknown) => {
        if (!this.#isSettled) {
          throw thrown;
        }
        // Building the text again marks the value in place.
        return this.restart();
      };
      await this.#stage.change(({ world }) => world.apply({ set }).catch(onRefusal));
    }
    this.#owedValues = undefined;
  }

  #keep(): void {
    const { project } = this;
    const showAddress = () => {
      const hash = `#piece=${project.id ?? ""}`;
      if (project === this.project && location.hash !== hash) {
        history.pushState(null, "", hash);
      }
    };
    storeProject(project).then(showAddress, (thrown: unknown) => {
      reportError(`This browser could not keep your changes, so save the scene: ${messageOf(thrown)}`);
    });
  }
}
