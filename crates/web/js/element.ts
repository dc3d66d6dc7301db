// `<throng-scene src="mine.toml">`: a piece on a page, in one line.

import type { WorldOptions } from "./start.js";
import type { DeviceChoice, Fit } from "./types.js";
import { World } from "./world.js";

const STYLE = `
  :host { display: block; position: relative; width: 100%; aspect-ratio: var(--shape, 16 / 9); }
  :host([hidden]) { display: none; }
  canvas { position: absolute; inset: 0; width: 100%; height: 100%; }
  p { position: absolute; inset: 0; margin: 0; padding: 1em; background: #14161c; color: #ffb4a8; font: 14px monospace; }
`;

/** Reads a seed. Digits are that number; anything else is left for the engine to refuse. */
export function seedOf(text: string): bigint | string {
  return /^\d+$/.test(text) ? BigInt(text) : text;
}

/** Stands in for `HTMLElement` where there is no page, so that a server can import the package. */
const Element = (globalThis as Partial<typeof globalThis>).HTMLElement ?? (EventTarget as typeof HTMLElement);

/**
 * Plays the scene at `src`. `device`, `fit` and `seed` are as for `World.create`, and `paused` holds it still. It
 * dispatches `load` when its `world` is ready, and `error` if that cannot be built or fails.
 */
export class SceneElement extends Element {
  static readonly observedAttributes = ["src", "device", "fit", "seed", "paused"];
  readonly #canvas = document.createElement("canvas");
  readonly #message = document.createElement("p");
  readonly #observer = new IntersectionObserver((entries) => {
    this.#isInView = entries.at(-1)?.isIntersecting ?? true;
    this.#playOrPause();
  });
  #world?: World;
  #isInView = true;
  /** Counts the loads, so that one which has been overtaken knows it. */
  #loads = 0;

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    this.#message.hidden = true;
    this.#message.role = "alert";
    root.append(this.#canvas, this.#message);
  }

  /** The world that is shown, once it has loaded. */
  get world(): World | undefined {
    return this.#world;
  }

  connectedCallback(): void {
    this.#observer.observe(this);
    void this.#load();
  }

  disconnectedCallback(): void {
    this.#observer.disconnect();
    void this.#load();
  }

  attributeChangedCallback(name: string): void {
    if (name === "paused") {
      this.#playOrPause();
    } else {
      void this.#load();
    }
  }

  /** Builds the element's world, or returns `undefined` if it has no scene. */
  protected build(options: WorldOptions): Promise<World> | undefined {
    const source = this.getAttribute("src");
    return source === null ? undefined : World.load(source, options);
  }

  #playOrPause(): void {
    if (this.#isInView && !this.hasAttribute("paused")) {
      this.#world?.play();
    } else {
      this.#world?.pause();
    }
  }

  #options(): WorldOptions {
    const seed = this.getAttribute("seed");
    return {
      device: (this.getAttribute("device") ?? "auto") as DeviceChoice,
      fit: (this.getAttribute("fit") ?? "contain") as Fit,
      set: seed === null ? {} : { seed: seedOf(seed) },
    };
  }

  async #load(): Promise<void> {
    const load = ++this.#loads;
    const isWanted = () => load === this.#loads && this.isConnected;
    this.#world?.dispose();
    this.#world = undefined;
    this.#message.hidden = true;
    // Attributes that are set together make one load.
    await Promise.resolve();
    try {
      const world = isWanted() ? await this.build(this.#options()) : undefined;
      if (world && isWanted()) {
        await this.#show(world);
      } else {
        world?.dispose();
      }
    } catch (thrown) {
      if (isWanted()) {
        this.#report(thrown);
      }
    }
  }

  async #show(world: World): Promise<void> {
    this.#world = world;
    this.#canvas.style.touchAction = world.facts.followsPointer ? "none" : "auto";
    this.style.setProperty("--shape", world.facts.shape.join(" / "));
    for (const warning of world.facts.warnings) {
      console.warn(`throng: ${warning}`);
    }
    world.addEventListener("error", (event) => this.#report((event as ErrorEvent).error));
    await world.showOn(this.#canvas);
    this.#playOrPause();
    this.dispatchEvent(new Event("load"));
  }

  #report(error: unknown): void {
    const message = error instanceof Error ? error.message : String(error);
    this.#message.textContent = message;
    this.#message.hidden = false;
    this.dispatchEvent(new ErrorEvent("error", { error, message }));
  }
}
